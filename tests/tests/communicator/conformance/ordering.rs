//! Calls among kernels, streams, graphs and drops.

use super::{is_real, launch, on_ranks};
use wavesmith::{Grid, Reduction};
use wavesmith_tests::kernels;

#[test]
fn calls_and_kernels_on_two_streams_run_in_program_order() {
    on_ranks(|ranks| {
        let (gpu, size) = (ranks.device(), ranks.size() as u32);
        let (module, ranks) = (kernels::load("host", gpu), ranks.on(&gpu.create_stream()?));
        let (mut values, mut expected) = (gpu.zeros(if is_real() { 1 << 20 } else { 100 })?, 0_u32);
        for round in 1..=20 {
            host_kernels::add(&module, Grid::covering(values.len()), round, &mut values)?;
            ranks.all_reduce_in_place(&mut values, Reduction::Sum)?;
            expected = expected.wrapping_add(round).wrapping_mul(size);
        }
        assert!(values.download()?.iter().all(|&value| value == expected));
        Ok(())
    });
}

#[test]
fn a_buffer_can_be_dropped_or_overwritten_right_after_a_call() {
    on_ranks(|ranks| {
        let (gpu, side) = (ranks.device(), ranks.device().create_stream()?);
        let (mut sums, mut pinned) = (gpu.zeros::<u32>(4000)?, gpu.pinned::<u32>(1000)?);
        for part in 0..4 {
            let mut from = side.zeros(1000)?;
            from.fill(part as u32 + 1)?;
            ranks.all_reduce(
                &from,
                &mut sums.slice_mut(1000 * part..1000 * (part + 1))?,
                Reduction::Sum,
            )?;
            if part % 2 == 0 {
                from.fill(0)?;
            }
        }
        ranks.all_reduce(&sums.slice(3000..)?, &mut pinned, Reduction::Max)?;
        let size = ranks.size() as u32;
        assert_eq!(pinned.as_slice()?, [4 * size; 1000]);
        assert_eq!(sums.download()?, [1, 2, 3, 4].map(|part| [part * size; 1000]).concat());
        Ok(())
    });
}

/// One rank's call waits, with a buffer of its graph, for another that is still replaying.
#[test]
fn graphs_are_replayed_between_calls() {
    on_ranks(|ranks| {
        let (module, mut values) =
            (kernels::load("host", ranks.device()), ranks.device().zeros(5)?);
        let add = || host_kernels::add(&module, Grid::covering(5), 1, &mut values);
        let (graph, ()) = ranks.stream().capture(add)?;
        let (size, mut expected) = (ranks.size() as u32, 0);
        for _ in 0..3 {
            (0..4 * ranks.rank()).try_for_each(|_| graph.replay())?;
            ranks.all_reduce_in_place(&mut values, Reduction::Max)?;
            expected += 4 * (size - 1);
        }
        assert_eq!(values.download()?, [expected; 5]);
        Ok(())
    });
}

#[test]
fn dropping_the_communicator_lets_its_calls_end() {
    launch(1, |launch| {
        let mut values = launch.device.upload(&vec![1_u32; 1 << 20])?;
        launch.join()?.all_reduce_in_place(&mut values, Reduction::Sum)?;
        assert!(values.download()?.iter().all(|&value| value == launch.size as u32));
        Ok(())
    });
}

/// A simulated call has run when it returns, so there the other ranks do not hold theirs back.
#[test]
fn other_streams_go_on_while_a_call_waits() {
    launch(2, |launch| {
        let (gpu, module) = (&launch.device, kernels::load("host", &launch.device));
        let ranks = launch.join()?.on(&gpu.create_stream()?);
        let mut values = gpu.upload(&[1_u32; 128])?;
        let (mut shared, mut own) = values.split_at_mut(64)?;
        for round in 0..2 {
            // The first round connects the ranks and loads the kernel.
            let holds_back = round == 1 && is_real();
            if holds_back && launch.rank == 1 {
                launch.await_signal("computed", 0);
            }
            ranks.all_reduce_in_place(&mut shared, Reduction::Sum)?;
            host_kernels::add(&module, Grid::covering(64), 1, &mut own)?;
            assert_eq!(own.download()?, [2 + round; 64]);
            if holds_back && launch.rank == 0 {
                assert!(!ranks.stream().record_event()?.is_complete()?);
                launch.signal("computed");
            }
        }
        assert_eq!(shared.download()?, [launch.size.pow(2) as u32; 64]);
        Ok(())
    });
}
