//! What the user is told, and what `cargo wavesmith exec` is told through its folder.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::{env, process, ptr};
use wavesmith_sim::{FindingKind, Report};

/// Writes what the program has printed through C's buffers, so that it comes before our text.
pub(crate) fn flush() {
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(ptr::null_mut()) };
}

pub(crate) fn warn(message: impl Display) {
    flush();
    let _ = writeln!(std::io::stderr(), "wavesmith: warning: {message}");
}

/// Ends the process, without the exit handlers, which would call HIP again.
pub(crate) fn fail(reason: impl Display) -> ! {
    flush();
    let _ = writeln!(std::io::stderr(), "wavesmith: error: {reason}");
    append("failed", b"1");
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(1) }
}

/// Ends one of Wavesmith's own tests, for something that is undefined on a GPU.
pub(crate) fn abort(reason: impl Display) -> ! {
    eprintln!("HIP stand-in: {reason}");
    process::abort()
}

/// Adds to a file of `exec`'s, if it has made one.
fn append(name: &str, bytes: &[u8]) {
    let Some(folder) = env::var_os("WAVESMITH_EXEC_FOLDER") else { return };
    let file = File::options().append(true).open(Path::new(&folder).join(name));
    let _ = file.and_then(|mut file| file.write_all(bytes));
}

/// The warnings that have been shown: one for each kernel, kind and instruction.
#[derive(Default)]
pub(crate) struct Shown(HashSet<(String, FindingKind, u64)>);

impl Shown {
    pub(crate) fn add(&mut self, report: &Report) {
        for warning in &report.warnings {
            if self.0.insert((warning.kernel.clone(), warning.kind, warning.origin.pc)) {
                warn(warning);
            }
        }
        append("profile", &serde_json::to_vec(report).unwrap_or_default());
    }
}
