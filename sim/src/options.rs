//! How a simulated GPU schedules and checks its kernels.

const RESIDENCY: u32 = 256;
const SHUFFLED_RESIDENCY: u32 = 8;

/// The settings of a [`Gpu`](crate::Gpu).
///
/// ```
/// let mut options = wavesmith_sim::Options::default();
/// options.shuffle = Some(7);
/// options.residency = Some(4);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether the sanitizer runs. Bounds and the budget are checked either way. Default: on.
    pub checks: bool,
    /// A seed that shuffles the order of workgroups and waves. The launch then runs on one
    /// thread, so the same seed gives the same run. Default: none, workgroups start in order.
    pub shuffle: Option<u64>,
    /// The most workgroups that are resident at once. Default: 256, or 8 when shuffling.
    pub residency: Option<u32>,
    /// The wave instructions that may run without any workgroup ending, before the kernel is
    /// reported as never ending. Default: 250 million.
    pub budget: u64,
    /// The most CPU threads that one launch uses. Default: every core.
    pub threads: Option<usize>,
    /// The bytes that can be allocated at once. Default: 8 GiB.
    pub memory_bytes: u64,
    /// Whether each launch is also run on a literal build of its kernel, and fails with
    /// [`Error::Miscompiled`](crate::Error::Miscompiled) if the two differ. Default: off.
    pub verify: bool,
    /// Whether RDNA's float WMMA and dot products are a little off, as on real cards, where even
    /// small integers give -1.9999924 for -2. The error here is 2^-22 of the terms' summed
    /// magnitudes: a bound to test tolerances with, and not the hardware's bits. Default: off.
    pub inexact_products: bool,
}

impl Options {
    pub(crate) fn most_resident(&self) -> u32 {
        let usual = if self.shuffle.is_some() { SHUFFLED_RESIDENCY } else { RESIDENCY };
        self.residency.unwrap_or(usual).max(1)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            checks: true,
            shuffle: None,
            residency: None,
            budget: 250_000_000,
            threads: None,
            memory_bytes: 8 << 30,
            verify: false,
            inexact_products: false,
        }
    }
}
