use crate::{expect, wavesmith};
use std::fs;

#[test]
fn bad_names_and_existing_folders_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("taken")).unwrap();
    for (arguments, cause) in [
        (&["my app"][..], "cannot name a package"),
        (&["build"], "is taken"),
        (&["wavesmith-sim"], "is taken"),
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

#[test]
fn the_workflow_tests_both_wave_sizes() {
    let folder = tempfile::tempdir().unwrap();
    expect(wavesmith(folder.path()).args(["new", "app"]), 0, &[]);
    let text = fs::read_to_string(folder.path().join("app/.github/workflows/test.yml")).unwrap();
    let archs = text.split_once("arch: [").unwrap().1.split_once(']').unwrap().0;
    let waves = archs.split(", ").map(|name| name.parse::<wavesmith::Arch>().unwrap().wave_size());
    assert_eq!(Vec::from_iter(waves), [64, 32]);
    assert!(text.contains("checkout@v4") && text.contains("cargo +1.95.0 test"), "{text}");
}
