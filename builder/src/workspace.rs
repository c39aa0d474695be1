//! A generated workspace that depends on the kernel crate alone.
//!
//! Building there keeps the host's features and profiles out of device code, and writes nothing
//! beside the kernel crate, which may be read-only.

use crate::error::Result;
use crate::package::{KernelCrate, dependencies, folder_of};
use crate::{files, seal};
use cargo_metadata::{DependencyKind, Package};
use serde_json::json;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) const PROFILE: &str = "device";

impl KernelCrate {
    /// Writes the workspace under `root`, and gives its folder.
    pub(crate) fn write_workspace(&self, root: &Path) -> Result<PathBuf> {
        let manifest = self.manifest();
        let lock = fs::read(self.lock_file()).ok();
        let folder =
            root.join(format!("{}-{}", self.package.name, files::digest((&manifest, &lock))));
        seal::discard_if_damaged(&folder)?;
        seal::open(&folder)?;
        // Cargo prunes the lock file, so it is copied only into a new folder.
        if let Some(lock) = lock.filter(|_| !folder.join("Cargo.toml").exists()) {
            files::write(&folder.join("Cargo.lock"), &lock)?;
        }
        files::write(&folder.join("src/lib.rs"), b"#![no_std]\n")?;
        files::write(&folder.join("Cargo.toml"), manifest.as_bytes())?;
        Ok(folder)
    }

    pub(crate) fn lock_file(&self) -> PathBuf {
        self.graph.workspace_root.join("Cargo.lock").into()
    }

    /// The kernel crate and what it is built from.
    pub(crate) fn closure(&self) -> Vec<&Package> {
        let (mut packages, mut next) = (vec![&self.package], 0);
        while let Some(&package) = packages.get(next) {
            for dependency in dependencies(&self.graph, package) {
                let mut declared =
                    package.dependencies.iter().filter(|d| dependency.name == d.name);
                let built = declared.any(|d| d.kind != DependencyKind::Development);
                if built && !packages.iter().any(|known| known.id == dependency.id) {
                    packages.push(dependency);
                }
            }
            next += 1;
        }
        packages
    }

    /// Names and paths are written as JSON strings, which TOML reads alike.
    fn manifest(&self) -> String {
        let (name, path) = (json!(self.package.name), json!(folder_of(&self.package)));
        let (features, default_features) = (json!(self.features), self.default_features);
        let patches: String = self.patches().into_iter().collect();
        format!(
            r#"[package]
name = "wavesmith-device-build"
edition = "2024"

[workspace]

[dependencies]
{name} = {{ path = {path}, features = {features}, default-features = {default_features} }}

[profile.{PROFILE}]
inherits = "release"
opt-level = 3
debug-assertions = false
overflow-checks = false
panic = "abort"
lto = false
incremental = false
strip = false
{patches}"#
        )
    }

    /// The user's `[patch]` entries, seen as dependencies that came from another source than the
    /// one they name.
    fn patches(&self) -> BTreeSet<String> {
        let mut patches = BTreeSet::new();
        for package in self.closure() {
            for resolved in dependencies(&self.graph, package) {
                let declared = package.dependencies.iter().filter(|d| resolved.name == d.name);
                for source in declared.filter_map(|dependency| dependency.source.as_ref()) {
                    if resolved
                        .source
                        .as_ref()
                        .is_some_and(|used| used.repr.starts_with(&source.repr))
                    {
                        continue;
                    }
                    let url =
                        source.repr.trim_start_matches("registry+").trim_start_matches("git+");
                    let url = json!(url.split('?').next());
                    let (name, path) = (json!(resolved.name), json!(folder_of(resolved)));
                    patches.insert(format!("\n[patch.{url}.{name}]\npath = {path}\n"));
                }
            }
        }
        patches
    }
}
