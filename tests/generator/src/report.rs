//! What a run prints.

use crate::check::batch::Failure;
use crate::grammar::Kind;
use crate::plan::Job;
use crate::program::source;
use wavesmith::Arch;

/// A failure, with the crate that shows it.
pub(crate) fn shrunk(failure: &Failure) -> String {
    let source = source::device(std::slice::from_ref(&failure.kernel));
    format!("{}\n{source}{}\n", heading(failure), details(failure))
}

/// A failure, with only its case.
pub(crate) fn brief(failure: &Failure) -> String {
    let kernel = &failure.kernel;
    let alone = failure.difference.case.map(|c| kernel.with(vec![kernel.cases[c].clone()]));
    let source = source::kernel(0, alone.as_ref().unwrap_or(kernel));
    let functions = source.split("#[repr").next().unwrap_or_default();
    format!("{}, not shrunk\n{functions}{}\n", heading(failure), details(failure))
}

fn heading(Failure { arch, kernel, difference }: &Failure) -> String {
    format!("// ==== {:?} with `--arch {arch} --kernel {}`", difference.symptom, kernel.seed)
}

fn details(failure: &Failure) -> String {
    failure.difference.details.lines().take(30).map(|line| format!("// {line}\n")).collect()
}

pub(crate) fn summary(archs: &[Arch], jobs: &[Job], failures: &[Failure]) {
    let headings = String::from_iter(Kind::ALL.map(|kind| format!("{:>12}", kind.plural())));
    println!("{:<10}{headings}{:>12}", "", "differences");
    for &arch in archs {
        let counts = String::from_iter(Kind::ALL.map(|kind| {
            let jobs = jobs.iter().filter(|job| job.arch == arch && job.kind == kind);
            format!("{:>12}", jobs.map(Job::cases).sum::<usize>())
        }));
        let differences = failures.iter().filter(|failure| failure.arch == arch).count();
        println!("{:<10}{counts}{differences:>12}", arch.name());
    }
}
