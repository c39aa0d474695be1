//! `bytemuck`'s derives, for a crate that does not itself depend on `bytemuck`.
//!
//! A derive cannot hand its input to another. So it emits a copy of the type with the real derive,
//! and after that an attribute that drops the copy. The `impl` is left, and names the original.

use crate::compiler;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{DeriveInput, Ident, LitStr, Path, Result};

const READ_BY_BYTEMUCK: [&str; 3] = ["repr", "bytemuck", "zeroable"];

pub(crate) fn derive(name: &str, mut item: DeriveInput) -> Result<TokenStream> {
    item.attrs.retain(|it| READ_BY_BYTEMUCK.iter().any(|name| it.path().is_ident(name)));
    let text = among_dependencies().or_else(|| written_on(&item));
    let text = text.unwrap_or_else(|| "::wavesmith_device::bytemuck".into());
    let (path, name) = (syn::parse_str::<Path>(&text)?, Ident::new(name, Span::call_site()));
    Ok(quote! {
        #[derive(#path::__derive::#name)]
        #[bytemuck(crate = #text)]
        #[#path::__derive::discard]
        #item
    })
}

/// The path of our `bytemuck` module, under whatever name the crate knows the library by.
fn among_dependencies() -> Option<String> {
    ["libwavesmith_device-", "libwavesmith-"].iter().find_map(|library| {
        let mut dependencies = compiler::values("--extern").filter_map(|it| it.split_once('='));
        let is_it = |file: &str| file.rsplit('/').next().is_some_and(|it| it.starts_with(library));
        let (name, _) = dependencies.find(|(_, file)| is_it(file))?;
        Some(format!("::{}::bytemuck", name.rsplit(':').next()?))
    })
}

/// The path in `#[bytemuck(crate = "...")]`.
fn written_on(item: &DeriveInput) -> Option<String> {
    let attribute = item.attrs.iter().find(|it| it.path().is_ident("bytemuck"))?;
    let mut path = None;
    let read = attribute.parse_nested_meta(|option| {
        path = Some(option.value()?.parse::<LitStr>()?.value());
        Ok(())
    });
    read.ok().and(path)
}
