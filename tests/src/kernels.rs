//! Building Rust kernel crates while the tests run, for just the architectures that they ask for.

use crate::repository;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use tempfile::TempDir;
use wavesmith::{Device, Module};
use wavesmith_builder::{Artifact, Builder, Error};
use wavesmith_object::{Arch, CodeObject};

/// Where cargo builds the tests.
pub fn target_dir() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| repository("target"), Into::into)
}

/// The build of the crate in a folder of the repository, made once per process.
pub fn artifact(folder: &str, arch: Arch) -> Artifact {
    type Slot = Arc<OnceLock<Result<Artifact, String>>>;
    static BUILT: Mutex<BTreeMap<String, Slot>> = Mutex::new(BTreeMap::new());
    let slot = BUILT.lock().unwrap().entry(format!("{folder} {arch}")).or_default().clone();
    let build = || Builder::for_crate(repository(folder)).archs([arch]).quiet().build();
    let built =
        slot.get_or_init(|| build().map(|mut all| all.remove(0)).map_err(|e| e.to_string()));
    built.clone().unwrap_or_else(|error| panic!("{error}"))
}

/// The code object of the crate `tests/kernels/NAME`. On a machine with no Rust, it is read from
/// the folder `WAVESMITH_TEST_OBJECTS`, which `cargo xtask pack` fills.
pub fn object(name: &str, arch: Arch) -> CodeObject {
    let Some(folder) = std::env::var_os("WAVESMITH_TEST_OBJECTS") else {
        return artifact(&format!("tests/kernels/{name}"), arch).object;
    };
    let path = PathBuf::from(folder).join(format!("{name}.{arch}"));
    let bytes = std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    CodeObject::parse(&bytes).unwrap()
}

/// Whether `WAVESMITH_DEVICE` names a real GPU, as under `cargo xtask test --device hip`.
pub fn on_hardware() -> bool {
    std::env::var("WAVESMITH_DEVICE")
        .is_ok_and(|it| it.starts_with("hip") || it.starts_with("cuda"))
}

/// These architectures, or just that of the real GPU if [`on_hardware`].
pub fn archs(simulated: &[Arch]) -> Vec<Arch> {
    if on_hardware() { vec![device(Arch::DEFAULT).arch()] } else { simulated.to_vec() }
}

/// A new simulated `arch`, or the real GPU if [`on_hardware`].
pub fn device(arch: Arch) -> Device {
    let device = if on_hardware() { Device::open() } else { Device::simulator(arch) };
    device.unwrap_or_else(|error| panic!("{error}"))
}

/// The crate `tests/kernels/NAME`, built for `device` and loaded on it.
pub fn load(name: &str, device: &Device) -> Module {
    // SAFETY: the builder has just made it.
    unsafe { device.load_object(object(name, device.arch())) }.unwrap()
}

/// The crate `tests/kernels/NAME` on [`device`], whose architecture need not be `arch`.
pub fn module(name: &str, arch: Arch) -> Module {
    load(name, &device(arch))
}

/// A kernel crate written for one test.
pub struct Scratch {
    folder: TempDir,
}

impl Scratch {
    /// A crate with this `lib.rs` that depends on `wavesmith-device`.
    pub fn new(source: &str) -> Self {
        let device = format!("wavesmith-device = {{ path = {:?} }}", repository("device"));
        Self::with_manifest(source, &format!("[dependencies]\n{device}"))
    }

    /// A crate with this `lib.rs`, whose manifest ends with `tables`.
    pub fn with_manifest(source: &str, tables: &str) -> Self {
        let folder = TempDir::with_prefix("kernel crate é ").unwrap();
        let manifest = format!(
            "[package]\nname = \"scratch\"\nedition = \"2024\"\n[lints.rust]\nimproper_gpu_kernel_arg = \"allow\"\n{tables}\n"
        );
        std::fs::create_dir(folder.path().join("src")).unwrap();
        std::fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        std::fs::write(folder.path().join("src/lib.rs"), source).unwrap();
        std::fs::copy(repository("Cargo.lock"), folder.path().join("Cargo.lock")).unwrap();
        Self { folder }
    }

    /// Where the crate is.
    pub fn path(&self) -> &std::path::Path {
        self.folder.path()
    }

    /// Its builder, which shares compiled dependencies with every other test.
    pub fn builder(&self, arch: Arch) -> Builder {
        Builder::for_crate(self.path())
            .target_dir(target_dir())
            .out_dir(self.path())
            .archs([arch])
            .quiet()
    }

    /// Builds it.
    pub fn build(&self, arch: Arch) -> Result<CodeObject, Error> {
        Ok(self.builder(arch).build()?.remove(0).object)
    }
}
