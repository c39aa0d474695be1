//! Showing an estimate: in the terminal, and as a page.

mod page;
mod roofline;

use crate::sources::Sources;
use anyhow::Result;
use std::io::Write;
use std::path::Path;
use wavesmith::CodeObject;
use wavesmith::sim::{Cost, Estimate, LineCost, Report, Resource};

/// How many lines get a remedy, and the share of the time below which none does.
const COSTLIEST: usize = 5;
const NOTABLE_SHARE: f64 = 0.02;

pub(crate) fn is_page(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"))
}

pub(crate) struct Profile<'a> {
    report: &'a Report,
    estimate: &'a Estimate,
    object: &'a CodeObject,
    /// Costliest first.
    lines: Vec<LineCost>,
}

impl<'a> Profile<'a> {
    pub(crate) fn of(report: &'a Report, object: &'a CodeObject) -> Option<Self> {
        let estimate = report.estimate.as_ref()?;
        Some(Self { report, estimate, object, lines: estimate.lines(object) })
    }

    /// Of the time without the launch.
    fn share(&self, cost: &Cost) -> f64 {
        let running = self.estimate.seconds - self.estimate.seconds_of(Resource::Launch);
        cost.seconds() / running.max(f64::MIN_POSITIVE)
    }

    fn costliest(&self) -> impl Iterator<Item = &LineCost> {
        self.lines.iter().take(COSTLIEST).filter(|line| self.share(&line.cost) >= NOTABLE_SHARE)
    }

    fn sample_notice(&self) -> Option<String> {
        let sample = self.estimate.sample?;
        Some(format!(
            "a sample of {} of the {} workgroups ran, so the kernel's output is not valid and is not written",
            sample.workgroups, sample.of
        ))
    }

    pub(crate) fn print(&self, sources: &mut Sources, out: &mut impl Write) -> Result<()> {
        self.sample_notice().iter().try_for_each(|notice| writeln!(out, "{notice}"))?;
        writeln!(out, "{}\n  {}", self.estimate, self.estimate.limit.remedy())?;
        for line in self.costliest() {
            // A file's name and text come from outside, and must not steer the terminal.
            let text = format!("{}  {}", place(line), sources.line(&line.file, line.line).trim());
            writeln!(
                out,
                "{:4.0}%  {}",
                100.0 * self.share(&line.cost),
                text.replace(char::is_control, " ").trim_end()
            )?;
            writeln!(out, "       {}: {}", causes(&line.cost), line.cost.remedy())?;
        }
        Ok(())
    }
}

fn place(line: &LineCost) -> String {
    match line.line {
        0 => "code with no line".into(),
        number => format!("{}:{number}", line.file),
    }
}

/// The resource, and what is wasted.
fn causes(cost: &Cost) -> String {
    let wastes = [
        (cost.bank_conflicts, cost.lds_passes, "of LDS passes are bank conflicts"),
        (cost.wasted_lines, cost.lines, "of cache lines are wasted"),
    ];
    let wastes = wastes.into_iter().filter(|it| it.0 != 0);
    wastes.fold(cost.resource().to_string(), |text, (part, whole, what)| {
        format!("{text}, {:.0}% {what}", 100.0 * part as f64 / whole as f64)
    })
}
