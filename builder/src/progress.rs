//! Status lines, in cargo's layout.

use std::fmt::Display;
use std::io::Write;

pub(crate) fn status(verb: &str, subject: impl Display) {
    // A closed standard error is no reason to stop a build.
    let _ = writeln!(std::io::stderr(), "{verb:>12} {subject}");
}
