//! Within these crates, modules import one way.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, path::Path};
use wavesmith_tests::repository;

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The code of a module and of those within it, without comments, unit tests or macros' paths.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let lines = lines.filter(|line| !line.trim_start().starts_with("//"));
    lines.map(|line| line.replace("$crate::", "") + "\n").collect()
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The first name of each path in what follows `::`, which may be a list in braces.
fn heads(text: &str) -> Vec<&str> {
    let (mut names, mut depth) = (vec![first_word(text)], 0);
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (depth, c) {
            (0, _) => break,
            (1, '{' | ',') => names.push(first_word(&text[at + 1..])),
            _ => {}
        }
    }
    names
}

fn imports(source: &Path) -> Imports {
    let paths = fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path());
    let named =
        paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), code(&path)));
    let mut modules = BTreeMap::from_iter(named);
    let root = modules.remove("lib").unwrap();
    // The root's re-exports stand for the modules that they come from.
    let mut homes = BTreeMap::from_iter(modules.keys().map(|name| (name.as_str(), name.as_str())));
    for statement in root.split("use ").skip(1).filter_map(|rest| rest.split(';').next()) {
        let module = first_word(statement);
        if modules.contains_key(module) {
            let words = statement.split(|c: char| !c.is_alphanumeric() && c != '_');
            homes.extend(
                words.filter(|word| !modules.contains_key(*word)).map(|word| (word, module)),
            );
        }
    }
    homes.remove("");
    let used = |(name, code): (&String, &String)| {
        let all = code.split("crate::").skip(1).flat_map(heads).filter_map(|head| homes.get(head));
        (name.clone(), all.filter(|other| *other != name).map(|other| other.to_string()).collect())
    };
    modules.iter().map(used).collect()
}

/// What is left once modules that import nothing, or that nothing imports, are taken away in turn.
fn cycles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|name, used| {
            used.retain(|other| before.contains_key(other));
            !used.is_empty() && before.values().any(|theirs| theirs.contains(name))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    for folder in ["sim/src", "device/src", "host/src"] {
        let cycles = cycles(imports(&repository(folder)));
        assert!(cycles.is_empty(), "in {folder}: {cycles:#?}");
    }
}

#[test]
fn a_cycle_through_a_re_export_is_found() {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("lib.rs", "pub use a::{A, Other};"),
        ("a.rs", "use crate::{c::{C, D}, b::B};"),
        ("b.rs", "fn f(_: crate::A) {}"),
        ("c.rs", "// crate::a"),
    ] {
        fs::write(folder.path().join(file), text).unwrap();
    }
    assert_eq!(Vec::from_iter(cycles(imports(folder.path())).into_keys()), ["a", "b"]);
}
