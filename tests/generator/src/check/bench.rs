//! A folder in which one worker compiles, for the device and for the host.

use super::reference::Reference;
use crate::program::{Kernel, source};
use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use wavesmith::{Arch, CodeObject};
use wavesmith_builder::Builder;

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

fn target_dir() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| repository().join("target"), Into::into)
}

fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}

/// Builds `wavesmith-device` for the host, and gives the flags with which rustc finds it.
pub(crate) fn host_library() -> Result<Vec<String>> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--package=wavesmith-device", "--message-format=json"]);
    let messages = output_of(cargo.current_dir(repository()))?;
    let files =
        Message::parse_stream(messages.as_slice()).flatten().flat_map(|message| match message {
            Message::CompilerArtifact(it) if it.target.name == "wavesmith_device" => it.filenames,
            _ => Vec::new(),
        });
    let rlib = files
        .into_iter()
        .find(|file| file.extension() == Some("rlib"))
        .context("cargo built no library")?;
    Ok(vec![
        format!("--extern=wavesmith_device={rlib}"),
        format!("-Ldependency={}", rlib.with_file_name("deps")),
    ])
}

/// What the process that [`Bench::device`] starts does.
pub(crate) fn build(folder: &Path, arch: Arch) -> Result<()> {
    let builder = Builder::for_crate(folder).target_dir(target_dir()).out_dir(folder).quiet();
    Ok(fs::rename(&builder.archs([arch]).build()?[0].path, folder.join("object"))?)
}

/// Each batch overwrites the last one's files, here and in the builder's folders.
pub(crate) struct Bench {
    folder: PathBuf,
    host_library: Vec<String>,
    _lock: File,
}

impl Bench {
    /// Takes the first folder that no other worker or process has.
    pub(crate) fn new(host_library: &[String]) -> Result<Self> {
        let mut n = 0;
        let (folder, lock) = loop {
            let folder = std::path::absolute(target_dir().join(format!("generator/{n}")))?;
            fs::create_dir_all(folder.join("src"))?;
            let lock = File::create(folder.join("lock"))?;
            match lock.try_lock() {
                Ok(()) => break (folder, lock),
                Err(fs::TryLockError::WouldBlock) => n += 1,
                Err(error) => return Err(error.into()),
            }
        };
        let device = serde_json::json!(repository().join("device").canonicalize()?);
        let manifest = format!(
            "[package]\nname = \"generated{n}\"\nedition = \"2024\"\n[workspace]\n\
             [dependencies]\nwavesmith-device.path = {device}\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Self { folder, host_library: host_library.to_vec(), _lock: lock })
    }

    /// The code object, or what the builder said. It runs in another process, as LLVM may crash.
    pub(crate) fn device(
        &self,
        kernels: &[Kernel],
        arch: Arch,
    ) -> Result<Result<CodeObject, String>> {
        fs::write(self.folder.join("src/lib.rs"), source::device(kernels))?;
        let mut builder = Command::new(std::env::current_exe()?);
        builder.arg("--build").arg(&self.folder).args(["--arch", arch.name()]);
        let output =
            builder.env("RUST_BACKTRACE", "0").output().context("cannot start the builder")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Ok(Err(format!(
                "the builder ended with {}\n{}",
                output.status,
                said.trim_end()
            )));
        }
        Ok(Ok(CodeObject::parse(&fs::read(self.folder.join("object"))?)?))
    }

    /// Unoptimised, so that it shares no fault with LLVM's optimiser.
    pub(crate) fn host(&self, kernels: &[Kernel]) -> Result<Reference> {
        // The loader would take a second library of the same name for the first.
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let library =
            self.folder.join(format!("reference{}.so", COUNT.fetch_add(1, Ordering::Relaxed)));
        let file = self.folder.join("reference.rs");
        fs::write(&file, source::host(kernels))?;
        let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
        rustc.args(["--edition=2024", "--crate-type=cdylib", "-Copt-level=0", "-Ccodegen-units=1"]);
        rustc.args(["-Cdebug-assertions=off", "-Coverflow-checks=off", "-Cstrip=symbols"]);
        output_of(rustc.args(&self.host_library).arg(file).arg("-o").arg(&library))?;
        // SAFETY: rustc has just built it from that source.
        let reference = unsafe { Reference::load(&library) };
        fs::remove_file(library)?;
        reference
    }
}
