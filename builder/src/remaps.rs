//! The source paths that a code object records: relative to the user's workspace, as in a host
//! build, with libraries' marked as such.

use crate::error::Result;
use crate::files;
use crate::package::{KernelCrate, folder_of};
use crate::sysroot::remap;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use wavesmith_object::Frame;

/// Wavesmith's own crates, whose lines a report skips to reach the user's.
const LIBRARY_CRATES: [&str; 2] = ["wavesmith-device", "wavesmith-algorithms"];

/// Arguments for rustc. Each names a file of flags, because cargo, on seeing the flags, would let
/// the architectures overwrite each other's dependencies.
pub(crate) struct Remaps {
    pub(crate) for_every_crate: OsString,
    /// The workspace's, if no other crate needs it. Workspaces that share a target folder then share
    /// their compiled dependencies.
    pub(crate) for_the_kernel_crate: Option<OsString>,
}

/// A folder, and the name that replaces it.
type Remap<'a> = (&'a Path, String);

impl KernelCrate {
    pub(crate) fn write_remaps(&self, root: &Path) -> Result<Remaps> {
        let workspace = self.graph.workspace_root.as_std_path();
        let (mut shared, own) = (self.library_remaps(), (workspace, String::new()));
        let others = self.graph.packages.iter().filter(|it| it.id != self.package.id);
        // Build scripts write their sources under `root`.
        let holds_others = others.map(folder_of).chain([root]).any(|it| it.starts_with(workspace));
        let is_in_a_library = shared.iter().any(|(library, _)| workspace.starts_with(library));
        let for_the_kernel_crate = if holds_others || is_in_a_library {
            shared.insert(own);
            None
        } else {
            Some(write(root, [own])?)
        };
        Ok(Remaps { for_every_crate: write(root, shared)?, for_the_kernel_crate })
    }

    fn library_remaps(&self) -> BTreeSet<Remap<'_>> {
        let mut remaps = BTreeSet::new();
        for package in &self.graph.packages {
            let folder = folder_of(package);
            if LIBRARY_CRATES.contains(&package.name.as_str()) {
                remaps.insert((folder, format!("{}/{}", Frame::LIBRARY_PREFIX, package.name)));
            } else if package.source.as_ref().is_some_and(|source| !source.repr.starts_with("git+"))
            {
                remaps.insert((folder.parent().unwrap_or(folder), Frame::LIBRARY_PREFIX.into()));
            }
        }
        remaps
    }
}

fn write<'a>(root: &Path, remaps: impl IntoIterator<Item = Remap<'a>>) -> Result<OsString> {
    let mut remaps = Vec::from_iter(remaps);
    // The last flag that matches wins, so the longest prefix goes last.
    remaps.sort_by_key(|(folder, _)| folder.as_os_str().len());
    let flags = Vec::from_iter(remaps.iter().map(|(folder, name)| remap(folder, name)));
    let text = flags.join(OsStr::new("\n"));
    let path = root.join(format!("paths-{}.args", files::digest(&text)));
    files::write(&path, text.as_encoded_bytes())?;
    let mut argument = OsString::from("@");
    argument.push(path);
    Ok(argument)
}
