//! From compiled crates to a checked code object, doing no work twice.

use crate::attempts::{self, Built};
use crate::codegen::Settings;
use crate::error::{At, Error, Result};
use crate::progress::status;
use crate::sysroot::Sysroot;
use crate::{files, link, seal};
use std::path::{Path, PathBuf};
use std::{fs, io};
use wavesmith_object::{Arch, CodeObject};
use wavesmith_toolchain::Toolchain;

const LINKED: &str = "linked";
/// What is kept of a link, beside its intermediate files.
const RESULT: &str = "result";

/// The folder for the link of this name.
pub(crate) fn folder(root: &Path, name: &str) -> PathBuf {
    root.join(LINKED).join(name)
}

/// The sealed part of each link's folder.
pub(crate) fn all(root: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(root.join(LINKED)).into_iter().flatten().flatten().map(|it| it.path().join(RESULT))
}

/// Links and checks a code object, unless `folder` has the one made from the same code.
pub(crate) fn code_object(
    name: &str,
    libraries: &[Vec<u8>],
    arch: Arch,
    settings: Settings,
    folder: &Path,
) -> Result<Built> {
    let toolchain = Toolchain::find()?;
    let sysroot = Sysroot::get(toolchain, arch)?;
    let (_lock, result) = (files::lock(folder)?, folder.join(RESULT));
    seal::discard_if_damaged(&result)?;
    let [stamp, path, remarks] =
        ["inputs", "object", "warnings.json"].map(|name| result.join(name));
    let last = fs::read_to_string(&stamp).unwrap_or_default();
    let cached = || {
        let warnings = serde_json::from_slice(&fs::read(&remarks).at(&remarks)?);
        let warnings = warnings.map_err(io::Error::from).at(&remarks)?;
        Ok(Built { object: CodeObject::parse(&fs::read(&path).at(&path)?)?, warnings })
    };
    let method = (env!("SOURCE_HASH"), wavesmith_codegen::SOURCE_HASH, settings);
    let all_code = files::digest((method, &sysroot.path, libraries));
    if last.starts_with(&all_code) {
        return cached();
    }
    let gather = |excluded: &[String]| link::gather(toolchain, &sysroot, libraries, arch, excluded);
    let mut gathered = gather(&[])?;
    if gathered.is_empty() {
        return Err(Error::NoKernels(name.to_owned()));
    }
    // An edit to a dependency mostly leaves what these kernels use of it as it was.
    let used_code = files::digest((method, gathered.contents()?));
    if !last.ends_with(&used_code) {
        status("Linking", format_args!("{name} for {arch}"));
        let Built { object, warnings } =
            attempts::build(gathered, gather, (arch, settings, folder))?;
        seal::open(&result)?;
        files::write(&stamp, b"")?;
        files::write(&path, object.bytes())?;
        files::write(&remarks, serde_json::json!(warnings).to_string().as_bytes())?;
    }
    files::write(&stamp, format!("{all_code} {used_code}").as_bytes())?;
    seal::close(&result)?;
    cached()
}
