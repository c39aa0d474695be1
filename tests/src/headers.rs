//! Checking our declarations of a C library against its header, with the C compiler.

use std::{fmt::Write, fs, path::Path, process::Command};

/// The C spelling of a type in our declarations.
fn in_c(rust: &str) -> String {
    let rust = rust.replace("* ", "*");
    match rust.split_once(' ') {
        Some(("*mut", target)) => format!("{} *", in_c(target)),
        Some(("*const", target)) => format!("{} const *", in_c(target)),
        _ => match &*rust {
            "c_uint" => "unsigned",
            "usize" => "size_t",
            "f32" => "float",
            "u8" => "uint8_t",
            "u16" => "uint16_t",
            other => other.trim_start_matches("c_"),
        }
        .to_owned(),
    }
}

/// The claim that a function has these arguments and this result, spelled in C.
pub fn signature(name: &str, arguments: &str, result: &str) -> String {
    format!("__builtin_types_compatible_p(__typeof__(&{name}), {result} (*)({arguments}))")
}

/// The claims that the tables of `host/src/declare.rs` make.
pub fn declarations(functions: &[(&str, &[&str], &str)], constants: &[(&str, i64)]) -> Vec<String> {
    let functions = functions.iter().map(|(name, arguments, result)| {
        let arguments: Vec<_> = arguments.iter().map(|argument| in_c(argument)).collect();
        let arguments = if arguments.is_empty() { "void".into() } else { arguments.join(", ") };
        signature(name, &arguments, &in_c(result))
    });
    functions.chain(constants.iter().map(|(name, value)| format!("{name} == {value}"))).collect()
}

/// What clang says against the claims, which is nothing if they hold.
pub fn errors(clang: &Path, header: &Path, flags: &[&str], claims: &[String]) -> String {
    let mut source = format!("#include <stddef.h>\n#include <stdint.h>\n#include {header:?}\n");
    claims.iter().for_each(|claim| writeln!(source, "_Static_assert({claim}, \"\");").unwrap());
    let file = tempfile::NamedTempFile::with_suffix(".c").unwrap();
    fs::write(&file, source).unwrap();
    let mut check = Command::new(clang);
    check.args(["-fsyntax-only", "-w"]).args(flags).arg(file.path());
    String::from_utf8(check.output().unwrap().stderr).unwrap()
}
