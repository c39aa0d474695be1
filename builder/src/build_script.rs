//! What a build script tells cargo, and leaves for `wavesmith::include_kernels!`.

use crate::builder::Artifact;
use crate::compile::Inputs;
use crate::error::{At, Error, Result};
use crate::package::KernelCrate;
use crate::{archs, files, rerun};
use std::env;
use std::path::{Path, PathBuf};

pub(crate) struct BuildScript {
    pub(crate) package_folder: PathBuf,
    pub(crate) out_dir: PathBuf,
}

impl BuildScript {
    pub(crate) fn running() -> Result<Self> {
        let variable = |name| {
            files::path_variable(name).ok_or_else(|| {
                let advice = "`Builder::for_dependency` works in `build.rs`; elsewhere use `Builder::for_crate`";
                Error::Setup(advice.into())
            })
        };
        Ok(Self { package_folder: variable("CARGO_MANIFEST_DIR")?, out_dir: variable("OUT_DIR")? })
    }

    /// The target folder of the running build, where all its build scripts can share the work.
    pub(crate) fn target_dir(&self) -> &Path {
        let mut folders = self.out_dir.ancestors();
        folders.find(|folder| folder.join(".rustc_info.json").exists()).unwrap_or(&self.out_dir)
    }

    pub(crate) fn is_for_docs_rs(&self) -> bool {
        println!("cargo::rerun-if-env-changed=DOCS_RS");
        env::var_os("DOCS_RS").is_some()
    }

    fn write_expression(&self, name: &str, expression: &str) -> Result<()> {
        files::write(&self.out_dir.join(format!("{name}.kernels.rs")), expression.as_bytes())
    }

    /// Lets the host crate compile with no code objects.
    pub(crate) fn embed_nothing(&self, name: &str) -> Result<()> {
        self.write_expression(name, "&[]\n")
    }

    pub(crate) fn declare_inputs(&self, inputs: &Inputs) {
        for file in &inputs.files {
            println!("cargo::rerun-if-changed={}", file.display());
        }
        for variable in inputs.variables.iter().cloned().chain(archs::variables()) {
            println!("cargo::rerun-if-env-changed={variable}");
        }
    }

    /// Writes an expression of type `&[&[u8]]` that holds the code objects. If cargo may have turned on
    /// more features, it is a macro call that can ask for `build` again.
    pub(crate) fn embed(
        &self,
        name: &str,
        build: &str,
        kernels: &KernelCrate,
        artifacts: &[Artifact],
    ) -> Result<()> {
        let includes = artifacts
            .iter()
            .map(|a| format!("    ::core::include_bytes!({:?}).as_slice(),\n", a.path));
        let mut expression = format!("&[\n{}]\n", includes.collect::<String>());
        let active = Vec::from_iter(kernels.active_features());
        if active.len() < kernels.package.features.len() {
            let (dependency, script) =
                (&kernels.extern_name, env::current_exe().at(&self.out_dir)?);
            let variables = rerun::variables(build, kernels.graph.workspace_root.as_std_path());
            expression = format!(
                "__objects_with_features! {{ {dependency:?} {active:?} {script:?} {variables:?} {expression} }}\n"
            );
        }
        self.write_expression(name, &expression)
    }
}
