//! What simulated ranks are told when they get it wrong.

use crate::simulators;
use std::time::Duration;
use std::{panic, thread};
use wavesmith::{Communicator, CommunicatorId, Device, Error, Grid, Group, Reduction, Result};
use wavesmith_tests::children::{is_child, run_child};
use wavesmith_tests::{assert_refused, kernels};

const SUM: Reduction = Reduction::Sum;

/// Checks that every rank of `work` gets an error with all of `parts`.
#[track_caller]
fn all_are_told(size: usize, parts: &[&str], work: impl Fn(&Communicator) -> Result<()> + Sync) {
    let results = Communicator::run(&simulators(size), |ranks| Ok::<_, Error>(work(ranks)));
    for result in results.unwrap() {
        assert_refused(result, parts);
    }
}

#[test]
fn a_disagreement_names_both_ranks_their_calls_and_their_lines() {
    let line = line!() + 4;
    let work = |ranks: &Communicator| {
        let mut x = ranks.device().zeros::<f32>(4)?;
        match ranks.rank() {
            0 => ranks.all_reduce_in_place(&mut x, SUM),
            _ => ranks.broadcast(&mut x, 0),
        }
    };
    let first = format!("rank 0 calls `all_reduce` of 4 `f32` by Sum ({}:{line}:", file!());
    let second = "rank 1 calls `broadcast` of 4 `f32` from rank 0";
    all_are_told(2, &["on the operation", &first, second], work);
}

#[test]
fn each_kind_of_disagreement_is_found_on_any_rank() {
    for (size, odd) in [(2, 0), (3, 1), (8, 7)] {
        let (them, is_odd) =
            (format!("rank {odd} calls"), |ranks: &Communicator| ranks.rank() == odd);
        let zeros = |ranks: &Communicator, len| ranks.device().zeros::<u32>(len);
        all_are_told(size, &["on the length", &them, "of 0 `u32`", "of 5 `u32`"], |ranks| {
            ranks.all_reduce_in_place(&mut zeros(ranks, if is_odd(ranks) { 0 } else { 5 })?, SUM)
        });
        all_are_told(size, &["on the type", &them, "`f32`", "`u32`"], |ranks| {
            match is_odd(ranks) {
                true => ranks.all_reduce_in_place(&mut ranks.device().zeros::<f32>(5)?, SUM),
                false => ranks.all_reduce_in_place(&mut zeros(ranks, 5)?, SUM),
            }
        });
        all_are_told(size, &["on the operation", &them, "by Max", "by Sum"], |ranks| {
            ranks.all_reduce_in_place(
                &mut zeros(ranks, 5)?,
                if is_odd(ranks) { Reduction::Max } else { SUM },
            )
        });
        all_are_told(size, &["on the operation", &them, "from rank 0", "from rank 1"], |ranks| {
            ranks.broadcast(&mut zeros(ranks, 5)?, is_odd(ranks).into())
        });
    }
}

#[test]
fn a_message_of_another_length_or_type_is_not_delivered() {
    all_are_told(
        2,
        &["on the length", "`send` of 3 `u8` to rank 1", "`receive` of 2 `u8` from rank 0"],
        |ranks| {
            let mut x = ranks.device().upload(&[ranks.rank() as u8; 3])?;
            let result = if ranks.rank() == 0 {
                ranks.send(&x, 1)
            } else {
                ranks.receive(&mut x.slice_mut(..2)?, 0)
            };
            assert_eq!(x.download()?, [ranks.rank() as u8; 3]);
            result
        },
    );
    all_are_told(2, &["on the type", "`[u8; 2]`", "`u16`"], |ranks| match ranks.rank() {
        0 => ranks.send(&ranks.device().zeros::<[u8; 2]>(1)?, 1),
        _ => ranks.receive(&mut ranks.device().zeros::<u16>(1)?, 0),
    });
}

#[test]
fn ranks_that_all_send_first_wait_for_each_other() {
    for size in [1, 2, 3, 8] {
        let waits = Vec::from_iter((0..size).map(|rank| format!("rank {rank} waits in `send`")));
        let mut parts = Vec::from_iter(waits.iter().map(String::as_str));
        parts.extend(["wait for each other", "one `Group`"]);
        all_are_told(size, &parts, |ranks| {
            ranks.send(&ranks.device().upload(&[1])?, (ranks.rank() + 1) % size)
        });
    }
}

#[test]
fn a_collective_and_a_receive_wait_for_each_other() {
    let parts = ["wait for each other", "rank 0 waits in `broadcast`", "rank 1 waits in `receive`"];
    all_are_told(2, &parts, |ranks| {
        let mut x = ranks.device().zeros::<u8>(1)?;
        if ranks.rank() == 0 { ranks.broadcast(&mut x, 0) } else { ranks.receive(&mut x, 0) }
    });
}

#[test]
fn two_communicators_in_opposite_orders_wait_for_each_other() -> Result<()> {
    let devices = simulators(2);
    let both = [Communicator::of_devices(&devices)?, Communicator::of_devices(&devices)?];
    let call = |ranks: &Communicator| ranks.broadcast(&mut ranks.device().zeros::<u8>(1)?, 0);
    let parts = ["rank 0 waits", "rank 1 waits", "different communicators"];
    thread::scope(|scope| {
        scope.spawn(|| assert_refused(call(&both[0][0]), &parts));
        assert_refused(call(&both[1][1]), &parts);
    });
    let x = devices[0].upload(&[1])?;
    let mixed = Group::new().send(&both[0][0], &x, 1)?.send(&both[1][0], &x, 1);
    assert_refused(mixed, &["two communicators"]);
    Ok(())
}

/// Seeded programs that are right: every rank makes the calls that involve it, in one global order,
/// on two communicators.
#[test]
fn a_right_program_is_never_taken_for_a_deadlock() -> Result<()> {
    for (seed, size) in [2, 3, 5, 8].into_iter().enumerate() {
        let devices = simulators(size);
        let others = Communicator::of_devices(&devices)?;
        Communicator::run(&devices, |ranks| {
            let (mut rng, rank) = (fastrand::Rng::with_seed(seed as u64), ranks.rank());
            for step in 0..300_usize {
                let ranks = if rng.bool() { ranks } else { &others[rank] };
                let (from, to, is_broadcast) =
                    (rng.usize(..size), rng.usize(..size), rng.u8(..4) == 0);
                let mut x = ranks.stream().upload(&[[step, rank]])?;
                match (rank == from, rank == to) {
                    _ if is_broadcast => ranks.broadcast(&mut x, from)?,
                    (true, false) => ranks.send(&x, to)?,
                    (false, true) => ranks.receive(&mut x, from)?,
                    _ => continue,
                }
                assert_eq!(x.download()?, [[step, from]]);
            }
            Ok::<_, Error>(())
        })?;
    }
    Ok(())
}

#[test]
fn one_thread_drives_all_ranks_in_a_group_and_is_told_so_otherwise() -> Result<()> {
    let all = Communicator::of_devices(&simulators(3))?;
    let buffers = all.iter().map(|ranks| ranks.device().upload(&[ranks.rank() as u32 + 1]));
    let (mut buffers, mut group) = (buffers.collect::<Result<Vec<_>>>()?, Group::new());
    for (ranks, buffer) in all.iter().zip(&mut buffers).rev() {
        group = group.all_reduce_in_place(ranks, buffer, SUM)?;
    }
    group.submit()?;
    assert!(buffers.iter().all(|buffer| buffer.download().unwrap() == [6]));

    assert_eq!(all[0].timeout(), Duration::from_secs(30));
    all[0].set_timeout(Duration::from_millis(50));
    let parts = ["rank 0 waits in `all_reduce`", "for rank 1", "50ms", "a thread", "one `Group`"];
    assert_refused(all[0].all_reduce_in_place(&mut buffers[0], SUM), &parts);
    Ok(())
}

#[test]
fn time_in_simulated_kernels_does_not_count() -> Result<()> {
    const TIMEOUT: Duration = Duration::from_secs(1);
    let devices = simulators(2);
    let module = kernels::load("host", &devices[1]);
    Communicator::run(&devices, |ranks| {
        let (mut x, start) = (ranks.device().zeros::<u32>(4096)?, std::time::Instant::now());
        ranks.set_timeout(TIMEOUT);
        while ranks.rank() == 1 && start.elapsed() < 2 * TIMEOUT {
            host_kernels::add(&module, Grid::covering(4096), 1, &mut x)?;
        }
        ranks.broadcast(&mut x, 1)
    })?;
    Ok(())
}

#[test]
fn run_gives_the_error_or_the_panic_that_made_the_others_fail() {
    let run = |fail: fn() -> Result<()>| {
        Communicator::run(&simulators(3), |ranks| {
            if ranks.rank() == 2 {
                return fail();
            }
            let result = ranks.broadcast(&mut ranks.device().zeros::<u8>(1)?, 0);
            assert_refused(result.clone(), &["for rank 2, which has dropped its communicator"]);
            result
        })
    };
    assert_refused(run(|| Err(Error::Invalid("the cause".into()))), &["the cause"]);
    let payload = panic::catch_unwind(|| run(|| panic!("the cause"))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"the cause"));
}

#[test]
fn run_reports_a_kernel_that_nothing_waited_for() {
    let result = Communicator::run(&simulators(1), |ranks| {
        let (gpu, module) = (ranks.device(), kernels::load("host", ranks.device()));
        let (indices, table) = (gpu.upload(&[7])?, gpu.zeros(5)?);
        host_kernels::gather(&module, Grid::covering(1), &indices, &table, &mut gpu.zeros(1)?)
    });
    assert_refused(result, &["index 7 is out of bounds"]);
}

#[test]
fn a_buffer_or_a_stream_of_another_device_is_refused() -> Result<()> {
    let devices = simulators(2);
    let (ranks, theirs) = (Communicator::of_devices(&devices)?.remove(0), devices[1].upload(&[1])?);
    assert_refused(ranks.send(&theirs, 1), &["the buffer is on another device"]);
    let astray = ranks.on(&devices[1].default_stream());
    assert_refused(astray.send(&theirs, 1), &["the stream on another device"]);
    Ok(())
}

#[test]
fn a_wrong_start_is_explained() -> Result<()> {
    let devices = simulators(2);
    let (gpu, id) = (&devices[0], CommunicatorId::new(&devices[0])?);
    assert_refused(Communicator::of_devices(&[]), &["the list is empty"]);
    let twice = [gpu.clone(), devices[1].clone(), gpu.clone()];
    assert_refused(Communicator::of_devices(&twice), &["ranks 0 and 2 are both on"]);
    for (rank, size) in [(0, 0), (2, 2), (0, usize::MAX)] {
        assert_refused(Communicator::join(gpu, rank, size, id), &["ranks count from 0"]);
    }
    let mut foreign = id.to_bytes();
    foreign[30] ^= 1;
    for (bytes, cause) in
        [([0; _], "all zeros"), ([1; _], "is simulated"), (foreign, "one process")]
    {
        assert_refused(Communicator::join(gpu, 0, 2, CommunicatorId::from_bytes(bytes)), &[cause]);
    }
    let huge = Communicator::join_within(gpu, 0, i32::MAX as usize, id, Duration::ZERO);
    assert_refused(huge, &["for rank 1 of 2147483647 to join"]);

    for ((rank, size), cause) in
        [((1, 3), "disagree on their number"), ((0, 2), "rank 0 joins twice")]
    {
        let id = CommunicatorId::new(gpu)?;
        thread::scope(|scope| {
            scope.spawn(|| assert_refused(Communicator::join(gpu, 0, 2, id), &[cause]));
            assert_refused(Communicator::join(&devices[1], rank, size, id), &[cause]);
        });
    }
    let running = Communicator::join(gpu, 0, 1, id)?;
    assert_refused(Communicator::join(&devices[1], 0, 1, id), &["each communicator a new id"]);
    running.broadcast(&mut gpu.zeros::<u8>(1)?, 0)
}

#[test]
fn the_variable_sets_the_timeout() {
    if is_child() {
        let devices = [0, 1].map(|rank| Device::for_rank(rank).unwrap());
        return eprintln!("{:?}", Communicator::of_devices(&devices).map(|all| all[1].timeout()));
    }
    let said =
        |value| run_child([("WAVESMITH_DEVICE", "sim"), ("WAVESMITH_COMMUNICATOR_TIMEOUT", value)]);
    assert!(said("2.5").contains("Ok(2.5s)"));
    for wrong in ["0", "-1", "5m", "nan", "1e400"] {
        assert!(said(wrong).contains("set it to a positive number of seconds"), "{wrong}");
    }
}
