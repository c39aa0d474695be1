//! Ranks that die, stall or never come.

use super::{Launch, is_real, launch};
use std::time::{Duration, Instant};
use wavesmith::{Buffer, Communicator, Error, Grid, Reduction, Result};
use wavesmith_tests::{assert_refused, kernels};

const TIMEOUT: Duration = Duration::from_secs(2);
/// For a loaded machine. The communicators' own timeout, until it is set, is far longer still.
const SLACK: Duration = Duration::from_secs(15);

/// What the last rank does in place of its next call.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Killed,
    KilledBeforeAnyCall,
    Stalled,
    StalledBeforeAnyCall,
}

/// Checks that `work` fails in time, and that the device is none the worse.
fn expect_failure(launch: &Launch, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    let (error, took) = (work().unwrap_err(), start.elapsed());
    eprintln!("after {took:.1?}: {error}");
    assert!(
        matches!(error, Error::Communication(_)) && took < TIMEOUT + SLACK,
        "{took:?}: {error}"
    );
    // The streams report it too, once.
    let _ = launch.device.synchronize();
    assert_eq!(launch.device.upload(&[1, 2])?.download()?, [1, 2]);
    Ok(())
}

/// The survivors queue a call, and do `then`.
fn lose_a_rank(fate: Fate, then: impl Fn(&Communicator, Buffer<u32>) -> Result<()> + Sync) {
    launch(2, |launch| {
        let (ranks, last) = (launch.join()?, launch.size - 1);
        let mut values = launch.device.upload(&[1; 1000])?;
        if matches!(fate, Fate::Killed | Fate::Stalled) {
            ranks.all_reduce_in_place(&mut values, Reduction::Sum)?;
            assert_eq!(values.download()?, [launch.size as u32; 1000]);
        }
        launch.signal("ready");
        (0..launch.size).for_each(|rank| launch.await_signal("ready", rank));
        if launch.rank == last {
            if matches!(fate, Fate::Stalled | Fate::StalledBeforeAnyCall) {
                (0..last).for_each(|rank| launch.await_signal("failed", rank));
            } else if is_real() {
                launch.signal("dying");
                // SAFETY: it takes no pointer.
                unsafe { libc::raise(libc::SIGKILL) };
            }
            return Ok(());
        }
        ranks.set_timeout(TIMEOUT);
        expect_failure(launch, || {
            ranks.all_reduce_in_place(&mut values, Reduction::Sum)?;
            then(&ranks, values)
        })?;
        assert_refused(ranks.broadcast(&mut launch.device.zeros::<u8>(1)?, 0), &["rank"]);
        drop(ranks);
        launch.signal("failed");
        Ok(())
    });
}

fn download(_: &Communicator, values: Buffer<u32>) -> Result<()> {
    values.download().map(drop)
}

#[test]
fn a_killed_rank_fails_the_others() {
    lose_a_rank(Fate::Killed, download);
}

#[test]
fn a_rank_killed_before_any_call_fails_the_others() {
    lose_a_rank(Fate::KilledBeforeAnyCall, download);
}

#[test]
fn a_stalled_rank_fails_the_others() {
    lose_a_rank(Fate::Stalled, download);
}

#[test]
fn a_rank_stalled_before_any_call_fails_the_others() {
    lose_a_rank(Fate::StalledBeforeAnyCall, download);
}

#[test]
fn a_stalled_rank_fails_those_that_are_freeing_memory() {
    lose_a_rank(Fate::Stalled, |ranks, values| {
        drop(ranks.device().zeros::<u8>(1 << 20)?);
        drop(values);
        ranks.stream().synchronize()
    });
}

#[test]
fn a_stalled_rank_fails_those_that_fill_the_queue_with_calls() {
    lose_a_rank(Fate::Stalled, |ranks, mut values| {
        loop {
            ranks.all_reduce_in_place(&mut values, Reduction::Sum)?;
        }
    });
}

#[test]
fn a_stalled_rank_fails_those_that_load_and_launch_kernels() {
    lose_a_rank(Fate::Stalled, |ranks, mut values| {
        let module = kernels::load("host", ranks.device());
        (0..5000)
            .try_for_each(|_| host_kernels::add(&module, Grid::covering(1000), 1, &mut values))?;
        ranks.device().synchronize()
    });
}

fn never_joins(absent: fn(&Launch) -> usize) {
    launch(2, |launch| {
        let Launch { device, rank, size, id, .. } = launch;
        if *rank == absent(launch) {
            (0..*size)
                .filter(|it| it != rank)
                .for_each(|other| launch.await_signal("failed", other));
            return Ok(());
        }
        expect_failure(launch, || {
            let joined = Communicator::join_within(device, *rank, *size, *id, TIMEOUT);
            assert_refused(joined.clone(), &["join", "2s", "WAVESMITH_COMMUNICATOR_TIMEOUT"]);
            joined.map(drop)
        })?;
        launch.signal("failed");
        Ok(())
    });
}

#[test]
fn a_rank_that_never_joins_fails_the_others() {
    never_joins(|launch| launch.size - 1);
}

#[test]
fn the_maker_of_the_id_that_never_joins_fails_the_others() {
    never_joins(|_| 0);
}

#[test]
fn an_idle_communicator_outlasts_its_timeout() {
    launch(2, |launch| {
        let (ranks, mut values) = (launch.join()?, launch.device.upload(&[1_u32])?);
        ranks.all_reduce_in_place(&mut values, Reduction::Sum)?;
        values.download()?;
        // Long enough for the end of that call to have been seen.
        std::thread::sleep(Duration::from_millis(200));
        ranks.set_timeout(Duration::from_millis(50));
        std::thread::sleep(Duration::from_millis(200));
        ranks.set_timeout(Duration::MAX);
        ranks.all_reduce_in_place(&mut values, Reduction::Sum)?;
        assert_eq!(values.download()?, [launch.size.pow(2) as u32]);
        Ok(())
    });
}
