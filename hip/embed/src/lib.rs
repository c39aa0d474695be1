//! Puts `wavesmith-hip`'s shared library into the crate that depends on it.

use proc_macro::TokenStream;
use std::path::{Path, absolute};

/// The library as a `&[u8]`, which is empty when the code is only being checked.
///
/// Cargo tells nobody where a dependency's `cdylib` is. It does tell rustc where the `rlib` is, and
/// the two differ only in their extensions.
#[proc_macro]
pub fn library(_: TokenStream) -> TokenStream {
    let mut arguments = std::env::args_os().filter_map(|argument| argument.into_string().ok());
    let rlib = arguments.find_map(|it| Some(it.strip_prefix("wavesmith_hip=")?.to_owned()));
    let rlib = rlib.filter(|path| path.ends_with(".rlib"));
    let library = rlib.and_then(|path| absolute(Path::new(&path).with_extension("so")).ok());
    let code = match library.filter(|path| path.exists()) {
        Some(path) => format!("include_bytes!({path:?})"),
        None => "&[]".to_owned(),
    };
    code.parse().expect("a path's `Debug` form is a string literal")
}
