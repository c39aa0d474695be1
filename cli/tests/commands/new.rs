use crate::{expect, wavesmith};
use std::fs;

#[test]
fn bad_names_and_existing_folders_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("taken")).unwrap();
    for (arguments, cause) in [
        (&["my app"][..], "cannot name a package"),
        (&["build"], "is taken"),
        (&["taken"], "exists already"),
        (&["app", "--path", "taken"], "is not a checkout"),
    ] {
        expect(wavesmith(folder.path()).arg("new").args(arguments), 2, &[cause]);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_url_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    expect(wavesmith(folder.path()).args(["new", "app", "--git", "a\"\n@NAME@"]), 0, &[]);
    let manifest = fs::read_to_string(folder.path().join("app/Cargo.toml")).unwrap();
    assert!(manifest.contains(r#"git = "a\"\n@NAME@" }"#), "{manifest}");
}
