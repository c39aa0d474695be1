//! Heat spreading through a block with cold walls, whose planes are split among ranks.
//!
//! ```sh
//! cargo run -p heat -- --ranks 4                    # threads: GPUs of this machine, or simulated
//! cargo build -p heat --features mpi --release      # processes, on any number of machines
//! mpirun -n 4 target/release/heat-mpi
//! ```
//!
//! Both programs only start the ranks, which then do [`run`].

mod picture;
mod slab;

pub use slab::{Block, Slab};

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Instant;
use wavesmith::{Communicator, Reducible, Reduction};

const LONGEST_SIDE: i64 = 1 << 15;

/// What to compute, and where the picture goes.
#[derive(clap::Args)]
pub struct Options {
    /// The cells along x and y
    #[arg(long, default_value_t = 32, value_parser = value_parser!(u32).range(1..=LONGEST_SIDE))]
    side: u32,
    /// The cells along z, which is split among the ranks
    #[arg(long, default_value_t = 48, value_parser = value_parser!(u32).range(1..=LONGEST_SIDE))]
    planes: u32,
    /// The steps in time
    #[arg(long, default_value_t = 40)]
    steps: u32,
    /// The PNG to write, of the slice through the middle of y
    #[arg(long, default_value = "heat.png")]
    picture: PathBuf,
    /// Exchange the halos on the kernels' own stream, to see what overlapping gains
    #[arg(long)]
    no_overlap: bool,
}

/// Three hot balls in a cold block, stretched with it, at a place whose coordinates go from 0 to 1.
fn at_first([z, y, x]: [f32; 3]) -> f32 {
    let balls = [(0.25, 0.3, 0.16, 1.0), (0.5, 0.68, 0.2, 0.7), (0.8, 0.35, 0.12, 0.9)];
    let holds = |&(middle_z, middle_x, radius, _): &(f32, f32, f32, f32)| {
        [z - middle_z, y - 0.5, x - middle_x].iter().map(|it| it * it).sum::<f32>()
            < radius * radius
    };
    balls.into_iter().find(holds).map_or(0.0, |ball| ball.3)
}

/// The sum of every rank's values on rank 0, and nothing on the others.
fn sum_on_first<T: Reducible>(ranks: &Communicator, ours: &[T]) -> Result<Vec<T>> {
    let stream = ranks.stream();
    let mut sum = stream.zeros(if ranks.rank() == 0 { ours.len() } else { 0 })?;
    ranks.reduce(&stream.upload(ours)?, &mut sum, Reduction::Sum, 0)?;
    Ok(sum.download()?)
}

/// One rank's work. Rank 0 prints the result and draws it.
pub fn run(ranks: &Communicator, options: &Options) -> Result<()> {
    let (side, planes, path) = (options.side as usize, options.planes as usize, &options.picture);
    let has_folder =
        || Ok::<_, std::io::Error>(std::path::absolute(path)?.with_file_name("").is_dir());
    ensure!(
        ranks.rank() > 0 || has_folder()?,
        "the folder of {} does not exist; create it, or name another --picture",
        path.display()
    );
    let sides = [planes, side, side];
    let mut slab = Slab::new(ranks, Block { planes, rows: side, columns: side }, |place| {
        at_first([0, 1, 2].map(|axis| (place[axis] as f32 + 0.5) / sides[axis] as f32))
    })?;
    if options.no_overlap {
        slab.stop_overlapping();
    }
    // The first step connects the ranks, which takes far longer than any other.
    slab.advance(options.steps.min(1))?;
    let (start, timed) = (Instant::now(), options.steps.saturating_sub(1));
    slab.advance(timed)?;
    let each_step = start.elapsed() / timed.max(1);

    let (cells, first) = (slab.download()?, slab.planes().start);
    let heat = sum_on_first(ranks, &[cells.iter().copied().map(f64::from).sum::<f64>()])?;
    // Unlike a sum of floats, it is the same however the cells are split, and shows every bit.
    let places = (first * side * side) as u64..;
    let weighted =
        places.zip(&cells).map(|(at, cell)| (2 * at + 1).wrapping_mul(cell.to_bits().into()));
    let checksum = sum_on_first(ranks, &[weighted.fold(0, u64::wrapping_add)])?;
    let mut slice = vec![0.0; planes * side];
    for (row, plane) in slice.chunks_mut(side).skip(first).zip(cells.chunks(side * side)) {
        row.copy_from_slice(&plane[side / 2 * side..][..side]);
    }
    let slice = sum_on_first(ranks, &slice)?;
    if ranks.rank() == 0 {
        eprintln!("{each_step:.1?} a step on {} × {}", ranks.size(), ranks.device());
        writeln!(stdout(), "heat {:.5e}, checksum {:016x}", heat[0], checksum[0])?;
        picture::write(path, &slice, side)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
