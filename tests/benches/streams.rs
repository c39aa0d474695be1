//! The host's time to order one launch on each of many streams, all on one buffer, beside the same
//! launches on a buffer each. The stand-in discards the launches.

use std::{env, process::Command, time::Instant};
use wavesmith::{Device, Grid, Module, Result, Stream};
use wavesmith_tests::kernels;
use wavesmith_tests::stand_in::{self, Release, StandIn};

const ROUNDS: usize = 9;

/// Milliseconds to queue the launches and wait for them.
fn time(module: &Module, streams: &[Stream], buffers: usize) -> Result<f64> {
    let gpu = module.device();
    let mut buffers = (0..buffers).map(|_| gpu.zeros(1)).collect::<Result<Vec<_>>>()?;
    gpu.synchronize()?;
    let (start, count) = (Instant::now(), buffers.len());
    for (index, stream) in streams.iter().enumerate() {
        host_kernels::add(&module.on(stream), Grid::covering(1), 1, &mut buffers[index % count])?;
    }
    gpu.synchronize()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn main() -> Result<()> {
    if !stand_in::is_loaded() {
        let machine = StandIn::new(Release::HIP_7, &["gfx942"]);
        let variables = machine.env().into_iter().chain([stand_in::room_for_streams()]);
        let again = Command::new(env::current_exe().unwrap()).envs(variables).status();
        assert!(again.unwrap().success());
        return Ok(());
    }
    stand_in::discard_launches();
    let module = kernels::load("host", &Device::hip(0)?);
    println!("streams   one buffer   a buffer each   (ms, median of {ROUNDS})");
    for count in [400, 4000] {
        let streams = (0..count).map(|_| module.device().create_stream());
        let streams = streams.collect::<Result<Vec<_>>>()?;
        let median = |buffers| -> Result<f64> {
            let times = (0..ROUNDS).map(|_| time(&module, &streams, buffers));
            let mut times = times.collect::<Result<Vec<_>>>()?;
            Ok(*times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1)
        };
        println!("{count:7} {:12.2} {:15.2}", median(1)?, median(count)?);
    }
    Ok(())
}
