//! Other libraries, each timed by a program of its own.
//!
//! A program takes the folder of the inputs, their side, the factors' side, the warm-ups, the
//! samples and the operations wanted. For each that it has, it prints a line of the library, the
//! operation, and each sample in milliseconds.

use super::clock::{SAMPLES, Times, WARM_UPS};
use super::{Inputs, Measurement, Operation, Result};
use clap::ValueEnum;
use std::process::{Command, Stdio};
use std::{fs, path::Path, str::Split};

/// Runs a program to its end, and gives what it printed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().map_err(|cause| {
        format!("cannot run `{program}`: {cause}; install it, or leave its peer out of `--peers`")
    })?;
    if !output.status.success() {
        return Err(format!("`{program}` ended with {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Compiles the program for CUB and cuBLAS.
pub(super) fn cub(folder: &Path) -> Result<Command> {
    let (source, program) = (folder.join("cuda.cu"), folder.join("cuda"));
    fs::write(&source, include_str!("../../peers/cuda.cu"))?;
    let flags = ["-O2", "-arch=native", "-lcublas", "-o"];
    output(Command::new("nvcc").arg(source).args(flags).arg(&program))?;
    Ok(Command::new(program))
}

/// Runs a script that imports `pytorch_clock`, which is put in `folder`.
pub(crate) fn pytorch(folder: &Path, script: &str) -> Result<Command> {
    fs::write(folder.join("pytorch_clock.py"), include_str!("../../peers/pytorch_clock.py"))?;
    let mut python = Command::new("python3");
    python.current_dir(folder).args(["-c", script]);
    Ok(python)
}

/// Runs such a script on named cases, and reads the line that it prints for each.
pub(crate) fn pytorch_cases<T>(
    script: &str,
    cases: &[impl ToString],
    parse: impl Fn(Split<'_, char>) -> Option<T>,
) -> Result<Vec<T>> {
    let folder = tempfile::tempdir()?;
    let mut python = pytorch(folder.path(), script)?;
    python.args([WARM_UPS, SAMPLES].map(|count| count.to_string()));
    let printed = output(python.args(cases.iter().map(ToString::to_string)))?;
    let parse = |line: &str| {
        parse(line.split(' ')).ok_or_else(|| format!("PyTorch printed `{line}`").into())
    };
    printed.lines().map(parse).collect()
}

/// Runs a program on the inputs, which are already in `folder`.
pub(super) fn time(
    mut program: Command,
    folder: &Path,
    inputs: &Inputs,
    operations: &[Operation],
) -> Result<Vec<Measurement>> {
    let numbers = [inputs.side, inputs.factor_side(), WARM_UPS, SAMPLES];
    program.arg(folder).args(numbers.map(|number| number.to_string()));
    let printed = output(program.args(operations.iter().map(|operation| operation.name())))?;
    let parse = |line| parse(line).ok_or_else(|| format!("a peer printed `{line}`").into());
    printed.lines().map(parse).collect()
}

fn parse(line: &str) -> Option<Measurement> {
    let mut words = line.split(' ');
    let (by, operation) = (words.next()?.into(), Operation::from_str(words.next()?, false).ok()?);
    Some(Measurement { by, operation, times: times(words)? })
}

/// Reads samples in milliseconds.
pub(crate) fn times<'a>(words: impl Iterator<Item = &'a str>) -> Option<Times> {
    let seconds = words.map(|word| Some(word.parse::<f64>().ok()? / 1e3));
    Times::from_seconds(seconds.collect::<Option<_>>()?)
}
