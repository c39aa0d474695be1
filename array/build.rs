//! Builds each family of kernels, as any user of Wavesmith does.

use wavesmith_builder::{Builder, Error};

/// Every other family uses these.
const BASIC: [&str; 3] = ["arithmetic", "cast", "movement"];
/// Each is a feature.
const OPTIONAL: [&str; 10] = [
    "attention",
    "histogram",
    "index",
    "logic",
    "math",
    "multiply",
    "random",
    "reduce",
    "scan",
    "sort",
];

fn main() -> Result<(), Error> {
    let features = std::env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let is_on = |name: &str| features.split(',').any(|feature| feature == name);
    // Programs that name none had them all before these were features.
    let is_chosen = is_on("basic");
    let chosen = OPTIONAL.into_iter().filter(|family| !is_chosen || is_on(family));
    println!("cargo::rustc-check-cfg=cfg(family, values(any()))");
    for family in BASIC.into_iter().chain(chosen) {
        println!("cargo::rustc-cfg=family=\"{family}\"");
        Builder::for_dependency(format!("wavesmith-array-{family}")).shared().build()?;
    }
    Ok(())
}
