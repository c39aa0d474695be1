//! Finding the one Rust release that device code is tested with.

use crate::error::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

/// The Rust toolchain that builds device code. The host program may use any other.
#[derive(Debug)]
pub struct Toolchain {
    sysroot: PathBuf,
    host: String,
    commit: String,
}

impl Toolchain {
    /// The release that the builder's workarounds and the simulator's decoder are tested with.
    pub const RELEASE: &str = "1.95.0";

    /// Finds the toolchain, once per process: `WAVESMITH_RUSTC` if set; else the first of
    /// `RUSTC`, `rustc` on the path and rustup's copy that is the right release.
    pub fn find() -> Result<&'static Self> {
        static FOUND: OnceLock<Result<Toolchain>> = OnceLock::new();
        FOUND.get_or_init(Self::search).as_ref().map_err(Clone::clone)
    }

    fn search() -> Result<Self> {
        let mut tried = Vec::new();
        for candidate in candidates() {
            match Self::probe(&candidate) {
                Ok(toolchain) => return Ok(toolchain),
                Err(cause) => tried.push(format!("`{}`: {cause}", candidate.display())),
            }
        }
        Err(Error::NoCompiler { tried: tried.join("; ") })
    }

    fn probe(rustc: &Path) -> std::result::Result<Self, String> {
        let ask = |argument: &str| {
            let output = Command::new(rustc).arg(argument).output().map_err(|e| e.to_string())?;
            Ok::<_, String>(String::from_utf8_lossy(&output.stdout).into_owned())
        };
        let version = ask("-vV")?;
        let field = |name: &str| {
            let value = version.lines().find_map(|line| line.strip_prefix(name));
            value.map(str::to_owned).ok_or("it does not answer as rustc does")
        };
        let release = field("release: ")?;
        if release != Self::RELEASE {
            return Err(format!("it is Rust {release}"));
        }
        let sysroot = ask("--print=sysroot")?.trim_end().into();
        Ok(Self { sysroot, host: field("host: ")?, commit: field("commit-hash: ")? })
    }

    /// The toolchain's root folder.
    pub fn sysroot(&self) -> &Path {
        &self.sysroot
    }

    /// The commit that the compiler was built from.
    pub fn commit(&self) -> &str {
        &self.commit
    }

    /// The path of one of its programs, such as `rustc` or `cargo`.
    pub fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(name)
    }

    /// A command for `rust-lld` or `rust-objcopy`, which need the toolchain's LLVM library.
    pub fn binutil(&self, name: &str) -> Command {
        let libraries = self.sysroot.join("lib");
        let mut command =
            Command::new(libraries.join("rustlib").join(&self.host).join("bin").join(name));
        command.env("LD_LIBRARY_PATH", libraries);
        command
    }

    pub(crate) fn llvm_library(&self) -> Result<PathBuf> {
        let folder = self.sysroot.join("lib");
        let missing = |cause| Error::Incomplete { path: folder.join("libLLVM.so.*"), cause };
        let mut entries = fs::read_dir(&folder).map_err(|e| missing(e.to_string()))?.flatten();
        // `libLLVM-*.so` beside it is a linker script.
        let library =
            entries.find(|e| e.file_name().as_encoded_bytes().starts_with(b"libLLVM.so."));
        library.map(|entry| entry.path()).ok_or_else(|| missing("there is no such file".into()))
    }
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    let chosen = env::var_os("WAVESMITH_RUSTC").filter(|path| !path.is_empty());
    let from_rustup = std::iter::once_with(|| {
        let mut rustup = Command::new("rustup");
        rustup.args(["which", "--toolchain", Toolchain::RELEASE, "rustc"]);
        let output = rustup.env("RUSTUP_AUTO_INSTALL", "0").output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().into())
    });
    let usual = [env::var_os("RUSTC"), Some("rustc".into())].into_iter().chain(from_rustup);
    let usual = chosen.is_none().then_some(usual).into_iter().flatten();
    std::iter::once(chosen).chain(usual).flatten().map(PathBuf::from)
}
