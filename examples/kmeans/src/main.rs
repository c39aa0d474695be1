//! Clusters the rows of a `.npy` file by k-means, with `wavesmith-array` and no kernel of its own.
//!
//! ```sh
//! cargo run -p kmeans -- points.npy --clusters 3 --labels labels.npy
//! ```
//!
//! With `--ranks N`, each of N GPUs holds a share of the rows.

mod cluster;

use anyhow::{Context as _, Result, bail, ensure};
use clap::Parser;
use npyz::{NpyFile, Order};
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use wavesmith::{Communicator, Device};
use wavesmith_array::ndarray::{Array2, Axis, ShapeBuilder};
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
    /// How many GPUs share the rows
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    ranks: u16,
}

/// The points stay on the host, since no one GPU need have room for all.
fn load(path: &Path) -> Result<Array2<f32>> {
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
    let shape = (rows as usize, columns as usize).set_f(order == Order::Fortran);
    Ok(Array2::from_shape_vec(shape, values?)?)
}

fn run(options: &Options) -> Result<()> {
    if let Some(path) = &options.labels {
        ensure!(!path.exists(), "{} exists; name a new file for the labels", path.display());
    }
    let points = load(&options.points)
        .with_context(|| format!("cannot read {}", options.points.display()))?;
    let (count, shape) = (options.clusters.get(), points.shape());
    ensure!(
        count <= shape[0] && shape[1] > 0,
        "{count} clusters need at least as many points with coordinates; the shape is {shape:?}"
    );

    let ranks = usize::from(options.ranks);
    ensure!(ranks <= shape[0], "{ranks} ranks need at least as many points; lower --ranks");

    let devices = (0..ranks).map(Device::for_rank).collect::<Result<Vec<_>, _>>()?;
    let shares = Communicator::run(&devices, |ranks| {
        let [start, end] = [0, 1].map(|next| shape[0] * (ranks.rank() + next) / ranks.size());
        let rows = points.slice_axis(Axis(0), (start..end).into());
        let points = Array::from_ndarray(&Context::new(ranks.stream()), &rows)?;
        let mut rng = fastrand::Rng::with_seed(options.seed);
        cluster::cluster(ranks, &points, count, options.rounds, &mut rng)
    })?;
    if let Some(path) = &options.labels {
        npyz::to_file_1d(path, shares.iter().flat_map(|share| share.labels.iter().copied()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    let (clusters, mut out) = (&shares[0], io::stdout().lock());
    match clusters.settled_after {
        Some(round) => eprintln!("settled in round {round} on {ranks} × {}", devices[0]),
        None => eprintln!("points still move after {} rounds; raise --rounds", options.rounds),
    }
    for (size, centre) in clusters.sizes.iter().zip(clusters.centres.chunks(shape[1])) {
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
