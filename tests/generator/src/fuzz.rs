//! The command.

use crate::check::batch::{self, Failure};
use crate::check::bench::{self, Bench};
use crate::grammar::Kind;
use crate::plan::{self, Job};
use crate::{report, saved, shrink};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;
use wavesmith::Arch;

/// Compares random Rust kernels on the simulator with the same Rust on the host
#[derive(Debug, clap::Parser)]
#[command(
    bin_name = "cargo xtask fuzz",
    after_help = "Exit status: 0 if all agree, 1 for a difference, 2 if the run itself fails."
)]
pub struct Fuzz {
    /// Decides every case [default: a fresh one]
    #[arg(long)]
    seed: Option<u64>,
    /// How many expressions, over all architectures
    #[arg(long, value_name = "N", default_value_t = 0)]
    expressions: usize,
    /// How many functions with control flow, over all architectures
    #[arg(long, value_name = "N", default_value_t = 0)]
    functions: usize,
    /// How many functions with slices, iterators and ranges
    #[arg(long, value_name = "N", default_value_t = 0)]
    loops: usize,
    /// How many with function pointers, trait objects and recursion
    #[arg(long, value_name = "N", default_value_t = 0)]
    calls: usize,
    /// How many that sort, search strings or format
    #[arg(long, value_name = "N", default_value_t = 0)]
    library: usize,
    /// Run the kernels that reports name, on each architecture
    #[arg(long, value_name = "SEEDS", value_delimiter = ',')]
    kernel: Vec<u64>,
    /// Names separated by commas, or `all`
    #[arg(long, value_name = "LIST", default_value = "all")]
    arch: String,
    /// How many batches to work on at once
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: std::num::NonZeroUsize,
    /// How many failures to shrink; the rest are printed as found
    #[arg(long, value_name = "N", default_value_t = 12)]
    shrink: usize,
    /// The most builds that shrinking may take for each architecture
    #[arg(long, value_name = "N", default_value_t = 15)]
    shrink_builds: usize,
    /// Run nothing, but write the code objects and the host's results to a folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Run what `--save` wrote, on `WAVESMITH_DEVICE`; it needs this program alone
    #[arg(long, value_name = "DIR", conflicts_with_all = ["save", "seed", "expressions", "functions", "loops", "calls", "library", "kernel", "arch"])]
    replay: Option<PathBuf>,
    #[arg(long, hide = true)]
    build: Option<PathBuf>,
}

impl Fuzz {
    /// Gives the number of differences. It starts its own program again for each build.
    pub fn run(&self) -> Result<usize> {
        let archs = Arch::parse_list(&self.arch)?;
        if let Some(folder) = &self.build {
            return bench::build(folder, archs[0]).map(|()| 0);
        }
        if let Some(folder) = &self.replay {
            return replay(folder);
        }
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..1_000_000_000));
        let counts = [self.expressions, self.functions, self.loops, self.calls, self.library];
        let mut jobs = plan::jobs(seed, counts, &archs);
        for (&arch, kind) in archs.iter().flat_map(|arch| Kind::ALL.map(|kind| (arch, kind))) {
            let seeds =
                Vec::from_iter(self.kernel.iter().copied().filter(|&it| Kind::of(it) == kind));
            jobs.extend((!seeds.is_empty()).then_some(Job { arch, kind, seeds }));
        }
        ensure!(!jobs.is_empty(), "nothing to run; give a count, such as `--expressions N`");
        match &self.save {
            Some(folder) => saved::prepare(folder)?,
            None => ensure!(
                !archs.iter().any(|it| it.is_nvidia()),
                "the simulator runs no NVIDIA code; use `--save`"
            ),
        }
        eprintln!("seed {seed}");
        let (start, library) = (Instant::now(), bench::host_library()?);
        let failures = self.in_parallel(&library, jobs.iter().enumerate(), |bench, (n, job)| {
            if let Some(folder) = &self.save {
                eprintln!("[{}/{}] saving for {}", n + 1, jobs.len(), job.arch);
                return saved::save(bench, job, folder, n);
            }
            let (failures, [host, device, run]) = batch::failures(bench, &job.kernels(), job.arch)?;
            eprintln!(
                "[{}/{}] {} {} on {}: {} differ (host {host:.1?}, device {device:.1?}, running {run:.1?})",
                n + 1, jobs.len(), job.cases(), job.kind.plural(), job.arch, failures.len()
            );
            Ok(failures)
        })?;
        if let Some(folder) = &self.save {
            failures.iter().for_each(|failure| print!("{}", report::brief(failure)));
            println!(
                "seed {seed}: saved in {}, but for {} kernels that do not build",
                folder.display(),
                failures.len()
            );
            return Ok(failures.len());
        }
        let (chosen, rest) = failures.split_at(self.shrink.min(failures.len()));
        rest.iter().for_each(|failure| print!("{}", report::brief(failure)));
        let groups = archs
            .iter()
            .map(|&arch| Vec::from_iter(chosen.iter().filter(|it| it.arch == arch).cloned()));
        self.in_parallel(&library, groups.filter(|it| !it.is_empty()), |bench, mut group| {
            eprintln!("shrinking {} on {}", group.len(), group[0].arch);
            shrink::shrink(bench, &mut group, self.shrink_builds)?;
            group.iter().for_each(|failure| print!("{}", report::shrunk(failure)));
            Ok(group)
        })?;
        report::summary(&archs, &jobs, &failures);
        println!("seed {seed}: {} differences in {:.0?}", failures.len(), start.elapsed());
        Ok(failures.len())
    }

    fn in_parallel<T>(
        &self,
        library: &[String],
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(&Bench, T) -> Result<Vec<Failure>> + Sync,
    ) -> Result<Vec<Failure>> {
        let (tasks, results) = (Mutex::new(tasks.enumerate()), Mutex::new(Vec::new()));
        let next = || tasks.lock().unwrap().next();
        let benches: Result<Vec<_>> = (0..self.jobs.get()).map(|_| Bench::new(library)).collect();
        let worker = |bench: Bench| {
            while let Some((n, task)) = next() {
                let result = work(&bench, task);
                if result.is_err() {
                    while next().is_some() {}
                }
                results.lock().unwrap().push((n, result));
            }
        };
        let benches = benches?.into_iter();
        std::thread::scope(|scope| benches.for_each(|bench| drop(scope.spawn(|| worker(bench)))));
        let mut results = results.into_inner().unwrap();
        results.sort_by_key(|&(n, _)| n);
        Ok(results.into_iter().map(|(_, result)| result).collect::<Result<Vec<_>>>()?.concat())
    }
}

fn replay(folder: &Path) -> Result<usize> {
    let (mut archs, mut jobs, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for path in saved::batches(folder)? {
        let (job, found) =
            saved::replay(&path).with_context(|| format!("cannot replay {}", path.display()))?;
        found.iter().for_each(|failure| print!("{}", report::brief(failure)));
        archs.extend((!archs.contains(&job.arch)).then_some(job.arch));
        jobs.push(job);
        failures.extend(found);
    }
    ensure!(!jobs.is_empty(), "{} has no batches; write some with `--save`", folder.display());
    report::summary(&archs, &jobs, &failures);
    Ok(failures.len())
}
