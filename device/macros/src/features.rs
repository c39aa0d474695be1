//! Bringing the features that cargo gave a kernel crate to its device build.
//!
//! Cargo tells a build script nothing of its dependencies' features, and does not rerun it when
//! they change. But it does recompile the package. So `#[kernel]` leaves its crate's features in
//! the crate's metadata, and `include_kernels!` reads them there and, if the code objects lack
//! any, runs the build script again. The other half is the builder's `rerun.rs`.

use crate::compiler;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::process::{Command, Stdio};
use std::{fs, str};
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result};

/// A list follows, each feature ended by a comma and the whole by a semicolon.
const MARK: &str = "wavesmith.features=";

/// An item that records the features of the crate being compiled.
pub(crate) fn mark() -> Option<TokenStream> {
    let feature = |cfg: &'static str| cfg.strip_prefix("feature=\"")?.strip_suffix('"');
    let list: String =
        compiler::values("--cfg").filter_map(feature).flat_map(|it| [it, ","]).collect();
    let mark = format!("{MARK}{list};");
    (!list.is_empty()).then(|| quote!(const _: &::core::primitive::str = #mark;))
}

/// The features that were recorded in a dependency of the crate being compiled.
fn marked(dependency: &str) -> Vec<String> {
    let files = compiler::values("--extern")
        .filter_map(|it| it.strip_prefix(dependency)?.strip_prefix('='));
    let list = files.filter_map(|file| fs::read(file).ok()).find_map(|bytes| {
        let start = bytes.windows(MARK.len()).position(|window| window == MARK.as_bytes())?;
        let list = bytes[start + MARK.len()..].split(|&byte| byte == b';').next()?;
        Some(str::from_utf8(list).ok()?.split_terminator(',').map(str::to_owned).collect())
    });
    list.unwrap_or_default()
}

/// What the build script wrote for a kernel crate that has features.
pub(crate) struct Built {
    /// The name that the kernel crate goes by in Rust.
    dependency: LitStr,
    features: Vec<String>,
    script: String,
    /// Names and values in turn.
    variables: Vec<String>,
    objects: TokenStream,
}

fn strings(input: ParseStream<'_>) -> Result<Vec<String>> {
    let list;
    syn::bracketed!(list in input);
    let list = list.parse_terminated(<LitStr as Parse>::parse, syn::Token![,])?;
    Ok(list.iter().map(LitStr::value).collect())
}

impl Parse for Built {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self {
            dependency: input.parse()?,
            features: strings(input)?,
            script: input.parse::<LitStr>()?.value(),
            variables: strings(input)?,
            objects: input.parse()?,
        })
    }
}

/// The code objects for the features that the kernel crate really has, as a `&[&[u8]]`.
pub(crate) fn objects(built: Built) -> Result<TokenStream> {
    let name = built.dependency.value();
    let features = marked(&name);
    let is_complete = features.iter().all(|feature| built.features.contains(feature));
    if is_complete || compiler::generates_code() == Some(false) {
        return Ok(built.objects);
    }
    let features = features.join(",");
    let failure = |cause: &dyn std::fmt::Display| {
        let message =
            format!("cannot build `{name}` for the GPU with features `{features}`: {cause}");
        Error::new(built.dependency.span(), message)
    };
    let mut script = Command::new(&built.script);
    script.envs(built.variables.as_chunks().0.iter().map(|[name, value]| (name, value)));
    script.env("WAVESMITH_HOST_FEATURES", &features).env_remove("CARGO_MAKEFLAGS");
    script.current_dir(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(".".into()));
    let output = script.stdin(Stdio::null()).output().map_err(|cause| failure(&cause))?;

    let printed = String::from_utf8_lossy(&output.stdout);
    let all = |key: &'static str| printed.lines().filter_map(move |line| line.strip_prefix(key));
    // Literals, since cargo would take files that are newer than this compilation for an edit.
    let objects = all("wavesmith::object=").map(|file| Ok(Literal::byte_string(&fs::read(file)?)));
    let objects = objects.collect::<std::io::Result<Vec<_>>>().map_err(|cause| failure(&cause))?;
    if objects.is_empty() || !output.status.success() {
        return Err(failure(&String::from_utf8_lossy(&output.stderr)));
    }
    all("wavesmith::warning=").for_each(|warning| eprintln!("warning: {warning}"));
    let (files, variables) = (all("wavesmith::file="), all("wavesmith::variable="));
    Ok(quote!({
        #(const _: &[u8] = ::core::include_bytes!(#files);)*
        #(const _: ::core::option::Option<&str> = ::core::option_env!(#variables);)*
        &[#(#objects.as_slice()),*]
    }))
}
