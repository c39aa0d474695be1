//! Lets a parameter's type say `T::Name`. In an instance `T` is only a type alias, which has no
//! bounds to look the name up in, so each such path moves into an alias that has them.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Generics;

use crate::signature::generic_name;

pub(crate) struct Projections<'a> {
    generics: &'a Generics,
    paths: Vec<TokenStream>,
}

impl<'a> Projections<'a> {
    pub(crate) fn new(generics: &'a Generics) -> Self {
        Self { generics, paths: Vec::new() }
    }

    /// The type, with an alias in place of each path that starts at a generic parameter.
    pub(crate) fn replace(&mut self, ty: TokenStream) -> TokenStream {
        let (tokens, mut replaced) = (Vec::from_iter(ty), TokenStream::new());
        let names: Vec<_> = self.generics.params.iter().map(generic_name).collect();
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = after;
            replaced.extend(match (first, after) {
                (
                    TokenTree::Ident(generic),
                    [
                        TokenTree::Punct(colon),
                        TokenTree::Punct(_),
                        TokenTree::Ident(name),
                        after @ ..,
                    ],
                ) if colon.as_char() == ':' && names.contains(&generic) => {
                    let alias = format_ident!("__Projection{}", self.paths.len());
                    self.paths.push(quote!(#generic::#name));
                    rest = after;
                    quote!(#alias<#(#names),*>)
                }
                (TokenTree::Group(group), _) => {
                    let mut inner = Group::new(group.delimiter(), self.replace(group.stream()));
                    inner.set_span(group.span());
                    quote!(#inner)
                }
                _ => quote!(#first),
            });
        }
        replaced
    }

    /// The aliases. Each has to mention every generic parameter, which `tuple` does.
    pub(crate) fn aliases(&self, device: &TokenStream, tuple: &TokenStream) -> TokenStream {
        let (generics, _, bounds) = self.generics.split_for_impl();
        let aliases = self.paths.iter().enumerate().map(|(index, path)| {
            let alias = format_ident!("__Projection{index}");
            quote! {
                #[allow(type_alias_bounds)]
                type #alias #generics #bounds = <(#path, #tuple) as #device::__expansion::Pair>::First;
            }
        });
        aliases.collect()
    }
}
