//! Running helper programs.

use crate::error::{Error, Result};
use std::path::Path;
use std::process::{Command, Output};

pub(crate) fn failure(command: &Command, output: impl ToString) -> Error {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    Error::Program { program: program.display().to_string(), output: output.to_string() }
}

/// Runs a program to its end. Its error output becomes the error if it fails.
pub(crate) fn run(command: &mut Command) -> Result<Output> {
    let output = command.output().map_err(|cause| failure(command, cause))?;
    if !output.status.success() {
        return Err(failure(command, String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(output)
}
