//! `cargo xtask bench estimates`.

mod launch;
mod statistics;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use launch::{Launcher, Row};
use statistics::{first_choice_loss, median, rank_correlation};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::{fs, process::ExitCode};
use wavesmith_sim::Estimate;

/// Compares estimates with times measured on real GPUs, beside a count of instructions and a roofline
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench estimates")]
struct Arguments {
    /// A line of JSON for each measured launch, as docs/estimates.md describes
    table: PathBuf,
    /// Also write each line's estimate, as lines of JSON
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,
}

const METHODS: [&str; 3] = ["model", "roofline", "instructions"];

struct Point {
    problem: String,
    measured: f64,
    /// By each of [`METHODS`]. The last is no time.
    predicted: [f64; 3],
    is_in_range: bool,
}

impl Point {
    fn new(row: &Row, estimate: &Estimate) -> Self {
        let instructions: u64 = estimate.instructions.iter().map(|it| it.cost.instructions).sum();
        Self {
            problem: row.problem.clone(),
            measured: row.seconds,
            predicted: [estimate.seconds, estimate.roofline.seconds(), instructions as f64],
            is_in_range: (estimate.range[0]..=estimate.range[1]).contains(&row.seconds),
        }
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.table;
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let rows =
        serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<Row>, _>>();
    let rows = rows.with_context(|| format!("{} is not a table of launches", path.display()))?;
    ensure!(!rows.is_empty(), "{} has no launches", path.display());
    let mut each = arguments.each.as_ref().map(fs::File::create).transpose()?;
    let (mut launcher, mut sets) =
        (Launcher::new(path.parent().unwrap_or(path)), BTreeMap::<_, Vec<_>>::new());
    for (number, row) in (1..).zip(&rows) {
        let estimate =
            launcher.estimate(row).with_context(|| format!("in launch {number} of the table"))?;
        if let Some(file) = &mut each {
            writeln!(
                file,
                "{}",
                serde_json::json!({ "measured": row.seconds, "estimate": estimate })
            )?;
        }
        sets.entry((&row.set, estimate.gpu.name())).or_default().push(Point::new(row, &estimate));
    }
    println!(
        "Errors are medians. Ranks and first choices are within one problem, and medians over problems."
    );
    for ((set, gpu), points) in sets {
        let inside = points.iter().filter(|it| it.is_in_range).count();
        println!(
            "\n{set} on the {gpu}: {} launches, {inside} within the estimate's range",
            points.len()
        );
        println!("  method        error  rank correlation  loss of the first choice");
        METHODS
            .iter()
            .enumerate()
            .for_each(|(method, name)| println!("  {name:12} {}", scores(&points, method)));
    }
    Ok(())
}

fn scores(points: &[Point], method: usize) -> String {
    let mut problems = BTreeMap::<_, Vec<_>>::new();
    for point in points {
        problems.entry(&point.problem).or_default().push([point.predicted[method], point.measured]);
    }
    let over_problems = |score: fn(&[[f64; 2]]) -> f64| {
        median(problems.values().filter(|pairs| pairs.len() > 2).map(|pairs| score(pairs)))
    };
    let errors = points.iter().map(|it| (it.predicted[method] / it.measured - 1.0).abs());
    let percent = |share: Option<f64>| share.map_or("-".into(), |it| format!("{:.0}%", 100.0 * it));
    format!(
        "{:>6}  {:>16}  {:>24}",
        percent(median(errors).filter(|_| METHODS[method] != "instructions")),
        over_problems(rank_correlation).map_or("-".into(), |it| format!("{it:.2}")),
        percent(over_problems(first_choice_loss)),
    )
}

fn main() -> ExitCode {
    let Err(error) = run(&Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(2)
}
