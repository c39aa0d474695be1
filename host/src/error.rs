use crate::{Arch, Panic};

/// The result of every call that can fail.
#[doc(alias("hipGetLastError", "hipPeekAtLastError"))]
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the cause and the remedy.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[doc(alias("hipError_t", "hipGetErrorString"))]
pub enum Error {
    /// A kernel panicked. What it wrote is incomplete; the device stays usable.
    #[error("{0}")]
    Panic(Box<Panic>),
    /// The simulator stopped a kernel that did something wrong. The device stays usable.
    #[cfg(feature = "sim")]
    #[error("{0}")]
    Fault(Box<wavesmith_sim::Finding>),
    /// A kernel did not do what its literal build does, which `WAVESMITH_VERIFY=1` checks. The
    /// device stays usable.
    #[cfg(feature = "sim")]
    #[error("{0}")]
    Miscompiled(Box<wavesmith_sim::Miscompilation>),
    /// An allocation does not fit. A smaller one, or the same after others are dropped, may.
    #[error("cannot allocate {bytes} bytes: {cause}")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size asked for.
        bytes: u64,
        /// The driver's or the simulator's own error.
        cause: Box<Error>,
    },
    /// The GPU's runtime refused a call.
    #[error(transparent)]
    Driver(Box<DriverError>),
    /// The simulator refused a call.
    #[cfg(feature = "sim")]
    #[error(transparent)]
    Simulator(Box<wavesmith_sim::Error>),
    /// No HIP library could be loaded.
    #[error(
        "cannot load the HIP runtime; install ROCm 5.7 or later, set WAVESMITH_HIP_LIBRARY to its \
         libamdhip64.so, or set WAVESMITH_DEVICE=sim to simulate. Tried:\n  {}",
        tried.join("\n  ")
    )]
    #[non_exhaustive]
    NoLibrary {
        /// Each candidate, and what was wrong with it.
        tried: Vec<String>,
    },
    /// The device asked for does not exist, or is not supported.
    #[error("{0}")]
    NoDevice(String),
    /// None of the code objects is for the device's architecture.
    #[error(
        "{name} has no code for {needed}, only for [{}]; build it again with {remedy}",
        available.join(", ")
    )]
    #[non_exhaustive]
    NoCodeObject {
        /// What was being loaded.
        name: String,
        /// The device's architecture.
        needed: Arch,
        /// The targets that there is code for.
        available: Vec<String>,
        /// The setting that adds the missing one.
        remedy: String,
    },
    /// A code object is damaged, or lacks the kernel asked for.
    #[error(transparent)]
    Object(#[from] wavesmith_object::Error),
    /// A launch was refused before it reached the device.
    #[error("cannot launch `{kernel}`: {problem}")]
    #[non_exhaustive]
    Launch {
        /// The kernel's name.
        kernel: String,
        /// The limit or the argument at fault.
        problem: String,
    },
    /// A communicator cannot start, or has failed for good: its library is missing, its ranks
    /// disagree, or one of them is late or gone. The device stays usable.
    #[error("{0}")]
    Communication(String),
    /// An argument or an environment variable has a value that cannot be used.
    #[error("{0}")]
    Invalid(String),
}

/// `unwrap`, and a `main` that returns the error, print it this way.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// The panic, if a kernel panicked.
    pub fn as_panic(&self) -> Option<&Panic> {
        match self {
            Self::Panic(panic) => Some(panic),
            _ => None,
        }
    }

    pub(crate) fn is_for_want_of_memory(&self) -> bool {
        matches!(self, Self::OutOfMemory { .. })
            || matches!(self, Self::Driver(it) if it.lacks_memory)
    }

    /// Whether a kernel went wrong while it ran, as opposed to a call being refused.
    pub fn is_kernel_failure(&self) -> bool {
        match self {
            Self::Panic(_) => true,
            #[cfg(feature = "sim")]
            Self::Fault(_) | Self::Miscompiled(_) => true,
            Self::Driver(error) => error.kernel_failed,
            _ => false,
        }
    }
}

/// A call that the GPU's runtime refused.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{call} failed with {name} ({code}); {remedy}")]
#[non_exhaustive]
pub struct DriverError {
    /// The function, such as `hipMalloc`.
    pub call: &'static str,
    /// The runtime's number for the error.
    pub code: i32,
    /// The runtime's name for it, such as `hipErrorOutOfMemory`.
    #[doc(alias = "hipGetErrorName")]
    pub name: String,
    /// What to do about it.
    pub remedy: &'static str,
    pub(crate) kernel_failed: bool,
    pub(crate) lacks_memory: bool,
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::Driver(Box::new(error))
    }
}
