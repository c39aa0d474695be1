//! What `#[kernel]` generates: the launch function, and per instance an entry and a signature.

use crate::options::Options;
use crate::projection::Projections;
use crate::signature::{self, Parameter, compact, generic_name};
use crate::{features, fields};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, GenericArgument, GenericParam, Ident, ItemFn, Result, parse_quote};

struct Kernel<'a> {
    function: &'a ItemFn,
    options: &'a Options,
    device: TokenStream,
    parameters: Vec<Parameter>,
}

pub(crate) fn kernel(options: &Options, function: &ItemFn) -> Result<TokenStream> {
    signature::check(&function.sig)?;
    if let Some(ty) = options.holds.first().filter(|_| function.sig.unsafety.is_none()) {
        return Err(syn::Error::new_spanned(ty, "only an `unsafe` kernel can vouch for its types"));
    }
    let device = options.device_crate();
    let parameters = signature::parameters(&function.sig, &device)?;
    let kernel = Kernel { function, options, device, parameters };
    let instances = signature::instances(&function.sig, options)?;
    let instances = instances.iter().map(|arguments| kernel.instance(arguments));

    let (name, visibility) = (&function.sig.ident, &function.vis);
    let (body, launch) = (kernel.body(), kernel.launch_function());
    let features = features::mark();
    Ok(quote! {
        #launch

        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #name {}

        const _: () = {
            #features
            #body
            #(#instances)*
        };
    })
}

fn is_one_of(attribute: &Attribute, names: &[&str]) -> bool {
    names.iter().any(|name| attribute.path().is_ident(name))
}

impl Kernel<'_> {
    /// The author's function. It shadows the launch function inside the `const` block.
    fn body(&self) -> TokenStream {
        let ItemFn { attrs, sig, block, .. } = self.function;
        let attrs = attrs.iter().filter(|attribute| !is_one_of(attribute, &["doc", "deprecated"]));
        quote!(#(#attrs)* #[allow(clippy::too_many_arguments)] #sig #block)
    }

    /// The generic parameters as one tuple type.
    fn generic_tuple(&self) -> TokenStream {
        let device = &self.device;
        let members = self.function.sig.generics.params.iter().map(|generic| {
            let name = generic_name(generic);
            match generic {
                GenericParam::Const(_) => quote!(#device::launch::Const<#name>),
                _ => quote!(#name),
            }
        });
        quote!((#(#members,)*))
    }

    fn launch_function(&self) -> TokenStream {
        let Self { function: ItemFn { attrs, vis, sig, .. }, device, parameters, .. } = self;
        let (name, unsafety, tuple) = (&sig.ident, sig.unsafety, self.generic_tuple());
        let attrs = attrs.iter().filter(|a| is_one_of(a, &["doc", "deprecated", "allow"]));
        let mut generics = sig.generics.clone();
        generics.params.push(parse_quote!(__Module: #device::launch::Launcher));
        let bounds = &mut generics.make_where_clause().predicates;
        if !sig.generics.params.is_empty() {
            bounds.push(parse_quote!(#name: #device::launch::Instantiated<#tuple>));
        }
        for element in parameters.iter().filter_map(|parameter| parameter.element.as_ref()) {
            bounds.push(parse_quote!(#element: #device::Element));
        }
        let (generics, _, bounds) = generics.split_for_impl();

        let [module, grid] = ["module", "grid"].map(|name| Ident::new(name, Span::mixed_site()));
        let names: Vec<_> = parameters.iter().map(|parameter| &parameter.name).collect();
        let hosts = parameters.iter().map(|parameter| &parameter.host);
        let markers = parameters.iter().map(|parameter| &parameter.marker);
        quote! {
            #(#attrs)*
            #[inline]
            #[allow(dead_code, clippy::too_many_arguments, clippy::multiple_bound_locations)]
            #vis #unsafety fn #name #generics (
                #module: &__Module,
                #grid: #device::launch::Grid,
                #(#names: #hosts),*
            ) -> ::core::result::Result<(), __Module::Error> #bounds {
                #(let #names = <#markers as #device::launch::Parameter>::to_raw(#names);)*
                // SAFETY: each argument was just made for its parameter.
                unsafe {
                    #device::launch::Launcher::launch(
                        #module,
                        <#name as #device::launch::Instantiated<#tuple>>::KERNEL,
                        #grid,
                        &[#(#device::launch::Argument::new(&#names)),*],
                    )
                }
            }
        }
    }

    /// The kernel's name in the code object.
    fn symbol(&self, arguments: &[&GenericArgument]) -> String {
        let mut symbol = self.function.sig.ident.unraw().to_string();
        for argument in arguments.iter().map(compact) {
            let words = argument.split(|c: char| !c.is_ascii_alphanumeric());
            symbol.extend(words.filter(|word| !word.is_empty()).flat_map(|word| ["_", word]));
        }
        symbol
    }

    /// An expression that describes what each parameter holds, and the probes that find its fields.
    fn types(
        &self,
        symbol: &str,
        arguments: &[&GenericArgument],
        markers: &[TokenStream],
    ) -> (TokenStream, TokenStream) {
        let (device, mut probes) = (&self.device, TokenStream::new());
        let names = self.function.sig.generics.params.iter().map(generic_name);
        let generics: Vec<_> = names.zip(arguments.iter().copied()).collect();
        let types =
            self.parameters.iter().zip(markers).enumerate().map(|(index, (parameter, marker))| {
                let as_parameter = quote!(<#marker as #device::launch::Parameter>);
                let (spelled, probed, held) = match self.options.holds.get(index) {
                    Some(ty) => (ty, quote!(#ty), quote!(#device::launch::Held::of::<#ty>())),
                    None => {
                        (&parameter.ty, quote!(#as_parameter::Raw), quote!(#as_parameter::HOLDS))
                    }
                };
                if fields::is_plain(spelled, &generics) {
                    return held;
                }
                let probe = fields::probe_name(symbol, index);
                if fields::is_probing() {
                    let (name, ty) =
                        (format_ident!("{probe}"), quote!(#device::__expansion::Probe));
                    probes.extend(quote!(#[used] static #name: #ty<#probed> = #ty::NULL;));
                }
                let fields = fields::of(&probe);
                quote!(#held.with_fields(#fields))
            });
        let types = quote!(&[#(#types),*]);
        (types, probes)
    }

    fn instance(&self, arguments: &[&GenericArgument]) -> TokenStream {
        let Self { function: ItemFn { sig, .. }, device, parameters, .. } = self;
        let (name, tuple, bounds) = (&sig.ident, self.generic_tuple(), self.options.bounds());
        let generics: Vec<_> = sig.generics.params.iter().map(generic_name).collect();
        let aliases = sig.generics.params.iter().zip(arguments).map(|(generic, argument)| {
            let name = generic_name(generic);
            match generic {
                GenericParam::Const(_) => quote!(const #name: usize = #argument;),
                _ => quote!(type #name = #argument;),
            }
        });

        let symbol = self.symbol(arguments);
        let mut text: String =
            parameters.iter().map(|p| format!("{}\0{}\0", p.name, p.text)).collect();
        let declaration = format!("::{symbol} {} {text}", sig.unsafety.is_some());
        text.extend(std::iter::repeat_n('\0', text.len().next_multiple_of(8) - text.len()));
        let (count, text_len, text) =
            (parameters.len(), text.len(), Literal::byte_string(text.as_bytes()));
        let [entry, signature, record] =
            ["entry", "signature", "record"].map(|part| format!("wavesmith.{part}.{symbol}"));
        let mut projections = Projections::new(&sig.generics);
        let markers: Vec<_> =
            parameters.iter().map(|p| projections.replace(p.marker.clone())).collect();
        let projections = projections.aliases(device, &tuple);
        let raws: Vec<_> =
            (0..count).map(|i| format_ident!("raw_{i}", span = Span::mixed_site())).collect();
        let literal = self.options.literal.then(|| quote!(#device::tuning::literal();));
        let (stack, allowed) = (self.options.stack.as_slice(), &self.options.allowed);
        let (types, probes) = self.types(&symbol, arguments, &markers);
        let sizes = self.options.sizes.as_ref().map_or_else(|| quote!(&[]), |sizes| quote!(#sizes));
        let exports = quote! {
            #device::__export!(#signature,
                static __SIGNATURE: #device::__expansion::Signature<#count, #text_len> =
                    #device::__expansion::Signature::new(
                        __ID, #device::__expansion::Bounds { #bounds }, __LAYOUTS, *#text,
                    );
            );
            #device::__record!(#record, __TYPES, #sizes);
            // The arguments are borrowed, so that a kernel cannot ask for `'static` ones.
            #device::__export!(#entry,
                #[allow(clippy::too_many_arguments)]
                unsafe fn __entry(#(#raws: &<#markers as #device::launch::Parameter>::Raw),*) {
                    #literal
                    #(#device::__expansion::allow::<#allowed>();)*
                    #(#device::__expansion::declare_stack::<{ #stack }>();)*
                    // SAFETY: the launch function made the arguments, and took on any contract.
                    #[allow(unused_unsafe)]
                    unsafe {
                        #name::<#(#generics),*>(
                            #(<#markers as #device::launch::Parameter>::from_raw(#raws)),*
                        )
                    }
                }
            );
        };
        // A run for the probes' sake need not generate the kernel's code.
        let items = if fields::is_probing() { probes } else { exports };
        quote! {
            #[allow(unused_parens, unused_braces, non_local_definitions)]
            const _: () = {
                #(#aliases)*
                #projections
                #(const _: () = #device::__expansion::check_stack(#stack);)*
                const __LAYOUTS: [#device::__expansion::Layout; #count] =
                    [#(#device::__expansion::layout::<#markers>()),*];
                const __TYPES: &[#device::launch::Held] = #types;
                const __ID: #device::launch::KernelId = #device::__expansion::kernel_id(
                    #symbol,
                    ::core::concat!(::core::module_path!(), #declaration),
                    &__LAYOUTS,
                    __TYPES,
                );
                // SAFETY: it is the id of this instance.
                unsafe impl #device::launch::Instantiated<#tuple> for #name {
                    const KERNEL: #device::launch::KernelId = __ID;
                }
                #items
            };
        }
    }
}
