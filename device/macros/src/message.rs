//! Splitting the arguments of `println!` and its kin into a template and the values for it.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, LitStr, Result, Token};

/// `CRATE, BINDING => BODY, "format", arguments...`
pub(crate) struct Input {
    device: TokenTree,
    binding: Ident,
    body: Expr,
    format: LitStr,
    arguments: Vec<(Option<Ident>, Expr)>,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (device, _, binding) = (input.parse()?, input.parse::<Token![,]>()?, input.parse()?);
        let (_, body, _) =
            (input.parse::<Token![=>]>()?, input.parse()?, input.parse::<Token![,]>()?);
        let format = input.parse().map_err(|error| {
            Error::new(error.span(), "the format must be a string literal, such as \"{}\"")
        })?;
        let mut arguments = Vec::new();
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            let is_named =
                input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]);
            if is_named {
                let (name, _) = (Ident::parse_any(input)?, input.parse::<Token![=]>()?);
                arguments.push((Some(name), input.parse()?));
            } else if !input.is_empty() {
                arguments.push((None, input.parse()?));
            }
        }
        Ok(Self { device, binding, body, format, arguments })
    }
}

/// Runs the body with the message bound. `format_args!` gets the same format and values, so the
/// compiler checks them as usual.
pub(crate) fn expand(input: Input) -> TokenStream {
    let Input { device, binding, body, format, mut arguments } = input;
    let template = number_names(&format.value(), |name| {
        let is_it =
            |(known, _): &(Option<Ident>, _)| known.as_ref().is_some_and(|k| k.unraw() == name);
        arguments.iter().position(is_it).or_else(|| {
            let mut captured: Ident = syn::parse_str(&format!("r#{name}"))
                .or_else(|_| syn::parse::Parser::parse_str(Ident::parse_any, name))
                .ok()?;
            captured.set_span(format.span());
            arguments.push((Some(captured.clone()), Expr::Verbatim(quote!(#captured))));
            Some(arguments.len() - 1)
        })
    });
    let values: Vec<_> = (0..arguments.len())
        .map(|index| format_ident!("value_{index}", span = Span::mixed_site()))
        .collect();
    let expressions = arguments.iter().map(|(_, expression)| expression);
    let names = arguments.iter().map(|(name, _)| name.as_ref().map(|name| quote!(#name =)));
    let list = values.iter().rfold(quote!(()), |rest, value| quote!((#value, #rest)));
    quote! {
        match (#(&(#expressions),)*) {
            (#(#values,)*) => match #device::__expansion::Message::new(
                ::core::format_args!(#format, #(#names *#values),*),
                #template,
                #list,
            ) {
                #binding => #body,
            },
        }
    }
}

/// Replaces the names in a format's placeholders by numbers. A malformed format is left for
/// `format_args!` to complain of.
fn number_names(format: &str, mut number: impl FnMut(&str) -> Option<usize>) -> String {
    let mut numbered = |name: &str| {
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit());
        is_name.then(|| number(name)).flatten().map_or(name.into(), |number| number.to_string())
    };
    let (mut template, mut rest) = (String::new(), format);
    while let Some((text, after)) = rest.split_once('{') {
        template += text;
        template += "{";
        if let Some(after) = after.strip_prefix('{') {
            template += "{";
            rest = after;
            continue;
        }
        let (argument, after) = after.split_at(after.find([':', '}']).unwrap_or(after.len()));
        template += &numbered(argument.trim());
        // Any character can fill, a brace too.
        let fill = after.strip_prefix(':').and_then(|spec| spec.char_indices().nth(1));
        let fill = fill.filter(|(_, align)| "<^>".contains(*align)).map_or(0, |(at, _)| at + 1);
        let (spec, after) = after.split_at(after[fill..].find('}').map_or(fill, |end| fill + end));
        for part in spec.split_inclusive('$') {
            let Some(part) = part.strip_suffix('$') else {
                template += part;
                continue;
            };
            let word =
                &part[part.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..];
            let name = word.trim_start_matches(|c: char| c.is_ascii_digit());
            template += &format!("{}{}$", &part[..part.len() - name.len()], numbered(name));
        }
        rest = after;
    }
    template + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_become_numbers_and_nothing_else_changes() {
        let numbered = |format| super::number_names(format, |name| Some(name.chars().count()));
        assert_eq!(numbered("{{a}} {} {0} {abc} {é:x?}"), "{{a}} {} {0} {3} {1:x?}");
        assert_eq!(numbered("{a:0wide$.pr$e} {:$>1$} {:}^ab$}"), "{1:04$.2$e} {:$>1$} {:}^2$}");
        assert_eq!(numbered("{:é"), "{:é");
    }
}
