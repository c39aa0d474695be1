//! `new`: a project that runs at once.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use wavesmith_toolchain::Toolchain;

/// A template is not named as its file is, or `cargo package` would leave it out.
const FILES: [(&str, &str); 7] = [
    (".github/workflows/test.yml", include_str!("../templates/workflow.yml")),
    (".gitignore", "/target\n"),
    ("Cargo.toml", include_str!("../templates/host.toml")),
    ("build.rs", include_str!("../templates/build.rs.in")),
    ("src/main.rs", include_str!("../templates/main.rs.in")),
    ("kernels/Cargo.toml", include_str!("../templates/kernels.toml")),
    ("kernels/src/lib.rs", include_str!("../templates/kernels.rs.in")),
];

/// Each `@PLACEHOLDER@`, and the folder of that crate in the repository.
const CRATES: [(&str, &str); 3] = [("HOST", "host"), ("BUILDER", "builder"), ("DEVICE", "device")];

/// Names that cargo refuses for a program, or that would clash with a dependency.
const RESERVED: [&str; 12] = [
    "build",
    "deps",
    "examples",
    "incremental",
    "wavesmith",
    "wavesmith-builder",
    "wavesmith-codegen",
    "wavesmith-device",
    "wavesmith-device-macros",
    "wavesmith-object",
    "wavesmith-sim",
    "wavesmith-toolchain",
];

#[derive(clap::Args)]
#[allow(missing_docs)]
pub struct New {
    /// The folder to create; its name is the package's
    name: PathBuf,
    /// Depend on Wavesmith at this git URL
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// Depend on the Wavesmith checkout in this folder [default: the one this program was built from, else the registry]
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
}

fn is_checkout(folder: &Path) -> bool {
    CRATES.iter().all(|(_, name)| folder.join(name).join("Cargo.toml").is_file())
}

/// Makes one pass over the template, so that a value is never taken for a placeholder.
fn fill(mut template: &str, values: &[(&str, String)]) -> String {
    let mut filled = String::new();
    while let Some((before, after)) = template.split_once('@') {
        let value = values.iter().find_map(|(key, value)| {
            Some((value.as_str(), after.strip_prefix(key)?.strip_prefix('@')?))
        });
        let (text, rest) = value.unwrap_or(("@", after));
        filled.extend([before, text]);
        template = rest;
    }
    filled + template
}

impl New {
    pub(crate) fn run(self, out: &mut impl Write) -> Result<()> {
        let (name, folder) = (self.package_name()?, &self.name);
        ensure!(!folder.exists(), "{} exists already; choose another name", folder.display());
        let mut values = vec![
            ("NAME", name.to_owned()),
            ("RUST", Toolchain::RELEASE.to_owned()),
            ("KERNELS", format!("{}_kernels", name.replace('-', "_"))),
        ];
        for (placeholder, crate_folder) in CRATES {
            values.push((placeholder, self.source(crate_folder)?));
        }
        for (file, template) in FILES {
            let path = folder.join(file);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, fill(template, &values)))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let folder = folder.display();
        Ok(writeln!(
            out,
            "Created {folder}. In it, try `cargo run` and `cargo test`, then edit kernels/src/lib.rs."
        )?)
    }

    fn package_name(&self) -> Result<&str> {
        let name = self.name.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_valid = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'));
        ensure!(
            is_valid,
            "`{name}` cannot name a package; start with a letter, and use only a-z, 0-9, `-` and `_`"
        );
        ensure!(
            !RESERVED.contains(&name),
            "the name `{name}` is taken by cargo or Wavesmith; choose another"
        );
        Ok(name)
    }

    /// The keys of a dependency on one of our crates. JSON strings are TOML strings too.
    fn source(&self, crate_folder: &str) -> Result<String> {
        let version = format!("version = {}", json!(env!("CARGO_PKG_VERSION")));
        if let Some(url) = &self.git {
            return Ok(format!("{version}, git = {}", json!(url)));
        }
        let built_from =
            Path::new(env!("CARGO_MANIFEST_DIR")).parent().filter(|folder| is_checkout(folder));
        let Some(checkout) = self.path.as_deref().or(built_from) else { return Ok(version) };
        ensure!(
            is_checkout(checkout),
            "{} is not a checkout of Wavesmith; name its top folder",
            checkout.display()
        );
        let folder = fs::canonicalize(checkout.join(crate_folder))?;
        Ok(format!(
            "{version}, path = {}",
            json!(folder.to_str().context("cargo needs a path in UTF-8")?)
        ))
    }
}
