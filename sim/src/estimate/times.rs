//! From what a launch asks of each resource to its time.
//!
//! The busiest resource gives a bound. Those that nearly tie with it do not overlap perfectly, so
//! they add a little, and so does the time that waves spend waiting.

use super::cost::Demand;
use super::plan::Plan;
use super::recording::{Recording, Tally};
use super::result::Resource::{self, *};
use super::result::{Cost, Estimate, InstructionCost, ResourceTime, Roofline, Sample};
use super::traffic::Traffic;
use crate::dispatch::Dispatch;
use crate::hardware::Pipes;

/// Times that run side by side combine as the root of the sum of these powers. It is set by how
/// `gpu-stream`'s `read` kernel goes over from the latency's limit to the bandwidth's.
const OVERLAP: i32 = 3;
/// Resources that one instruction or one byte passes through, of which only the slowest counts.
const CHAINS: [&[Resource]; 4] =
    [&[Matrix, Vector, Scalar], &[Lds], &[L1], &[L2, L3, Memory, Atomics]];
/// The bytes that an L2 channel moves in the clock which a turn of atomics is assumed to take.
const BYTES_A_TURN: f64 = 64.0;

type Seconds = [f64; Resource::ALL.len()];

fn side_by_side(times: impl IntoIterator<Item = f64>) -> f64 {
    times.into_iter().map(|time| time.powi(OVERLAP)).sum::<f64>().powf(1.0 / f64::from(OVERLAP))
}

/// What an instruction has asked of a resource, in that resource's own measure.
fn asked(resource: Resource, (demand, tally): &(Demand, Tally), far: f64) -> f64 {
    (match resource {
        Matrix => tally.runs * u64::from(demand.matrix),
        Vector => tally.runs * u64::from(demand.vector),
        Scalar => tally.runs * u64::from(demand.is_scalar),
        Lds => tally.lds_clocks,
        L1 => tally.l1_clocks,
        L2 | L3 | Memory => tally.sectors_read + tally.sectors_written,
        Atomics => tally.atomic_turns,
        Latency => return tally.stall.between(far) + (tally.runs * u64::from(demand.issue)) as f64,
        Launch => 0,
    }) as f64
}

struct Model<'a> {
    plan: &'a Plan,
    recording: &'a Recording,
    /// The launch's workgroups for each that was recorded.
    scale: f64,
    traffic: Traffic,
}

pub(crate) fn estimate(dispatch: &Dispatch<'_>, plan: &Plan, recording: &Recording) -> Estimate {
    let scale = f64::from(plan.groups) / f64::from(recording.groups.max(1));
    let model = Model { plan, recording, scale, traffic: Traffic::of(recording, plan, scale) };
    let (mut needs, far) = (Resource::ALL.map(|it| model.busy(it)), model.far());
    let slowest = |chain: &[Resource]| {
        chain
            .iter()
            .copied()
            .max_by(|&a, &b| needs[a as usize].total_cmp(&needs[b as usize]))
            .unwrap_or(Launch)
    };
    let leaders = CHAINS.map(slowest);
    let chains = leaders.map(|leader| needs[leader as usize]);
    let (busy, path, waiting) = (side_by_side(chains), model.path(far), model.waiting(far));
    // A wave's own instructions are in both times, so only its waiting can add to the pipes'.
    let running = busy.max(path) + waiting * (side_by_side([busy, path]) - busy.max(path));
    needs[Latency as usize] = running - busy;

    let mut parts: Seconds = Default::default();
    parts[Latency as usize] = running - busy;
    for (leader, time) in leaders.into_iter().zip(chains).filter(|it| it.1 > 0.0) {
        parts[leader as usize] = busy * (time / busy).powi(OVERLAP);
    }
    let is_warm = |it: &Resource| *it == Memory && model.traffic.fits_l3;
    let bounds =
        CHAINS.into_iter().flatten().filter(|it| !is_warm(it)).map(|&it| needs[it as usize]);
    let (launch, least) =
        (needs[Launch as usize], bounds.fold(model.path(0.0).min(path), f64::max));
    let most = chains.iter().sum::<f64>().max(path * (1.0 - waiting)) + path * waiting;
    Estimate {
        gpu: plan.model,
        seconds: launch + running,
        range: [least.max(launch), launch + most.max(running)],
        limit: Resource::ALL
            .into_iter()
            .rev()
            .max_by(|&a, &b| needs[a as usize].total_cmp(&needs[b as usize]))
            .unwrap_or(Launch),
        resources: Resource::ALL
            .into_iter()
            .zip(needs)
            .map(|(resource, seconds)| ResourceTime { resource, seconds })
            .collect(),
        roofline: model.roofline(),
        sample: dispatch
            .options
            .sample
            .then_some(Sample { workgroups: recording.groups, of: plan.groups }),
        instructions: model.instructions(dispatch, parts, far),
    }
}

impl Model<'_> {
    fn total(&self, resource: Resource, far: f64) -> f64 {
        self.recording.tallies.values().map(|it| asked(resource, it, far)).sum()
    }

    fn hertz(&self, resource: Resource) -> f64 {
        1e9 * if resource == Matrix { self.plan.gpu.matrix_ghz } else { self.plan.gpu.ghz }
    }

    /// The workgroups of the busiest unit, which has one more if the last round is not full.
    fn groups_per_unit(&self) -> u32 {
        self.plan.groups.div_ceil(self.plan.units)
    }

    /// The seconds for which a resource works.
    fn busy(&self, resource: Resource) -> f64 {
        let Plan { gpu, pipes, resident, waves_per_group, .. } = *self.plan;
        let per_unit = self.total(resource, 0.0) / f64::from(self.recording.groups.max(1))
            * f64::from(self.groups_per_unit())
            / self.hertz(resource);
        // With 5 waves, one SIMD has 2 and the others wait for it.
        let waves = resident * waves_per_group;
        let simds = f64::from(waves) / f64::from(waves.div_ceil(Pipes::SIMDS));
        match resource {
            Matrix | Vector => per_unit / simds,
            Scalar => per_unit / f64::from(pipes.scalar_pipes).min(simds),
            Lds | L1 => per_unit / f64::from(pipes.compute_units),
            L2 => self.traffic.l2 / gpu.l2.tb_per_s / 1e12,
            L3 => gpu.l3.as_ref().map_or(0.0, |l3| self.traffic.beyond / l3.tb_per_s / 1e12),
            Memory => self.traffic.memory / gpu.memory.tb_per_s / 1e12,
            Atomics => {
                let spread =
                    self.total(Atomics, 0.0) * self.scale * BYTES_A_TURN / gpu.l2.tb_per_s / 1e12;
                let at_sectors = self.recording.atomics.values();
                let turns = at_sectors.map(|&(turns, _, is_shared)| {
                    turns as f64 * if is_shared { self.scale } else { 1.0 }
                });
                spread.max(turns.fold(0.0, f64::max) / self.hertz(Atomics))
            }
            Latency => 0.0,
            Launch => gpu.launch_us * 1e-6,
        }
    }

    /// Where the mean latency of a miss in the L1 lies, from the L2's (0) to the memory's (1).
    fn far(&self) -> f64 {
        let (gpu, traffic) = (self.plan.gpu, &self.traffic);
        let l3 = gpu.l3.as_ref().unwrap_or(&gpu.memory).latency;
        let l3 = (l3 - gpu.l2.latency) as f64 / (gpu.memory.latency - gpu.l2.latency) as f64;
        let from_memory = traffic.memory / traffic.beyond.max(1.0);
        traffic.read_misses * (from_memory + (1.0 - from_memory) * l3)
    }

    /// The seconds for a unit's workgroups, if those that are resident never got in each other's way.
    fn path(&self, far: f64) -> f64 {
        let Recording { time, longest, groups, .. } = self.recording;
        let rounds = self.groups_per_unit().div_ceil(self.plan.resident);
        let clocks = time.between(far) / f64::from(*groups.max(&1)) * f64::from(rounds);
        clocks.max(longest.between(far)) / self.hertz(Latency)
    }

    /// The share of their time that waves wait for memory.
    fn waiting(&self, far: f64) -> f64 {
        let stalls: f64 = self.recording.tallies.values().map(|it| it.1.stall.between(far)).sum();
        stalls / self.total(Latency, far).max(1.0)
    }

    fn roofline(&self) -> Roofline {
        let Plan { gpu, pipes, units, .. } = *self.plan;
        let (mut operations, mut clocks) = (0.0, [0.0; 2]);
        for (demand, tally) in self.recording.tallies.values().filter(|it| it.0.operations != 0) {
            operations += tally.runs as f64 * f64::from(demand.operations);
            clocks[0] += tally.runs as f64 * f64::from(demand.matrix) / self.hertz(Matrix);
            clocks[1] += tally.runs as f64 * f64::from(demand.vector) / self.hertz(Vector);
        }
        let of_fused_products = 2.0 * f64::from(pipes.simd_lanes) * self.hertz(Vector);
        let rate = if operations == 0.0 {
            of_fused_products
        } else {
            operations / clocks[0].max(clocks[1])
        };
        Roofline {
            operations: operations * self.scale,
            bytes: self.traffic.compulsory,
            operations_per_second: rate * f64::from(units * Pipes::SIMDS),
            bytes_per_second: gpu.memory.tb_per_s * 1e12,
        }
    }

    /// Shares each resource's part of the time among the instructions that use it.
    fn instructions(
        &self,
        dispatch: &Dispatch<'_>,
        parts: Seconds,
        far: f64,
    ) -> Vec<InstructionCost> {
        let rates = Resource::ALL.map(|it| parts[it as usize] / self.total(it, far).max(1.0));
        let scaled = |count: u64| (count as f64 * self.scale).round() as u64;
        let cost = |(&pc, entry): (&u32, &(Demand, Tally))| {
            let (tally, place) = (&entry.1, dispatch.program.locate(pc.into(), dispatch.wave_size));
            InstructionCost {
                address: pc.into(),
                text: place.ok().flatten().map_or("", |(function, at)| function.text(at)).into(),
                cost: Cost {
                    instructions: scaled(tally.runs),
                    lds_passes: scaled(tally.lds_passes),
                    bank_conflicts: scaled(tally.bank_conflicts),
                    lines: scaled(tally.lines),
                    wasted_lines: scaled(tally.lines - tally.least_lines),
                    scratch_bytes: scaled(tally.scratch_bytes),
                    parts: Resource::ALL.map(|it| rates[it as usize] * asked(it, entry, far)),
                },
            }
        };
        self.recording.tallies.iter().map(cost).collect()
    }
}
