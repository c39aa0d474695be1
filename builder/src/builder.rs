//! One build, from the choice of crate to the files written.

use crate::attempts::Built;
use crate::build_script::BuildScript;
use crate::codegen::Settings;
use crate::compile::Inputs;
use crate::error::{At, Error, Result};
use crate::package::KernelCrate;
use crate::progress::status;
use crate::report::{our_fault, warning};
use crate::rerun::Rerun;
use crate::shared::Entry;
use crate::{archs, cached, files};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{process, thread};
use wavesmith_object::{Arch, CodeObject};

#[derive(Debug, Clone)]
enum Source {
    Dependency(String),
    Folder(PathBuf),
}

/// Builds one kernel crate into a code object per architecture.
///
/// ```no_run
/// use wavesmith_builder::{Arch, Builder};
///
/// for artifact in Builder::for_crate("kernels").archs([Arch::GFX1100]).build()? {
///     println!("{}", artifact.path.display());
/// }
/// # Ok::<(), wavesmith_builder::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Builder {
    source: Source,
    archs: Vec<Arch>,
    features: Vec<String>,
    out_dir: Option<PathBuf>,
    target_dir: Option<PathBuf>,
    is_literal: bool,
    cures_off: Vec<String>,
    is_quiet: bool,
    is_shared: bool,
    is_verifiable: bool,
}

/// A code object that a build wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Artifact {
    /// The file, named `<crate>.<arch>.hsaco`, or `.ptx` for an NVIDIA GPU.
    pub path: PathBuf,
    /// Its contents.
    pub object: CodeObject,
    /// The warnings about its kernels, each starting with a file and a line.
    pub warnings: Vec<String>,
}

struct Done {
    artifacts: Vec<Artifact>,
    inputs: Inputs,
    /// To be printed.
    warnings: Vec<String>,
}

impl Builder {
    fn new(source: Source) -> Self {
        Self {
            source,
            archs: Vec::new(),
            features: Vec::new(),
            out_dir: None,
            target_dir: None,
            is_literal: false,
            cures_off: Vec::new(),
            is_quiet: false,
            is_shared: false,
            is_verifiable: false,
        }
    }

    /// For `build.rs`: builds one of the package's `[dependencies]`, with the features that the
    /// package asks of it, for `wavesmith::include_kernels!(name)`.
    ///
    /// If cargo turns on further features, that macro runs the build script again as far as this
    /// build, and embeds what they give.
    ///
    /// On docs.rs, which sets `DOCS_RS` and has no device compiler, it builds and gives nothing.
    pub fn for_dependency(name: impl Into<String>) -> Self {
        Self::new(Source::Dependency(name.into()))
    }

    /// Builds the crate in a folder.
    pub fn for_crate(folder: impl Into<PathBuf>) -> Self {
        Self::new(Source::Folder(folder.into()))
    }

    /// Adds architectures. With none, the build takes `WAVESMITH_ARCH`, else this machine's GPUs,
    /// else gfx942.
    pub fn archs(mut self, archs: impl IntoIterator<Item = Arch>) -> Self {
        self.archs.extend(archs);
        self
    }

    /// Turns on features of the kernel crate.
    pub fn features(mut self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.features.extend(features.into_iter().map(Into::into));
        self
    }

    /// Gives every kernel a literal build, as `#[kernel(literal)]` does for one: LLVM's AMD back
    /// end compiles each operation on its own. The code is slower, and clear of faults in its folds.
    pub fn literal(mut self) -> Self {
        self.is_literal = true;
        self
    }

    /// Lets LLVM make the mistakes of these names, or `all`, for tests of the cures.
    #[doc(hidden)]
    pub fn without_cures(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.cures_off.extend(names.into_iter().map(Into::into));
        self
    }

    /// Prints no warnings about kernels. Each [`Artifact`] still has its own.
    pub fn quiet(mut self) -> Self {
        self.is_quiet = true;
        self
    }

    /// Keeps the code objects in the machine's cache, where other projects find them. It is for a library's
    /// kernels, which seldom change. No build script among their dependencies may read variables, or files
    /// that it does not declare.
    pub fn shared(mut self) -> Self {
        self.is_shared = true;
        self
    }

    /// Keeps the IR in embedded code objects even without `WAVESMITH_VERIFY`, so that one test can have the
    /// simulator check the compiler. They are then larger.
    pub fn verifiable(mut self) -> Self {
        self.is_verifiable = true;
        self
    }

    /// Where the code objects go. The default is `OUT_DIR` in a build script, else `target/gpu`.
    pub fn out_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.out_dir = Some(folder.into());
        self
    }

    /// The target folder for intermediate files, in place of cargo's.
    pub fn target_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.target_dir = Some(folder.into());
        self
    }

    /// Builds whatever is out of date. Progress and diagnostics go to standard error, but a build
    /// script's warnings go to cargo.
    pub fn build(self) -> Result<Vec<Artifact>> {
        match &self.source {
            Source::Folder(folder) => {
                let kernels = self.with_features(KernelCrate::at(folder)?);
                let archs = self.chosen_archs(|note| status("Note", note))?;
                let cargo_target = kernels.graph.target_directory.clone().into();
                let target_dir = self.target_dir.clone().unwrap_or(cargo_target);
                let out_dir = self.out_dir.clone().unwrap_or(target_dir.join("gpu"));
                let done = self.run(&kernels, &archs, &work_folder(&target_dir)?, &out_dir)?;
                done.warnings.iter().for_each(|warning| status("Warning", warning));
                Ok(done.artifacts)
            }
            Source::Dependency(name) => {
                let (script, build) = (BuildScript::running()?, files::digest(format!("{self:?}")));
                if script.is_for_docs_rs() {
                    return script.embed_nothing(name).map(|()| Vec::new());
                }
                let root = work_folder(self.target_dir.as_deref().unwrap_or(script.target_dir()))?;
                let find = || {
                    let found =
                        KernelCrate::dependency(name, &script.package_folder, &script.out_dir);
                    found.map(|kernels| self.with_features(kernels))
                };
                if let Some(rerun) = Rerun::asked(&build, &script.out_dir) {
                    let again = || self.run_again(find()?, &rerun, &root);
                    print!("\n{}", rerun.last_answer().map_or_else(again, Ok)?);
                    // The rest of the script has had its turn, with the first code objects.
                    process::exit(0);
                }
                let kernels = find()?;
                let archs = self.chosen_archs(|note| println!("cargo::warning={note}"))?;
                let out_dir = self.out_dir.as_deref().unwrap_or(&script.out_dir);
                let Done { artifacts, inputs, warnings } =
                    self.run(&kernels, &archs, &root, out_dir)?;
                warnings.iter().for_each(|warning| println!("cargo::warning={warning}"));
                script.declare_inputs(&inputs);
                script.embed(name, &build, &kernels, &artifacts)?;
                Ok(artifacts)
            }
        }
    }

    fn with_features(&self, mut kernels: KernelCrate) -> KernelCrate {
        kernels.features.extend(self.features.iter().cloned());
        kernels
    }

    /// Builds with the features that the host's compilation has, and gives the answer for it.
    fn run_again(&self, mut kernels: KernelCrate, rerun: &Rerun, root: &Path) -> Result<String> {
        let archs = self.chosen_archs(drop)?;
        let left_out = kernels.add_features_that_compile(&rerun.features, archs[0], root)?;
        let warning = |feature| {
            format!(
                "`{}` does not compile for the GPU with its feature `{feature}`, so only its host \
                 code has it; `cargo wavesmith build --features {feature}` shows why",
                kernels.package.name
            )
        };
        let Done { artifacts, inputs, mut warnings } =
            self.run(&kernels, &archs, root, &rerun.folder)?;
        warnings.extend(left_out.iter().map(warning));
        let objects: Vec<_> = artifacts.into_iter().map(|artifact| artifact.path).collect();
        rerun.answer(&objects, &inputs, &warnings, root)
    }

    fn chosen_archs(&self, tell: impl FnOnce(String)) -> Result<Vec<Arch>> {
        if !self.archs.is_empty() {
            return Ok(self.archs.clone());
        }
        let (archs, note) = archs::default()?;
        // One program may build many crates.
        static TOLD: Once = Once::new();
        if let Some(note) = note {
            TOLD.call_once(|| tell(note));
        }
        Ok(archs)
    }

    fn run(
        &self,
        kernels: &KernelCrate,
        archs: &[Arch],
        root: &Path,
        out_dir: &Path,
    ) -> Result<Done> {
        let out_dir = std::path::absolute(out_dir).at(out_dir)?;
        let (name, mut inputs) = (kernels.package.name.as_str(), Inputs::default());
        let is_lean = matches!(self.source, Source::Dependency(_)) && !self.is_verifiable;
        let settings = Settings::new(self.is_literal, &self.cures_off.join(","), is_lean)?;
        inputs.variables.extend(Settings::VARIABLES.map(String::from));
        let features = (&kernels.features, kernels.default_features);
        let identity = files::digest((&kernels.package.id, features, settings));

        // Each architecture is linked while the next one compiles.
        let objects = thread::scope(|scope| {
            let mut links = Vec::new();
            for &arch in archs {
                let entry =
                    self.is_shared.then(|| Entry::new(kernels, arch, settings)).transpose()?;
                if let Some((built, its_inputs)) = entry.as_ref().and_then(Entry::read) {
                    inputs.merge(its_inputs);
                    links.push((arch, scope.spawn(|| Ok(built))));
                    continue;
                }
                let lock = files::lock(root)?;
                let compiled = kernels.compile(arch, root)?;
                drop(lock);
                inputs.merge(compiled.inputs.clone());
                let folder = cached::folder(root, &format!("{name}-{identity}.{arch}"));
                // LLVM recurses deeply on long functions.
                let thread = thread::Builder::new().stack_size(256 << 20);
                let link = move || {
                    let built =
                        cached::code_object(name, &compiled.libraries, arch, settings, &folder)?;
                    // A cache that cannot be written only costs the next project some time.
                    _ = entry.map(|entry| entry.write(&built, &compiled.inputs));
                    Ok(built)
                };
                links.push((arch, thread.spawn_scoped(scope, link).at(root)?));
            }
            let (mut built, mut errors) = (Vec::new(), Vec::new());
            for (arch, link) in links {
                let fault =
                    |_| Err(Error::Fault { arch, problem: our_fault("the builder panicked") });
                match link.join().unwrap_or_else(fault) {
                    Ok(object) => built.push(object),
                    Err(error) => errors.push(error),
                }
            }
            Error::of_all(errors).map(|()| built)
        })?;
        let shown = objects.iter().filter(|_| !self.is_quiet);
        let warnings = warning::lines(shown.map(|it| (it.object.arch(), &it.warnings[..])));
        let write = |Built { object, warnings }| {
            let arch = object.arch();
            let path = out_dir.join(format!("{name}.{arch}.{}", arch.extension()));
            files::write(&path, object.bytes())?;
            Ok(Artifact { path, object, warnings: warning::lines([(arch, &warnings[..])]) })
        };
        let artifacts = objects.into_iter().map(write).collect::<Result<_>>()?;
        Ok(Done { artifacts, inputs, warnings })
    }
}

/// Where intermediate files go.
fn work_folder(target_dir: &Path) -> Result<PathBuf> {
    std::path::absolute(target_dir.join("wavesmith")).at(target_dir)
}
