//! `build`: kernel crates to code objects.

use anyhow::{Result, ensure};
use std::io::Write;
use std::path::PathBuf;
use wavesmith_builder::{Arch, Builder, Error, kernel_crates};

#[derive(clap::Args)]
#[allow(missing_docs)]
pub struct Build {
    /// The kernel crate's folder [default: the workspace's kernel crates]
    path: Option<PathBuf>,
    /// Architectures, separated by commas, or `all` [default: WAVESMITH_ARCH, else this machine's GPUs, else gfx942]
    #[arg(long, value_name = "A,B|all")]
    arch: Vec<String>,
    /// Where to write <crate>.<arch>.hsaco [default: target/gpu]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Features of the kernel crate, separated by commas
    #[arg(long, value_delimiter = ',', requires = "path")]
    features: Vec<String>,
    /// Compile each operation on its own: slower code, clear of faults in LLVM's folds
    #[arg(long)]
    literal: bool,
}

impl Build {
    pub(crate) fn run(self, out: &mut impl Write) -> Result<()> {
        let archs =
            if self.arch.is_empty() { vec![] } else { Arch::parse_list(&self.arch.join(","))? };
        let crates = match &self.path {
            Some(path) => vec![path.clone()],
            None => kernel_crates(&std::env::current_dir()?)?,
        };
        let mut any_built = false;
        for folder in crates {
            let mut builder =
                Builder::for_crate(folder).archs(archs.clone()).features(&self.features);
            if let Some(folder) = &self.out {
                builder = builder.out_dir(folder);
            }
            if self.literal {
                builder = builder.literal();
            }
            let artifacts = match builder.build() {
                // A library of device functions.
                Err(Error::NoKernels(_)) if self.path.is_none() => continue,
                built => built?,
            };
            for artifact in artifacts {
                writeln!(out, "{}", artifact.path.display())?;
            }
            any_built = true;
        }
        ensure!(any_built, "no crate of this workspace has a `#[kernel]`; name the crate's folder");
        Ok(())
    }
}
