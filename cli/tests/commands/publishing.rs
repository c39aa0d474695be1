//! What crates.io and docs.rs need of the published crates.

use serde_json::Value;
use std::process::Command;
use wavesmith_tests::{repository, tools};

/// The entries of `cargo metadata` for the crates that are published.
pub(crate) fn published() -> Vec<Value> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(repository(""));
    let workspace: Value = serde_json::from_str(&tools::output(&mut cargo)).unwrap();
    let packages = workspace["packages"].as_array().unwrap().iter();
    packages.filter(|package| package["publish"].is_null()).cloned().collect()
}

#[test]
fn each_crate_is_described_and_pins_its_siblings() {
    let crates = published();
    assert_eq!(crates.len(), 30);
    for package in crates {
        let name = &package["name"];
        assert!(package["readme"].is_string(), "{name}");
        assert!(package["metadata"]["docs"]["rs"].is_object(), "{name}");
        for list in ["keywords", "categories"] {
            assert!((1..=5).contains(&package[list].as_array().unwrap().len()), "{list} of {name}");
        }
        for dependency in package["dependencies"].as_array().unwrap() {
            if dependency["path"].is_string() && dependency["kind"] != "dev" {
                assert_eq!(dependency["req"], concat!("=", env!("CARGO_PKG_VERSION")), "{name}");
            }
        }
    }
}
