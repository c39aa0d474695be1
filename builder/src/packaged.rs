//! The dependencies of a crate that `cargo package` or `cargo publish` is verifying.
//!
//! Crates that are published together are in no registry yet, except a temporary one that only that
//! cargo knows of. But each has been unpacked beside the others, in `target/package`.

use crate::error::{At, Result};
use crate::files;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Cargo writes a package's manifest anew, with the name first.
fn name_in(folder: &Path) -> Option<String> {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    let name = manifest.lines().find_map(|line| line.strip_prefix("name = "))?;
    Some(name.trim_matches('"').to_owned())
}

/// Where the crates have been unpacked. One that the verified crate depends on is built from another
/// copy, among cargo's own.
fn unpacked(own: &Path, out_dir: &Path) -> Option<PathBuf> {
    let beside = own.parent().filter(|it| it.ends_with("package")).map(Path::to_owned);
    let mut in_target = out_dir.ancestors().map(|folder| folder.join("package"));
    beside.or_else(|| in_target.find(|all| own.file_name().is_some_and(|it| all.join(it).is_dir())))
}

/// If `manifest` is such a crate's, writes a workspace in which it resolves, and gives its manifest.
pub(crate) fn workspace(manifest: &Path, out_dir: &Path) -> Result<Option<PathBuf>> {
    let own = manifest.parent().unwrap_or(manifest);
    let (Some(all), Some(name)) = (unpacked(own, out_dir), name_in(own)) else { return Ok(None) };
    let active = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let (features, path) = (json!(Vec::from_iter(active.split_terminator(','))), json!(own));
    let mut text = format!(
        "[package]\nname = \"wavesmith-packaged\"\nedition = \"2024\"\n[workspace]\n\
         [dependencies]\n{name} = {{ path = {path}, features = {features} }}\n[patch.crates-io]\n"
    );
    for (index, entry) in fs::read_dir(&all).at(&all)?.flatten().enumerate() {
        if let Some(name) = name_in(&entry.path()).filter(|other| *other != name) {
            text += &format!(
                "n{index} = {{ package = {}, path = {} }}\n",
                json!(name),
                json!(entry.path())
            );
        }
    }
    let folder = out_dir.join("packaged");
    files::write(&folder.join("src/lib.rs"), b"")?;
    files::write(&folder.join("Cargo.toml"), text.as_bytes())?;
    Ok(Some(folder.join("Cargo.toml")))
}
