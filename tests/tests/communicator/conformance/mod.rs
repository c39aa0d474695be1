//! What must hold on every back end. Its ranks are threads on 1, 2, 3 and 8 simulated devices, or
//! with a real GPU in `WAVESMITH_DEVICE` one rank alone and then two processes.

mod collectives;
mod failures;
mod messages;
mod ordering;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, os::unix::process::ExitStatusExt, thread};
use wavesmith::{Communicator, CommunicatorId, Device, Rccl, Result};
use wavesmith_tests::children::{is_child, this_test};
use wavesmith_tests::{on_hardware, ranks, stand_in, tools};

const RANK: &str = "WAVESMITH_TEST_RANK";
const FOLDER: &str = "WAVESMITH_TEST_FOLDER";
/// After this a process has hung.
const PATIENCE: Duration = Duration::from_mins(2);

/// What a launcher gives a rank.
struct Launch {
    device: Device,
    rank: usize,
    size: usize,
    id: CommunicatorId,
    folder: PathBuf,
}

impl Launch {
    fn new(device: Device, rank: usize, size: usize, folder: &Path) -> Self {
        let id = ranks::shared_id(&device, rank, folder).unwrap();
        Self { device, rank, size, id, folder: folder.into() }
    }

    fn join(&self) -> Result<Communicator> {
        Communicator::join_within(&self.device, self.rank, self.size, self.id, PATIENCE / 2)
    }

    /// Tells the other ranks something, apart from the communicator.
    fn signal(&self, name: &str) {
        ranks::post(&self.folder.join(format!("{name}-{}", self.rank)), b"");
    }

    fn await_signal(&self, name: &str, rank: usize) {
        ranks::await_post(&self.folder.join(format!("{name}-{rank}")));
    }
}

fn is_real() -> bool {
    on_hardware() && !stand_in::is_loaded()
}

/// Runs `test` as each rank of each launch that has at least so many.
fn launch(fewest: usize, test: impl Fn(&Launch) -> Result<()> + Sync) {
    if is_child() {
        let (rank, folder) = (env::var(RANK).unwrap().parse().unwrap(), env::var(FOLDER).unwrap());
        return test(&Launch::new(Device::for_rank(rank).unwrap(), rank, 2, folder.as_ref()))
            .unwrap();
    }
    if is_real() {
        return launch_on_hardware(fewest, test);
    }
    for size in [1, 2, 3, 8].into_iter().filter(|&size| size >= fewest) {
        let (folder, test) = (tempfile::tempdir().unwrap(), &test);
        thread::scope(|scope| {
            for (rank, device) in crate::simulators(size).into_iter().enumerate() {
                let folder = folder.path();
                scope.spawn(move || {
                    let launch = Launch::new(device, rank, size, folder);
                    test(&launch).unwrap_or_else(|error| panic!("rank {rank} of {size}: {error}"));
                    assert!(launch.device.simulation().unwrap().take_warnings().is_empty());
                });
            }
        });
    }
}

fn launch_on_hardware(fewest: usize, test: impl Fn(&Launch) -> Result<()>) {
    // Processes that share a GPU take turns on it, and the tests have deadlines.
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let (device, folder) = (Device::open().unwrap(), tempfile::tempdir().unwrap());
    if let Err(error) = Rccl::load(device.properties().backend) {
        return tools::skip("RCCL", &error.to_string()).unwrap_or(());
    }
    if fewest == 1 {
        // A lone rank looks nobody up, so this process opens no socket.
        let (id, folder) = (CommunicatorId::from_bytes([1; _]), tempfile::tempdir().unwrap());
        test(&Launch { device, rank: 0, size: 1, id, folder: folder.path().into() }).unwrap();
    }
    let mut children = [0, 1].map(|rank| {
        let mut child = this_test();
        child.env(RANK, rank.to_string()).env(FOLDER, folder.path()).stdout(Stdio::null());
        child.env("WAVESMITH_DEVICE", env::var("WAVESMITH_DEVICE").unwrap());
        child.envs(ranks::variables(rank).unwrap()).spawn().unwrap()
    });
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        let ends = children.each_mut().map(|child| child.try_wait().unwrap());
        let has_failed = ends.iter().flatten().any(|end| end.code().is_some_and(|code| code != 0));
        if has_failed || ends.iter().all(Option::is_some) {
            break;
        }
        thread::sleep(Duration::from_millis(20));
    }
    let ends = children.map(|mut child| {
        child.kill().unwrap();
        child.wait().unwrap()
    });
    for (rank, end) in ends.into_iter().enumerate() {
        let died_on_purpose = folder.path().join(format!("dying-{rank}")).exists();
        let is_expected = end.success() || died_on_purpose && end.signal() == Some(libc::SIGKILL);
        assert!(is_expected, "rank {rank} ended with {end} after {:?}", start.elapsed());
    }
}

/// Runs `test` as each rank of each launch, once they have joined.
fn on_ranks(test: impl Fn(&Communicator) -> Result<()> + Sync) {
    launch(1, |launch| {
        let ranks = launch.join()?;
        assert_eq!((ranks.rank(), ranks.size()), (launch.rank, launch.size));
        test(&ranks)?;
        launch.device.synchronize()
    });
}

/// Numbers that say which rank they are from, and where they were.
fn marked(rank: usize, len: usize) -> Vec<u32> {
    Vec::from_iter((0..len).map(|at| (at as u32).wrapping_mul(2_654_435_761) ^ rank as u32))
}
