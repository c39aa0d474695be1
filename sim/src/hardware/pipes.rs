//! How fast the parts of a compute unit work, in each family.
//!
//! A *unit* is four SIMDs and their LDS: a compute unit on gfx9, and a workgroup processor on RDNA.
//! The rates are from AMD's ISA manuals and white papers, and from LLVM's `SISchedule.td`.

use wavesmith_object::Family;

#[derive(Clone, Copy)]
pub(crate) struct Pipes {
    pub(crate) family: Family,
    /// The compute units in a unit. Each has an L1, and adds a pass a clock to the LDS.
    pub(crate) compute_units: u32,
    /// The lanes that a SIMD works on in one clock.
    pub(crate) simd_lanes: u32,
    /// The scalar instructions that a unit issues in one clock.
    pub(crate) scalar_pipes: u32,
    /// The clocks between a lone wave's instructions. On RDNA it is 1, or 5 if one needs the last.
    pub(crate) issue: u32,
    /// How many times longer these take than an `f32` addition.
    pub(crate) transcendental: u32,
    pub(crate) double: u32,
    pub(crate) integer_product: u32,
    pub(crate) l1_line_bytes: u64,
    pub(crate) l1_bytes_a_clock: u64,
    /// The lanes whose addresses the L1 takes in one clock: if they are in order, and if not.
    pub(crate) addresses_a_clock: [u32; 2],
}

impl Pipes {
    pub(crate) const SIMDS: u32 = 4;
    /// Assumed, as is the next: gpu-benches measures neither.
    pub(crate) const LDS_LATENCY: u64 = 64;
    pub(crate) const SCALAR_CACHE_LATENCY: u64 = 48;
    pub(crate) const SCALAR_CACHE_BYTES: u64 = 16 << 10;
    /// What is left of a lone wave's time in `gpu-stream`'s `read` kernel, beside its loads.
    pub(crate) const WORKGROUP_START: u64 = 64;
    /// The instructions after a branch that is taken must be fetched.
    pub(crate) const BRANCH_LATENCY: u64 = 16;

    pub(crate) fn of(family: Family) -> Self {
        let gfx9 = Self {
            family,
            compute_units: 1,
            simd_lanes: 16,
            scalar_pipes: 1,
            issue: 4,
            transcendental: 4,
            double: 1,
            integer_product: 1,
            l1_line_bytes: 64,
            l1_bytes_a_clock: 64,
            addresses_a_clock: [16, 4],
        };
        let rdna = Self {
            compute_units: 2,
            simd_lanes: 32,
            scalar_pipes: 4,
            issue: 2,
            double: 16,
            integer_product: 4,
            l1_line_bytes: 128,
            l1_bytes_a_clock: 128,
            addresses_a_clock: [32, 8],
            ..gfx9
        };
        match family {
            Family::Vega | Family::Cdna1 => Self { double: 2, integer_product: 4, ..gfx9 },
            Family::Cdna2 => gfx9,
            Family::Cdna3 => Self { l1_line_bytes: 128, ..gfx9 },
            Family::Cdna4 => Self { l1_line_bytes: 128, transcendental: 2, ..gfx9 },
            Family::Rdna1 | Family::Rdna2 => rdna,
            _ => Self { double: 32, ..rdna },
        }
    }
}
