//! Finding or installing the source of `core`.

use crate::error::{At, Error, Result};
use crate::progress::status;
use crate::{files, process, seal};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};
use wavesmith_toolchain::Toolchain;

const LIBRARY: &str = "lib/rustlib/src/rust/library";

fn has_core(library: &Path) -> bool {
    library.join("core/src/lib.rs").is_file()
}

pub(crate) fn conda_prefix() -> Result<PathBuf> {
    Ok(files::cache()?.join(format!("rust-src-{}", Toolchain::RELEASE)))
}

/// The `library` folder of the device compiler's source, if this machine has it.
///
/// A build installs it when it is missing.
pub fn find_rust_src() -> Result<Option<PathBuf>> {
    if let Some(chosen) = files::path_variable("WAVESMITH_RUST_SRC") {
        if !has_core(&chosen) {
            return Err(Error::Setup(format!(
                "WAVESMITH_RUST_SRC is {}, which has no `core/src/lib.rs`; \
                 set it to the `library` folder of Rust {}",
                chosen.display(),
                Toolchain::RELEASE
            )));
        }
        return std::path::absolute(&chosen).at(&chosen).map(Some);
    }
    let roots = [Toolchain::find()?.sysroot().to_owned(), conda_prefix()?];
    Ok(roots.into_iter().map(|root| root.join(LIBRARY)).find(|library| has_core(library)))
}

/// Call with the cache locked.
pub(crate) fn find_or_install(toolchain: &Toolchain) -> Result<PathBuf> {
    let prefix = conda_prefix()?;
    if seal::exists(&prefix) || !has_core(&prefix.join(LIBRARY)) {
        seal::discard_if_damaged(&prefix)?;
    }
    let mut failures = String::new();
    let mut installers = ["rustup", "micromamba", "mamba", "conda"].into_iter();
    loop {
        if let Some(library) = find_rust_src()? {
            return Ok(library);
        }
        let Some(installer) = installers.next() else { break };
        status("Installing", format_args!("rust-src with {installer}"));
        let installed =
            if installer == "rustup" { with_rustup(toolchain) } else { with_conda(installer) };
        if let Err(cause) = installed {
            let cause = cause.to_string();
            failures += &format!("\n  {}", cause.lines().last().unwrap_or_default());
        }
    }
    let release = Toolchain::RELEASE;
    Err(Error::Setup(format!(
        "the source of Rust {release} is needed once, to build `core` for the GPU, and could not be \
         installed. Run `rustup component add rust-src --toolchain {release}`, or set \
         WAVESMITH_RUST_SRC to a copy of its `library` folder.{failures}"
    )))
}

fn with_rustup(toolchain: &Toolchain) -> Result<()> {
    // rustup names a toolchain's folder after it.
    let name = toolchain.sysroot().file_name().unwrap_or_default();
    let mut rustup = Command::new("rustup");
    rustup.args(["component", "add", "rust-src", "--toolchain"]).arg(name);
    process::run(rustup.env("RUSTUP_AUTO_INSTALL", "0").env("RUST_BACKTRACE", "0")).map(drop)
}

/// conda-forge packages the same tree, for machines where rustup cannot download.
fn with_conda(program: &str) -> Result<()> {
    let (cache, prefix) = (files::cache()?, conda_prefix()?);
    let staging = tempfile::tempdir_in(&cache).at(&cache)?;
    let created = staging.path().join("prefix");
    let mut conda = Command::new(program);
    conda.args(["create", "--yes", "--no-deps", "--override-channels", "--channel", "conda-forge"]);
    conda.arg("--prefix").arg(&created).arg(format!("rust-src={}", Toolchain::RELEASE));
    process::run(&mut conda)?;
    seal::close(&created)?;
    fs::rename(created, &prefix).at(&prefix)
}
