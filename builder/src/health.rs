//! Looking through both caches for damage.

use crate::error::Result;
use crate::package::target_folder;
use crate::sysroot::Sysroot;
use crate::{cached, rust_src, seal, shared};
use std::fs;
use std::path::{Path, PathBuf};
use wavesmith_object::Arch;
use wavesmith_toolchain::Toolchain;

/// A damaged or missing file from each cached build that has one: in this machine's cache, and in
/// the target folder of the project around `folder`. The next build that needs one makes it again.
#[doc(hidden)]
pub fn damaged_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for arch in [Arch::DEFAULT, Arch::SM_80] {
        folders.push(Sysroot::locate(Toolchain::find()?, arch)?.path);
    }
    let mut sealed_if_new = vec![rust_src::conda_prefix()?];
    folders.extend(shared::all());
    if let Some(root) = target_folder(folder).map(|target| target.join("wavesmith")) {
        // Cargo's target folder, and the generated workspaces.
        sealed_if_new
            .extend(fs::read_dir(&root).into_iter().flatten().flatten().map(|it| it.path()));
        folders.extend(cached::all(&root));
    }
    folders.extend(sealed_if_new.into_iter().filter(|folder| seal::exists(folder)));
    Ok(folders.iter().filter_map(|folder| seal::any_damage(folder)).collect())
}
