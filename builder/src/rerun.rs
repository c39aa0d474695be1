//! The build script's second job: building with the features that the host's compilation has.
//!
//! Cargo does not tell a build script those. `include_kernels!` finds them out, runs the script
//! again, and reads its answer; that half is `features.rs` of `wavesmith-device-macros`.

use crate::compile::Inputs;
use crate::error::Result;
use crate::files;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Which of the script's builds is wanted.
const BUILD: &str = "WAVESMITH_RERUN";
const FEATURES: &str = "WAVESMITH_HOST_FEATURES";
/// The manifest of the workspace that the first run found itself in.
pub(crate) const WORKSPACE: &str = "WAVESMITH_HOST_WORKSPACE";

/// How the names start of the variables that cargo sets for a build script but not for rustc.
const PREFIXES: [&str; 3] = ["CARGO_CFG_", "CARGO_FEATURE_", "DEP_"];
const NAMES: [&str; 11] = [
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_MANIFEST_LINKS",
    "DEBUG",
    "HOST",
    "NUM_JOBS",
    "OPT_LEVEL",
    "OUT_DIR",
    "PROFILE",
    "RUSTC",
    "RUSTDOC",
    "TARGET",
];

/// The variables that it takes to run this script again for `build`: names and values in turn.
pub(crate) fn variables(build: &str, workspace: &Path) -> Vec<String> {
    let is_cargos =
        |name: &str| NAMES.contains(&name) || PREFIXES.iter().any(|it| name.starts_with(it));
    let all = env::vars_os()
        .filter_map(|(name, value)| Some([name.into_string().ok()?, value.into_string().ok()?]));
    let mut variables: Vec<_> = all.filter(|[name, _]| is_cargos(name)).collect();
    variables.sort();
    variables.push([BUILD.into(), build.into()]);
    variables.push([WORKSPACE.into(), workspace.join("Cargo.toml").display().to_string()]);
    variables.concat()
}

pub(crate) struct Rerun {
    /// All that the host's build of the kernel crate has.
    pub(crate) features: Vec<String>,
    /// Where the code objects and the answer are kept.
    pub(crate) folder: PathBuf,
}

impl Rerun {
    /// The request, if this is a second run for `build`. A first run forgets the earlier answers.
    pub(crate) fn asked(build: &str, out_dir: &Path) -> Option<Self> {
        let answers = out_dir.join(format!("features-{build}"));
        let Ok(wanted) = env::var(BUILD) else {
            fs::remove_dir_all(answers).ok();
            return None;
        };
        let features = env::var(FEATURES).ok().filter(|_| wanted == build)?;
        let folder = answers.join(files::digest(&features));
        Some(Self { features: features.split(',').map(str::to_owned).collect(), folder })
    }

    /// The last answer, if nothing that it was made from has changed. Every compilation of the
    /// host crate asks, so an edit to host code should not wait for cargo.
    pub(crate) fn last_answer(&self) -> Option<String> {
        let kept = fs::read_to_string(self.folder.join("answer")).ok()?;
        let (then, answer) = kept.split_once('\n')?;
        (then == stamp(answer)).then(|| answer.to_owned())
    }

    /// Keeps and gives the lines that `include_kernels!` reads.
    pub(crate) fn answer(
        &self,
        objects: &[PathBuf],
        inputs: &Inputs,
        warnings: &[String],
        root: &Path,
    ) -> Result<String> {
        // What the device build generates follows from the other files.
        let sources = inputs.files.iter().filter(|file| file.is_file() && !file.starts_with(root));
        let mut lines = Vec::new();
        lines.extend(objects.iter().map(|file| format!("wavesmith::object={}\n", file.display())));
        lines.extend(sources.map(|file| format!("wavesmith::file={}\n", file.display())));
        lines.extend(inputs.variables.iter().map(|name| format!("wavesmith::variable={name}\n")));
        lines.extend(warnings.iter().map(|warning| format!("wavesmith::warning={warning}\n")));
        let (answer, path) = (lines.concat(), self.folder.join("answer"));
        files::write(&path, format!("{}\n{answer}", stamp(&answer)).as_bytes())?;
        Ok(answer)
    }
}

/// The state of the files and variables that an answer names.
fn stamp(answer: &str) -> String {
    let all = |key: &'static str| answer.lines().filter_map(move |line| line.strip_prefix(key));
    let times =
        all("wavesmith::file=").map(|file| fs::metadata(file).and_then(|it| it.modified()).ok());
    files::digest((
        Vec::from_iter(times),
        Vec::from_iter(all("wavesmith::variable=").map(env::var_os)),
    ))
}
