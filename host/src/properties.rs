//! What a device is.

use wavesmith_object::Arch;

/// What runs a device's kernels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// An AMD GPU, through the HIP runtime.
    Hip,
    /// The CPU, through the simulator.
    Simulator,
    /// An NVIDIA GPU, through its driver. It takes the `cuda` feature.
    Cuda,
}

/// The facts about a device that never change.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "hipDeviceProp_t")]
pub struct Properties {
    /// What runs its kernels.
    pub backend: Backend,
    /// The runtime's number for it.
    #[doc(alias = "hipGetDevice")]
    pub index: usize,
    /// Its product name.
    pub name: String,
    /// Its architecture, which also gives the wave size.
    pub arch: Arch,
    /// The architecture with its feature settings, such as `gfx90a:sramecc+:xnack-`.
    #[doc(alias = "gcnArchName")]
    pub target: String,
    /// Its compute units. On RDNA, HIP counts workgroup processors, which are pairs of them.
    #[doc(alias = "multiProcessorCount")]
    pub compute_units: u32,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// The most LDS that one workgroup can have.
    pub lds_bytes: u32,
    /// The most work-items in one workgroup.
    pub max_workgroup_size: u32,
}
