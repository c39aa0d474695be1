//! Clusters the rows of a `.npy` file by k-means, with `wavesmith-array` and no kernel of its own.
//!
//! ```sh
//! cargo run -p kmeans -- points.npy --clusters 3 --labels labels.npy
//! ```

mod cluster;

use anyhow::{Context as _, Result, bail, ensure};
use clap::Parser;
use npyz::{NpyFile, Order};
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use wavesmith_array::{Array, Context};

/// Clusters points by k-means, and prints the size and centre of each cluster.
#[derive(Parser)]
struct Options {
    /// A .npy file of float32 or float64, with a point in each row
    points: PathBuf,
    /// How many clusters to find
    #[arg(short = 'k', long)]
    clusters: NonZero<usize>,
    /// The most rounds
    #[arg(long, default_value_t = 300)]
    rounds: u32,
    /// Seeds the choice of the first centres
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A new .npy file for the cluster of each point
    #[arg(long)]
    labels: Option<PathBuf>,
}

fn load(gpu: &Context, path: &Path) -> Result<Array<f32>> {
    let file = NpyFile::new(BufReader::new(File::open(path)?))?;
    let (&[rows, columns], order) = (file.shape(), file.order()) else {
        bail!("it has shape {:?}, not two axes: points and their coordinates", file.shape());
    };
    let values: io::Result<Vec<f32>> = match file.try_data::<f32>() {
        Ok(singles) => singles.collect(),
        Err(file) => {
            let doubles = file.data::<f64>().context("it holds neither float32 nor float64")?;
            doubles.map(|value| Ok(value? as f32)).collect()
        }
    };
    let (rows, columns, values) = (rows as usize, columns as usize, values?);
    Ok(match order {
        Order::C => Array::from_slice(gpu, [rows, columns], &values)?,
        Order::Fortran => Array::from_slice(gpu, [columns, rows], &values)?.t().to_owned()?,
    })
}

fn run(options: &Options) -> Result<()> {
    if let Some(path) = &options.labels {
        ensure!(!path.exists(), "{} exists; name a new file for the labels", path.display());
    }
    let gpu = Context::open()?;
    let points = load(&gpu, &options.points)
        .with_context(|| format!("cannot read {}", options.points.display()))?;
    let (count, shape) = (options.clusters.get(), points.shape());
    ensure!(
        count <= shape[0] && shape[1] > 0,
        "{count} clusters need at least as many points with coordinates; the shape is {shape:?}"
    );

    let mut rng = fastrand::Rng::with_seed(options.seed);
    let clusters = cluster::cluster(&points, count, options.rounds, &mut rng)?;
    if let Some(path) = &options.labels {
        npyz::to_file_1d(path, clusters.labels.to_vec()?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    match clusters.settled_after {
        Some(round) => eprintln!("settled in round {round} on {}", gpu.device()),
        None => eprintln!("points still move after {} rounds; raise --rounds", options.rounds),
    }
    let (centres, mut out) = (clusters.centres.to_vec()?, io::stdout().lock());
    for (size, centre) in clusters.sizes.to_vec()?.iter().zip(centres.chunks(shape[1])) {
        writeln!(out, "{size} points around {centre:?}")?;
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
