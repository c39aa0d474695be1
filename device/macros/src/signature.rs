//! Checking a kernel's signature, and what each parameter becomes.

use crate::options::Options;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Error, FnArg, GenericArgument, GenericParam, Ident, Pat, Result, ReturnType, Signature, Type,
};

/// The most instances of one generic kernel.
const MAX_INSTANCES: usize = 1024;

pub(crate) struct Parameter {
    pub(crate) name: Ident,
    /// The type as the author wrote it, and that as text.
    pub(crate) ty: Type,
    pub(crate) text: String,
    /// The type that implements the device crate's `Parameter`.
    pub(crate) marker: TokenStream,
    /// The type in the launch function.
    pub(crate) host: TokenStream,
    /// A generic parameter that this use requires to be an `Element`.
    pub(crate) element: Option<Ident>,
}

fn refuse<T>(tokens: impl ToTokens, message: &str) -> Result<T> {
    Err(Error::new_spanned(tokens, message))
}

pub(crate) fn check(signature: &Signature) -> Result<()> {
    if let Some(token) = signature.asyncness {
        return refuse(token, "a kernel cannot be `async`; a launch already returns at once");
    }
    if let Some(token) = signature.constness {
        return refuse(token, "a kernel cannot be `const`; it runs on the GPU");
    }
    if let Some(abi) = &signature.abi {
        return refuse(abi, "`#[kernel]` chooses the ABI; remove `extern`");
    }
    if let ReturnType::Type(_, result) = &signature.output {
        let advice = "a kernel returns nothing; write results to a parameter such as `Disjoint<T>`";
        return refuse(result, advice);
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        return refuse(
            lifetime,
            "every parameter lives as long as the launch; remove the lifetime",
        );
    }
    if !signature.ident.to_string().is_ascii() {
        return refuse(&signature.ident, "a kernel's name becomes a symbol, so it must be ASCII");
    }
    Ok(())
}

pub(crate) fn parameters(signature: &Signature, device: &TokenStream) -> Result<Vec<Parameter>> {
    let parameter = |(index, input): (usize, &FnArg)| {
        let FnArg::Typed(input) = input else {
            return refuse(input, "a kernel is a free function, and cannot take `self`");
        };
        let name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.clone(),
            _ => format_ident!("argument_{index}", span = Span::mixed_site()),
        };
        describe(name, &input.ty, signature, device)
    };
    signature.inputs.iter().enumerate().map(parameter).collect()
}

/// The type inside any parentheses, or the invisible group that `macro_rules!` adds.
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(inner) => bare(&inner.elem),
        Type::Paren(inner) => bare(&inner.elem),
        _ => ty,
    }
}

fn describe(
    name: Ident,
    ty: &Type,
    signature: &Signature,
    device: &TokenStream,
) -> Result<Parameter> {
    let generic = |ty: &Type| {
        let Type::Path(path) = bare(ty) else { return None };
        let mut generics = signature.generics.type_params().map(|generic| &generic.ident);
        generics.find(|generic| path.path.is_ident(*generic)).cloned()
    };
    let span = ty.span();
    // Where a generic parameter is used, the host type is spelled out so that calls infer it.
    let (marker, element, host) = match bare(ty) {
        Type::Reference(reference) => match (bare(&reference.elem), reference.mutability) {
            (Type::Slice(slice), None) => {
                let element = &slice.elem;
                let marker = quote_spanned!(span=> #device::__expansion::SliceOf<#element>);
                (marker, generic(element), quote!(&dyn #device::launch::Memory<#element>))
            }
            (_, Some(_)) => {
                let advice = "every work-item would hold this `&mut` at once; take `Disjoint<T>`, \
                              which gives each its own elements, or `&[Atomic<T>]`";
                return refuse(ty, advice);
            }
            (_, None) => {
                return refuse(ty, "a kernel cannot borrow host data; take it by value, or `&[T]`");
            }
        },
        Type::Ptr(_) if signature.unsafety.is_none() => {
            return refuse(
                ty,
                "a launch cannot check a raw pointer; make the kernel an `unsafe fn`",
            );
        }
        Type::Ptr(_) => (quote_spanned!(span=> #device::__expansion::Pointer<#ty>), None, quote!()),
        Type::ImplTrait(_) => {
            return refuse(
                ty,
                "name the type parameter, and list its types: `#[kernel(T = [f32])]`",
            );
        }
        _ => (quote!(#ty), generic(ty), quote!(#ty)),
    };
    let host = match element {
        Some(_) => host,
        None => quote_spanned!(span=> #device::launch::Arg<'_, #marker>),
    };
    Ok(Parameter { name, ty: ty.clone(), text: compact(ty), marker, host, element })
}

/// Tokens as text, with spaces only between words, so that every compiler gives the same.
pub(crate) fn compact(tokens: impl ToTokens) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for piece in tokens.to_token_stream().to_string().split_whitespace() {
        if text.ends_with(is_word) && piece.starts_with(is_word) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text
}

/// Every combination of the listed generic arguments, in the order of the generic parameters.
pub(crate) fn instances<'a>(
    signature: &Signature,
    options: &'a Options,
) -> Result<Vec<Vec<&'a GenericArgument>>> {
    let names: Vec<_> = signature.generics.params.iter().map(generic_name).collect();
    if let Some((name, _)) = options.instances.iter().find(|(name, _)| !names.contains(&name)) {
        return refuse(name, &format!("the kernel has no generic parameter `{name}`"));
    }
    let mut combinations = vec![vec![]];
    for name in names {
        let listed = options.instances.iter().find(|(n, list)| n == name && !list.is_empty());
        let Some((_, list)) = listed else {
            let advice =
                format!("list what to compile `{name}` for: `#[kernel({name} = [f32, f64])]`");
            return refuse(name, &advice);
        };
        if combinations.len() * list.len() > MAX_INSTANCES {
            return refuse(name, &format!("a kernel can have {MAX_INSTANCES} instances at most"));
        }
        combinations = combinations
            .iter()
            .flat_map(|start| list.iter().map(move |last| [start.as_slice(), &[last]].concat()))
            .collect();
    }
    Ok(combinations)
}

pub(crate) fn generic_name(generic: &GenericParam) -> &Ident {
    match generic {
        GenericParam::Type(generic) => &generic.ident,
        GenericParam::Const(generic) => &generic.ident,
        GenericParam::Lifetime(generic) => &generic.lifetime.ident,
    }
}
