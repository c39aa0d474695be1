use crate::{Finding, Miscompilation};

/// Why a call on a simulated GPU failed.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The kernel did something wrong, and was stopped. Memory stays readable.
    #[error("{0}")]
    Fault(Box<Finding>),
    /// The kernel ran, and did not do what its literal build does.
    #[error("{0}")]
    Miscompiled(Box<Miscompilation>),
    /// The allocation does not fit.
    #[error(
        "the simulated GPU cannot allocate {requested} bytes with {free} of {capacity} free; \
         free other buffers, or raise the simulator's `memory_bytes` option if the host has room"
    )]
    OutOfMemory {
        /// The size asked for.
        requested: u64,
        /// What was left.
        free: u64,
        /// [`Options::memory_bytes`](crate::Options::memory_bytes).
        capacity: u64,
    },
    /// The host named memory that is not allocated.
    #[error("invalid GPU address: {0}")]
    InvalidAddress(String),
    /// The grid, the workgroup size or the arguments do not suit the kernel.
    #[error("invalid launch: {0}")]
    InvalidLaunch(String),
    /// An option or a variable has a value that makes no sense.
    #[error("{0}")]
    InvalidOption(String),
    /// The code object cannot run on this GPU.
    #[error("cannot load the code object: {0}")]
    Unloadable(String),
    /// The code object has no such kernel.
    #[error(transparent)]
    Object(#[from] wavesmith_object::Error),
    /// The toolchain, whose LLVM decodes instructions, is missing.
    #[error(transparent)]
    Toolchain(#[from] wavesmith_toolchain::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
