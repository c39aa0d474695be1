//! Starting ranks as processes of this machine, with no launcher.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};
use wavesmith::{CommunicatorId, Device, Result};

/// Longer than any rank takes to get anywhere.
const PATIENCE: Duration = Duration::from_mins(3);

/// The variables for one of two ranks. All traffic stays on the loopback address, and if they must
/// share a GPU, the library takes them for two machines.
pub fn variables(rank: usize) -> Result<Vec<(&'static str, String)>> {
    let mut variables = vec![("NCCL_SOCKET_IFNAME", "lo".into()), ("NCCL_IB_DISABLE", "1".into())];
    if Device::for_rank(0)? == Device::for_rank(1)? {
        variables.push(("NCCL_HOSTID", format!("rank-{rank}")));
        variables.extend(["NCCL_P2P_DISABLE", "NCCL_SHM_DISABLE"].map(|name| (name, "1".into())));
    }
    Ok(variables)
}

/// Writes a file that appears whole.
pub fn post(file: &Path, bytes: &[u8]) {
    let draft = file.with_extension("draft");
    fs::write(&draft, bytes).and_then(|()| fs::rename(draft, file)).unwrap();
}

/// Waits for another rank to [`post`] a file, and reads it.
pub fn await_post(file: &Path) -> Vec<u8> {
    let start = Instant::now();
    while !file.exists() {
        assert!(start.elapsed() < PATIENCE, "no rank wrote {}", file.display());
        thread::sleep(Duration::from_millis(5));
    }
    fs::read(file).unwrap()
}

/// The id that rank 0 makes and leaves in `folder`.
pub fn shared_id(device: &Device, rank: usize, folder: &Path) -> Result<CommunicatorId> {
    let file = folder.join("id");
    if rank == 0 {
        post(&file, &CommunicatorId::new(device)?.to_bytes());
    }
    Ok(CommunicatorId::from_bytes(await_post(&file).try_into().unwrap()))
}
