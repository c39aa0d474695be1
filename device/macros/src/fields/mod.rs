//! The fields of a parameter's type, which stable Rust lets no code ask for.
//!
//! Debug information has them. So the first kernel that needs them runs the compiler again, with
//! the same flags, for the crate's IR. In that run each `#[kernel]` declares a static that points
//! at each such type. Host and device builds both do this, and the launch compares their answers.

mod debug_info;
mod flatten;
mod plain;

pub(crate) use plain::is_plain;

use crate::compiler::{self, ARGUMENTS, Argument};
use debug_info::DebugInfo;
use std::collections::BTreeMap;
use std::env;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

/// Set for the second run.
const PROBING: &str = "WAVESMITH_PROBING";
const PROBE: &str = "__WAVESMITH_PROBE";

/// Whether this is the second run.
pub(crate) fn is_probing() -> bool {
    env::var_os(PROBING).is_some()
}

/// What both runs call the static for a kernel's parameter. Each call gives a new name, as
/// kernels in different modules can have one symbol on the host.
pub(crate) fn probe_name(symbol: &str, parameter: usize) -> String {
    static SEEN: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
    let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
    let count = seen.entry(format!("{parameter}_{symbol}")).or_default();
    *count += 1;
    format!("{PROBE}_{count}_{parameter}_{symbol}")
}

/// The fields of the type that a probe points at, or nothing if they cannot be had.
pub(crate) fn of(probe: &str) -> &'static str {
    static FIELDS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
        let ir = probed_ir().unwrap_or_default();
        let info = DebugInfo::parse(&ir);
        let probes = info.statics().filter(|(name, _)| name.starts_with(PROBE));
        probes.filter_map(|(name, ty)| Some((name.to_owned(), flatten::probe(ty)?))).collect()
    });
    FIELDS.get(probe).map_or("", String::as_str)
}

fn probed_ir() -> Option<String> {
    // The array library's many kernels take only its own types, and are never stored apart from it.
    let is_library = env::var("CARGO_PKG_NAME").is_ok_and(|it| it.starts_with("wavesmith-array-"));
    if is_probing() || is_library || compiler::generates_code() != Some(true) {
        return None;
    }
    let mut rustc = Command::new(env::current_exe().ok()?);
    for Argument { flag, value } in ARGUMENTS.iter() {
        let option = value.to_str().and_then(|value| value.split('=').next());
        let is_replaced = matches!(
            (*flag, option),
            (Some("--emit" | "--cap-lints"), _)
                | (Some("-C" | "--codegen"), Some("incremental" | "lto"))
        );
        if !is_replaced {
            rustc.args(flag).arg(value);
        }
    }
    rustc.args(["--emit=llvm-ir=-", "--cap-lints=allow", "-Cdebuginfo=2"]);
    rustc.args(["-Ccodegen-units=1", "-Cno-prepopulate-passes"]);
    rustc.env(PROBING, "1").env_remove("CARGO_MAKEFLAGS").stdin(Stdio::null());
    let output = match rustc.output() {
        Ok(output) if output.status.success() => output.stdout,
        // An error with a place in the source is one that the first run is about to report.
        Ok(output) if String::from_utf8_lossy(&output.stderr).contains("\"file_name\"") => {
            return None;
        }
        failure => {
            let cause = failure.map_or_else(|it| it.to_string(), |it| it.status.to_string());
            eprintln!(
                "warning: rustc could not be run again to list the fields of kernels' parameters \
                 ({cause}), so launches will compare those types by name and size alone"
            );
            return None;
        }
    };
    Some(String::from_utf8_lossy(&output).into_owned())
}
