//! From a kernel crate to unoptimised bitcode, through cargo.

use crate::error::{At, Error, Result};
use crate::package::KernelCrate;
use crate::sysroot::{Sysroot, codegen_flags, target};
use crate::workspace::PROFILE;
use crate::{process, seal};
use cargo_metadata::Message;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};
use wavesmith_object::Arch;
use wavesmith_toolchain::Toolchain;

/// A cargo configuration can change any package's profile, but rustc obeys the last flag.
const OVER_ANY_PROFILE: [&str; 3] =
    ["-Cdebug-assertions=off", "-Coverflow-checks=off", "-Cstrip=none"];

/// What rustc needs to compile device code, besides `--target amdgcn-amd-amdhsa` and
/// `RUSTC_BOOTSTRAP=1`. Builds `core` first if it is not cached.
pub fn device_rustc_flags(arch: Arch) -> Result<Vec<OsString>> {
    let mut flags: Vec<OsString> = codegen_flags(arch).iter().map(Into::into).collect();
    flags.extend(["--sysroot".into(), Sysroot::get(Toolchain::find()?, arch)?.path.into()]);
    let dot_products = ("wavesmith_dot_products", arch.has_dot_products().to_string());
    for (name, value) in arch.cfgs().into_iter().chain([dot_products]) {
        flags.push(format!("--cfg={name}=\"{value}\"").into());
        flags.push(format!("--check-cfg=cfg({name},values(any()))").into());
    }
    Ok(flags)
}

/// A `cargo` that compiles for the GPU, for running `clippy` or `check` on device code.
///
/// ```no_run
/// # use wavesmith_builder::{Arch, device_cargo};
/// device_cargo(Arch::GFX1100)?.args(["clippy", "--package", "my-kernels"]).status()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn device_cargo(arch: Arch) -> Result<Command> {
    cargo_with(arch, &device_rustc_flags(arch)?)
}

fn cargo_with(arch: Arch, flags: &[OsString]) -> Result<Command> {
    let toolchain = Toolchain::find()?;
    let mut cargo = Command::new(toolchain.program("cargo"));
    // What an outer cargo tells our build script would mislead the inner build's scripts.
    let outer = ["CARGO_FEATURE_", "CARGO_CFG_", "CARGO_PROFILE_", "CARGO_INCREMENTAL"];
    for (name, _) in env::vars_os() {
        if outer.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            cargo.env_remove(name);
        }
    }
    cargo.env("RUSTC", toolchain.program("rustc")).env("RUSTC_BOOTSTRAP", "1");
    cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
    cargo.env("CARGO_BUILD_TARGET", target(arch));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join(OsStr::new("\x1f")));
    Ok(cargo)
}

/// A compiled kernel crate.
pub(crate) struct Compiled {
    /// The contents of its rlib and of those of its dependencies.
    pub(crate) libraries: Vec<Vec<u8>>,
    /// The files and variables that they were made from.
    pub(crate) inputs: Inputs,
}

#[derive(Default, Clone)]
pub(crate) struct Inputs {
    pub(crate) files: BTreeSet<PathBuf>,
    pub(crate) variables: BTreeSet<String>,
}

impl KernelCrate {
    /// `root` must be locked: every architecture's last rlib has the same path in it.
    pub(crate) fn compile(&self, arch: Arch, root: &Path) -> Result<Compiled> {
        let (mut flags, remaps) = (device_rustc_flags(arch)?, self.write_remaps(root)?);
        flags.push(remaps.for_every_crate);
        flags.extend(OVER_ANY_PROFILE.map(OsString::from));
        let mut cargo = cargo_with(arch, &flags)?;
        let (target_dir, workspace) = (root.join("cargo"), self.write_workspace(root)?);
        // Cargo reads its configuration, with any vendored sources, from the folder that it runs in.
        cargo.current_dir(&self.graph.workspace_root).env("CARGO_INCREMENTAL", "0");
        cargo.env("CARGO_TARGET_DIR", &target_dir).env("CARGO_BUILD_BUILD_DIR", &target_dir);
        cargo.args(["rustc", "--quiet", "--lib", "--crate-type=rlib", "--profile", PROFILE]);
        cargo.arg("--manifest-path").arg(workspace.join("Cargo.toml"));
        cargo.arg("--package").arg(format!("{}@{}", self.package.name, self.package.version));
        cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
        cargo.arg("--").args(remaps.for_the_kernel_crate);
        seal::discard_if_damaged(&target_dir)?;
        seal::open(&target_dir)?;
        let output = cargo.output().map_err(|cause| process::failure(&cargo, cause))?;
        seal::close(&target_dir)?;
        seal::close(&workspace)?;
        if !output.status.success() {
            return Err(Error::Compile { package: self.package.name.to_string(), arch });
        }

        let mut rlibs = Vec::new();
        let mut inputs = self.manifests();
        for message in Message::parse_stream(output.stdout.as_slice()).flatten() {
            let Message::CompilerArtifact(artifact) = message else { continue };
            let for_gpu = artifact
                .filenames
                .iter()
                .filter(|file| file.starts_with(target_dir.join(target(arch))));
            for file in for_gpu.map(|file| file.as_std_path()) {
                inputs.add_sources_of(file);
                if file.extension().is_some_and(|extension| extension == "rlib") {
                    rlibs.push(file.to_owned());
                }
            }
        }
        // Cargo reports them as they finish, and the same source should give the same code.
        rlibs.sort();
        let libraries = rlibs.iter().map(|rlib| fs::read(rlib).at(rlib)).collect::<Result<_>>()?;
        Ok(Compiled { libraries, inputs })
    }

    fn manifests(&self) -> Inputs {
        let local = self.closure().into_iter().filter(|package| package.source.is_none());
        let manifests = local.map(|package| package.manifest_path.clone().into());
        let shared = [self.lock_file(), self.graph.workspace_root.join("Cargo.toml").into()];
        Inputs {
            files: manifests.chain(shared).filter(|file| file.exists()).collect(),
            ..Inputs::default()
        }
    }
}

impl Inputs {
    /// Reads the dependency files beside an artifact: cargo's lists local sources, and rustc's
    /// also names the variables that `env!` read.
    fn add_sources_of(&mut self, artifact: &Path) {
        let by_cargo = fs::read_to_string(artifact.with_extension("d")).unwrap_or_default();
        if let Some((_, sources)) = by_cargo.trim_end().split_once(": ") {
            let sources = sources.replace("\\ ", "\0");
            self.files.extend(sources.split(' ').map(|source| source.replace('\0', " ").into()));
        }
        let name = artifact.file_stem().unwrap_or_default().to_string_lossy();
        let by_rustc =
            artifact.with_file_name(format!("{}.d", name.strip_prefix("lib").unwrap_or(&name)));
        for line in fs::read_to_string(by_rustc).unwrap_or_default().lines() {
            let variable =
                line.strip_prefix("# env-dep:").and_then(|entry| entry.split('=').next());
            self.variables.extend(variable.map(str::to_owned));
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.files.extend(other.files);
        self.variables.extend(other.variables);
    }
}
