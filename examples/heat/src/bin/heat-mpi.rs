//! The ranks as the processes of an MPI job. MPI only numbers them and shares the id.

use anyhow::{Context, Result};
use clap::Parser;
use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, Root};
use wavesmith::{Communicator, CommunicatorId, Device};

/// Lets heat spread through a block, with a GPU for each MPI process, and draws a slice.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: heat::Options,
}

fn join(world: &SimpleCommunicator) -> Result<Communicator> {
    let on_this_machine = world.split_shared(world.rank());
    let gpu = Device::for_rank(on_this_machine.rank() as usize)?;
    let mut id = [0; CommunicatorId::BYTES];
    if world.rank() == 0 {
        id = CommunicatorId::new(&gpu)?.to_bytes();
    }
    world.process_at_rank(0).broadcast_into(&mut id);
    let (rank, size) = (world.rank() as usize, world.size() as usize);
    Ok(Communicator::join(&gpu, rank, size, CommunicatorId::from_bytes(id))?)
}

fn main() -> Result<()> {
    let Arguments { options } = Arguments::parse();
    // RCCL has threads of its own, none of which calls MPI.
    let (universe, _) =
        mpi::initialize_with_threading(Threading::Funneled).context("MPI is running already")?;
    let world = universe.world();
    // An orderly end would wait for the other ranks, which may be waiting for this one.
    let end_job = |error: anyhow::Error| -> ! {
        eprintln!("error on rank {}: {error:#}", world.rank());
        world.abort(1)
    };
    let ranks = join(&world).unwrap_or_else(|error| end_job(error));
    heat::run(&ranks, &options).unwrap_or_else(|error| end_job(error));
    Ok(())
}
