//! The arguments of `#[kernel(...)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, GenericArgument, Ident, LitBool, Path, Result, Token, Type};

/// The builder's warnings, as `allow(...)` names them and in the order that it numbers them.
const WARNINGS: [&str; 2] = ["scratch_in_loop", "failed_unroll"];

#[derive(Default)]
pub(crate) struct Options {
    workgroup: Option<Vec<Expr>>,
    max_workgroup: Option<Expr>,
    waves_per_eu: Option<Vec<Expr>>,
    device_crate: Option<Path>,
    pub(crate) literal: bool,
    /// The bytes that recursion may use in each work-item.
    pub(crate) stack: Option<Expr>,
    /// The numbers of the warnings that are silenced.
    pub(crate) allowed: Vec<u32>,
    /// For the library's macros: what the leading parameters point at, where their types hide it.
    pub(crate) holds: Vec<Type>,
    /// For the library's macros: the named sizes that a host's plan must share with this kernel.
    pub(crate) sizes: Option<Expr>,
    /// Each generic parameter's name and instances.
    pub(crate) instances: Vec<(Ident, Vec<GenericArgument>)>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (mut options, mut seen) = (Self::default(), Vec::new());
        while !input.is_empty() {
            let name = Ident::parse_any(input)
                .map_err(|error| Error::new(error.span(), "write options as `workgroup = 256`"))?;
            if seen.contains(&name) {
                return Err(Error::new(name.span(), format!("`{name}` is given twice")));
            }
            if name == "literal" && !input.peek(Token![=]) {
                options.literal = true;
            } else if name == "allow" && !input.peek(Token![=]) {
                options.allowed = warnings(input)?;
            } else {
                input.parse::<Token![=]>()?;
                options.parse_value(&name, input)?;
            }
            if options.workgroup.is_some() && options.max_workgroup.is_some() {
                let advice =
                    "`workgroup` fixes the size and `max_workgroup` leaves it open; keep one";
                return Err(Error::new(name.span(), advice));
            }
            seen.push(name);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

impl Options {
    fn parse_value(&mut self, name: &Ident, input: ParseStream<'_>) -> Result<()> {
        match name.to_string().as_str() {
            "workgroup" => {
                self.workgroup = Some(components(input, 3, "`X`, `(X, Y)` or `(X, Y, Z)`")?);
            }
            "max_workgroup" => self.max_workgroup = Some(input.parse()?),
            "waves_per_eu" => {
                self.waves_per_eu = Some(components(input, 2, "`LEAST` or `(LEAST, MOST)`")?);
            }
            "stack" if !input.peek(syn::token::Bracket) => self.stack = Some(input.parse()?),
            "crate" => self.device_crate = Some(input.parse()?),
            "__holds" => {
                let list;
                syn::bracketed!(list in input);
                self.holds = list.parse_terminated(Type::parse, Token![,])?.into_iter().collect();
            }
            "__sizes" => self.sizes = Some(input.parse()?),
            "literal" if !input.peek(syn::token::Bracket) => {
                self.literal = input.parse::<LitBool>()?.value;
            }
            _ if input.peek(syn::token::Bracket) => {
                let list;
                syn::bracketed!(list in input);
                let list = list.parse_terminated(GenericArgument::parse, Token![,])?;
                self.instances.push((name.clone(), list.into_iter().collect()));
            }
            _ => {
                let message = format!(
                    "unknown option `{name}`; expected `workgroup`, `max_workgroup`, \
                     `waves_per_eu`, `stack`, `literal`, `allow(...)`, or a generic parameter's \
                     list such as `T = [f32, f64]`"
                );
                return Err(Error::new(name.span(), message));
            }
        }
        Ok(())
    }

    pub(crate) fn device_crate(&self) -> TokenStream {
        self.device_crate.as_ref().map_or_else(|| quote!(::wavesmith_device), |path| quote!(#path))
    }

    /// The fields of the device crate's `Bounds`.
    pub(crate) fn bounds(&self) -> TokenStream {
        let size = match (&self.workgroup, &self.max_workgroup) {
            (Some(axes), _) => {
                let (dimensions, ones) = (axes.len(), vec![quote!(1); 3 - axes.len()]);
                quote! {
                    workgroup: [#(#axes,)* #(#ones),*],
                    max_workgroup: 1 #(* (#axes))*,
                    grid_dimensions: #dimensions
                }
            }
            (None, max) => {
                let max = max.as_ref().map_or_else(|| quote!(256), |max| quote!(#max));
                quote!(workgroup: [0; 3], max_workgroup: #max, grid_dimensions: 3)
            }
        };
        match self.waves_per_eu.as_deref() {
            Some([least, most]) => quote!(#size, waves_per_eu: [#least, #most]),
            Some([least]) => quote!(#size, waves_per_eu: [#least, usize::MAX]),
            _ => quote!(#size, waves_per_eu: [0; 2]),
        }
    }
}

/// The numbers of the warnings named between parentheses.
fn warnings(input: ParseStream<'_>) -> Result<Vec<u32>> {
    let list;
    syn::parenthesized!(list in input);
    let number = |name: Ident| {
        let known = (0..).zip(WARNINGS).find(|(_, known)| name == known);
        known.map(|(number, _)| number).ok_or_else(|| {
            let message =
                format!("unknown warning `{name}`; expected `{}`", WARNINGS.join("` or `"));
            Error::new(name.span(), message)
        })
    };
    list.parse_terminated(Ident::parse, Token![,])?.into_iter().map(number).collect()
}

/// One expression, or a tuple of at most `most`.
fn components(input: ParseStream<'_>, most: usize, forms: &str) -> Result<Vec<Expr>> {
    let mut value = input.parse()?;
    // A `macro_rules!` caller wraps its expression in an invisible group.
    while let Expr::Group(group) = value {
        value = *group.expr;
    }
    match value {
        Expr::Tuple(tuple) if (1..=most).contains(&tuple.elems.len()) => {
            Ok(tuple.elems.into_iter().collect())
        }
        Expr::Tuple(_) | Expr::Array(_) => Err(Error::new_spanned(value, format!("write {forms}"))),
        single => Ok(vec![single]),
    }
}
