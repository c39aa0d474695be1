//! The command line of the compiler that is expanding these macros.

use std::ffi::OsString;
use std::sync::LazyLock;
use std::{env, fs};

/// The flags that this crate reads or replaces, which all take a value.
const FLAGS: [&str; 6] = ["--emit", "--extern", "--cfg", "--cap-lints", "--codegen", "-C"];

/// One argument, or one of [`FLAGS`] with its value.
pub(crate) struct Argument {
    pub(crate) flag: Option<&'static str>,
    pub(crate) value: OsString,
}

/// An editor's macro server has none of the flags, so there every list below is empty.
pub(crate) static ARGUMENTS: LazyLock<Vec<Argument>> = LazyLock::new(|| {
    let listed = |word: &OsString| fs::read_to_string(word.to_str()?.strip_prefix('@')?).ok();
    let mut words = env::args_os().skip(1).flat_map(|word| match listed(&word) {
        Some(text) => text.lines().map(OsString::from).collect(),
        None => vec![word],
    });
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        let text = word.to_str().unwrap_or_default();
        arguments.push(
            match FLAGS.iter().find_map(|flag| Some((*flag, text.strip_prefix(flag)?))) {
                Some((flag, "")) => {
                    Argument { flag: Some(flag), value: words.next().unwrap_or_default() }
                }
                Some((flag, value)) if flag == "-C" || value.starts_with('=') => {
                    Argument { flag: Some(flag), value: value.trim_start_matches('=').into() }
                }
                _ => Argument { flag: None, value: word },
            },
        );
    }
    arguments
});

/// Every value that `flag` was given.
pub(crate) fn values(flag: &'static str) -> impl Iterator<Item = &'static str> {
    let given = ARGUMENTS.iter().filter(move |argument| argument.flag == Some(flag));
    given.filter_map(|argument| argument.value.to_str())
}

/// Whether code is generated, as by `cargo build` and not by `cargo check`. Only cargo says.
pub(crate) fn generates_code() -> Option<bool> {
    let kinds: Vec<_> = values("--emit").flat_map(|kinds| kinds.split(',')).collect();
    (!kinds.is_empty()).then(|| kinds.contains(&"link"))
}
