//! Code objects that all the projects on a machine share, so that a library's kernels are built once.
//!
//! An entry is named by all that cargo knows of the crates. It holds while the local files and the
//! variables that it was made from are unchanged.

use crate::attempts::Built;
use crate::codegen::Settings;
use crate::compile::Inputs;
use crate::error::{At, Result};
use crate::package::KernelCrate;
use crate::report::warning::Warning;
use crate::sysroot::Sysroot;
use crate::{files, seal};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};
use wavesmith_object::{Arch, CodeObject};
use wavesmith_toolchain::Toolchain;

const FOLDER: &str = "kernels";
/// The sealed part of an entry.
const RESULT: &str = "result";
const UNUSED: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Serialize, Deserialize)]
struct Record {
    /// Each has the digest of its contents.
    files: BTreeMap<PathBuf, String>,
    variables: BTreeMap<String, String>,
    warnings: Vec<Warning>,
}

fn of_file(path: &Path) -> String {
    files::digest(fs::read(path).ok())
}

fn of_variable(name: &str) -> String {
    files::digest(env::var_os(name))
}

fn entries() -> impl Iterator<Item = PathBuf> {
    let listing = files::cache().ok().and_then(|cache| fs::read_dir(cache.join(FOLDER)).ok());
    listing.into_iter().flatten().flatten().map(|it| it.path())
}

/// The sealed part of each entry.
pub(crate) fn all() -> impl Iterator<Item = PathBuf> {
    entries().map(|entry| entry.join(RESULT))
}

/// The place of one crate's code for one architecture.
pub(crate) struct Entry {
    folder: PathBuf,
    /// The project's own files, of which the entry's name has all that matters.
    ignored: [PathBuf; 2],
    opened: SystemTime,
}

impl Entry {
    pub(crate) fn new(kernels: &KernelCrate, arch: Arch, settings: Settings) -> Result<Self> {
        let (root, closure) = (&kernels.graph.workspace_root, kernels.closure());
        let crates = BTreeSet::from_iter(closure.iter().map(|it| {
            // A project's own files have relative paths in the code's table of lines.
            let root = Some(root).filter(|root| it.manifest_path.starts_with(root));
            format!("{:?}", (&it.id, &it.dependencies, &it.features, it.edition, root))
        }));
        let method = (env!("SOURCE_HASH"), wavesmith_codegen::SOURCE_HASH, settings);
        let core = Sysroot::locate(Toolchain::find()?, arch)?.path;
        let key =
            files::digest((method, core, crates, &kernels.features, kernels.default_features));
        Ok(Self {
            folder: files::cache()?
                .join(FOLDER)
                .join(format!("{}-{key}.{arch}", kernels.package.name)),
            ignored: [kernels.lock_file(), root.join("Cargo.toml").into()],
            opened: SystemTime::now(),
        })
    }

    /// What it holds, if that is whole and up to date.
    pub(crate) fn read(&self) -> Option<(Built, Inputs)> {
        // Taking the lock also marks it as used.
        let (_lock, result) = (files::lock(&self.folder).ok()?, self.folder.join(RESULT));
        seal::discard_if_damaged(&result).ok()?;
        let Record { files, variables, warnings } =
            serde_json::from_slice(&fs::read(result.join("record.json")).ok()?).ok()?;
        let is_current = files.iter().all(|(path, digest)| of_file(path) == *digest)
            && variables.iter().all(|(name, digest)| of_variable(name) == *digest);
        let object = fs::read(result.join("object")).ok().filter(|_| is_current)?;
        let ignored = self.ignored.iter().filter(|path| path.exists()).cloned();
        let inputs = Inputs {
            files: files.into_keys().chain(ignored).collect(),
            variables: variables.into_keys().collect(),
        };
        Some((Built { object: CodeObject::parse(&object).ok()?, warnings }, inputs))
    }

    /// Keeps what was built from `inputs`, and removes entries that have long gone unused.
    pub(crate) fn write(&self, built: &Built, inputs: &Inputs) -> Result<()> {
        let changed = |path: &Path| fs::metadata(path).and_then(|it| it.modified()).ok();
        let paths = || inputs.files.iter().filter(|path| !self.ignored.contains(path));
        let record = Record {
            files: paths().map(|path| (path.clone(), of_file(path))).collect(),
            variables: inputs
                .variables
                .iter()
                .map(|name| (name.clone(), of_variable(name)))
                .collect(),
            warnings: built.warnings.clone(),
        };
        // The compiler may have seen a file before an edit.
        if paths().any(|path| changed(path).is_none_or(|time| time >= self.opened)) {
            return Ok(());
        }
        let (_lock, result) = (files::lock(&self.folder)?, self.folder.join(RESULT));
        let text = serde_json::to_vec(&record).map_err(std::io::Error::from).at(&result)?;
        seal::open(&result)?;
        files::write(&result.join("record.json"), b"")?;
        files::write(&result.join("object"), built.object.bytes())?;
        files::write(&result.join("record.json"), &text)?;
        seal::close(&result)?;
        let is_unused = |entry: &PathBuf| {
            changed(&entry.join(".lock")).is_some_and(|time| time + UNUSED < self.opened)
        };
        entries().filter(is_unused).for_each(|entry| _ = fs::remove_dir_all(entry));
        Ok(())
    }
}
