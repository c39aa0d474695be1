//! What gets past the L2, and where it is served.

use super::cache::Cache;
use super::plan::Plan;
use super::recording::{Recording, SECTOR_BYTES, Tally, WRITE};

/// A read that misses the L2 brings a whole line.
const LINE_BYTES: u64 = 128;

/// Bytes in a whole launch.
pub(super) struct Traffic {
    pub(super) l2: f64,
    /// What misses the L2.
    pub(super) beyond: f64,
    pub(super) memory: f64,
    /// The least that memory could be asked for.
    pub(super) compulsory: f64,
    /// Whether the Infinity Cache could hold all that is touched.
    pub(super) fits_l3: bool,
    /// The share of the lines asked of the L2 that it lacks.
    pub(super) read_misses: f64,
}

impl Traffic {
    /// `scale` is the launch's workgroups for each that was recorded.
    pub(super) fn of(recording: &Recording, plan: &Plan, scale: f64) -> Self {
        let sum = |count: fn(&Tally) -> u64| {
            recording.tallies.values().map(|it| count(&it.1)).sum::<u64>() as f64 * scale
        };
        let sectors = [sum(|it| it.sectors_read), sum(|it| it.sectors_written)];
        let [reads, writes] = sectors.map(|count| count * SECTOR_BYTES as f64);
        let [read_share, write_share] = shares_beyond(recording, plan);
        // A workgroup that was cut short may not have come to its stores. The L2 then joins them all.
        let written =
            write_share.map_or(sum(|it| it.bytes_written).min(writes), |share| share * writes);
        let beyond = read_share.unwrap_or(1.0) * reads + written;
        let footprint = recording.allocations.values().sum::<u64>() as f64;
        let compulsory = beyond.min(footprint);
        let l3_bytes = plan.gpu.l3.as_ref().map_or(0, |l3| l3.bytes) as f64;
        Self {
            l2: reads + writes,
            beyond,
            memory: beyond - (beyond - compulsory) * (l3_bytes / compulsory.max(1.0)).min(1.0),
            compulsory,
            fits_l3: compulsory <= l3_bytes,
            read_misses: read_share.unwrap_or(0.0).min(1.0),
        }
    }
}

/// The bytes that go past the L2 for each that is asked of it, read and written, if any are asked.
/// The workgroups of a round take turns, as if they kept in step.
fn shares_beyond(recording: &Recording, plan: &Plan) -> [Option<f64>; 2] {
    let streams = Vec::from_iter(recording.requests.values());
    let requests: usize = streams.iter().map(|stream| stream.len()).sum();
    // A small launch need not pay for a large cache.
    let mut cache = Cache::new((plan.gpu.l2.bytes / LINE_BYTES).min(4 * requests as u64));
    let (mut asked, mut moved) = ([0_u64; 2], [0_u64; 2]);
    for round in streams.chunks(plan.round() as usize) {
        for step in 0..round.iter().map(|stream| stream.len()).max().unwrap_or(0) {
            for &request in round.iter().filter_map(|stream| stream.get(step)) {
                let is_write = request & WRITE != 0;
                let (key, bytes) = match is_write {
                    true => (request, SECTOR_BYTES),
                    false => (request / (LINE_BYTES / SECTOR_BYTES), LINE_BYTES),
                };
                asked[usize::from(is_write)] += SECTOR_BYTES;
                moved[usize::from(is_write)] +=
                    if cache.touch(key, ()).is_none() { bytes } else { 0 };
            }
        }
    }
    [0, 1].map(|kind| (asked[kind] != 0).then(|| moved[kind] as f64 / asked[kind] as f64))
}
