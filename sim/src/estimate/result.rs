//! What an estimate says.

use crate::GpuModel;
use serde::Serialize;
use std::{fmt, ops::AddAssign};

/// How long a launch should take on a real GPU, by a model. It is not a measurement.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The GPU that it is for.
    pub gpu: GpuModel,
    /// The time, if the caches start empty.
    pub seconds: f64,
    /// The time if all resources overlap and the Infinity Cache is warm, and if none overlap.
    pub range: [f64; 2],
    /// The resource that needs the most time.
    pub limit: Resource,
    /// The time that each resource needs. They mostly overlap, so their sum means nothing.
    pub resources: Vec<ResourceTime>,
    /// The launch's arithmetic and traffic, beside the GPU's limits.
    pub roofline: Roofline,
    /// Which workgroups ran, if not all did.
    pub sample: Option<Sample>,
    /// Each instruction that ran, by address.
    #[serde(skip)]
    pub instructions: Vec<InstructionCost>,
}

impl Estimate {
    /// The seconds that one resource needs.
    pub fn seconds_of(&self, resource: Resource) -> f64 {
        self.resources.iter().find(|it| it.resource == resource).map_or(0.0, |it| it.seconds)
    }

    /// A time in three digits and a unit, such as `12.3 µs`.
    #[doc(hidden)]
    pub fn show(seconds: f64) -> String {
        let mut units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")].into_iter();
        let (scale, unit) = units.find(|it| seconds >= it.0).unwrap_or((1e-9, "ns"));
        let value = seconds / scale;
        let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
        format!("{value:.decimals$} {unit}")
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [time, low, high] = [self.seconds, self.range[0], self.range[1]].map(Self::show);
        write!(
            f,
            "an estimated {time} on the {} ({low} to {high}), limited by {}",
            self.gpu, self.limit
        )
    }
}

/// Something that a launch can run short of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Resource {
    /// The matrix pipes.
    Matrix,
    /// The issue of vector instructions.
    Vector,
    /// The issue of scalar instructions.
    Scalar,
    /// LDS, with its bank conflicts.
    Lds,
    /// Each compute unit's vector cache, which AMD calls L0 on RDNA.
    L1,
    /// Each die's L2.
    L2,
    /// The Infinity Cache.
    L3,
    /// The GPU's memory.
    Memory,
    /// Atomics on global memory.
    Atomics,
    /// The waiting that the resident waves cannot hide.
    Latency,
    /// Starting the kernel.
    Launch,
}

impl Resource {
    pub(super) const ALL: [Self; 11] = {
        use Resource::*;
        [Matrix, Vector, Scalar, Lds, L1, L2, L3, Memory, Atomics, Latency, Launch]
    };

    fn serves_global_memory(self) -> bool {
        matches!(self, Self::L1 | Self::L2 | Self::L3 | Self::Memory | Self::Latency)
    }

    /// What usually helps when this is the limit.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Matrix => "the matrix pipes are full; only narrower types or less work help",
            Self::Vector => {
                "run fewer vector instructions: hoist work out of loops, pack narrow values, or use the matrix pipes"
            }
            Self::Scalar => "unroll the loop, or give each work-item more to do",
            Self::Lds => "keep values in registers, and move 8 or 16 bytes at a time",
            Self::L1 => "move 16 bytes at a time, and keep what is read again in registers or LDS",
            Self::L2 => "share what several work-items read through LDS, or use larger tiles",
            Self::L3 => "let neighbouring workgroups work on the same data, or use larger tiles",
            Self::Memory => {
                "move fewer bytes: fuse this kernel with the next, or use narrower types"
            }
            Self::Atomics => "combine values within the wave or in LDS, and then make one atomic",
            Self::Latency => {
                "start loads earlier and several at once, or fit more waves by using fewer registers and less LDS"
            }
            Self::Launch => "do more in each launch",
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Matrix => "matrix pipes",
            Self::Vector => "vector issue",
            Self::Scalar => "scalar issue",
            Self::Lds => "LDS",
            Self::L1 => "L1 cache",
            Self::L2 => "L2 cache",
            Self::L3 => "Infinity Cache",
            Self::Memory => "memory",
            Self::Atomics => "atomics",
            Self::Latency => "latency",
            Self::Launch => "launch",
        })
    }
}

/// The estimated time that one resource needs.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct ResourceTime {
    /// The resource.
    pub resource: Resource,
    /// Its time.
    pub seconds: f64,
}

/// A launch's arithmetic and traffic, beside the most that the GPU does of each.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Roofline {
    /// Operations on floats and in matrix instructions, with every lane counted.
    pub operations: f64,
    /// Bytes to and from memory.
    pub bytes: f64,
    /// The rate of those same instructions, if nothing else ran.
    pub operations_per_second: f64,
    /// The memory's bandwidth.
    pub bytes_per_second: f64,
}

impl Roofline {
    /// The time if only these two mattered.
    pub fn seconds(&self) -> f64 {
        (self.operations / self.operations_per_second).max(self.bytes / self.bytes_per_second)
    }
}

/// The part of a launch that ran.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sample {
    /// The workgroups that ran to their end.
    pub workgroups: u32,
    /// Those of the whole launch.
    pub of: u32,
}

/// What one instruction costs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct InstructionCost {
    /// Its address in the code object's image.
    pub address: u64,
    /// Its assembly.
    pub text: String,
    /// The cost.
    pub cost: Cost,
}

/// What some code costs in a whole launch. Counts from a sample are scaled up.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Cost {
    /// The wave instructions that it runs.
    pub instructions: u64,
    /// Its passes through LDS.
    pub lds_passes: u64,
    /// Those of them that are for bank conflicts.
    pub bank_conflicts: u64,
    /// The 128-byte lines that each access to global memory touches, summed.
    pub lines: u64,
    /// Those of them beyond what the same bytes would fill.
    pub wasted_lines: u64,
    /// The bytes of scratch that it moves.
    pub scratch_bytes: u64,
    /// Its part of the time, by resource.
    pub(super) parts: [f64; Resource::ALL.len()],
}

/// Conflicts and wasted lines below this share are not worth a remedy.
const NOTABLE: f64 = 0.2;

impl Cost {
    /// Its part of the estimated time. The parts of all code add up to the time without the launch.
    pub fn seconds(&self) -> f64 {
        self.parts.iter().sum()
    }

    /// The resource for which most of that is spent.
    pub fn resource(&self) -> Resource {
        let part = |resource: &Resource| self.parts[*resource as usize];
        Resource::ALL
            .into_iter()
            .max_by(|a, b| part(a).total_cmp(&part(b)))
            .unwrap_or(Resource::Launch)
    }

    /// What is most likely to make it cheaper.
    pub fn remedy(&self) -> &'static str {
        let is_notable = |part: u64, whole: u64| part as f64 > NOTABLE * whole as f64;
        match self.resource() {
            Resource::Lds if is_notable(self.bank_conflicts, self.lds_passes) => {
                "its lanes meet in banks of LDS; pad each row, or swizzle the column with the row"
            }
            resource if !resource.serves_global_memory() => resource.remedy(),
            _ if self.scratch_bytes != 0 => {
                "it uses scratch; index local arrays with constants, or keep fewer values at once"
            }
            _ if is_notable(self.wasted_lines, self.lines) => {
                "it uses part of each cache line; let neighbouring lanes touch neighbouring, aligned addresses"
            }
            resource => resource.remedy(),
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.lds_passes += other.lds_passes;
        self.bank_conflicts += other.bank_conflicts;
        self.lines += other.lines;
        self.wasted_lines += other.wasted_lines;
        self.scratch_bytes += other.scratch_bytes;
        self.parts.iter_mut().zip(other.parts).for_each(|(part, other)| *part += other);
    }
}
