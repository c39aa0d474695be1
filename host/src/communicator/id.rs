//! What ranks find each other by.

use super::rccl::{ID_BYTES, Rccl};
use crate::{Backend, Device, Error, Result};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{fmt, process};

const LOCAL_MARK: &[u8] = b"wavesmith, within one process";

/// What the ids of this process start with, if no library made them.
static LOCAL_PREFIX: LazyLock<Vec<u8>> = LazyLock::new(|| {
    [LOCAL_MARK, &RandomState::new().hash_one(process::id()).to_le_bytes()].concat()
});

/// What the ranks of one communicator find each other by. One of them makes it, the launcher shares
/// its bytes, and each passes it to [`Communicator::join`](crate::Communicator::join).
///
/// It holds a network address of the process that made it, which must live until all have joined.
/// It serves for one communicator.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "ncclUniqueId")]
pub struct CommunicatorId([u8; ID_BYTES]);

impl CommunicatorId {
    /// The length of its bytes.
    pub const BYTES: usize = ID_BYTES;

    /// A new id for devices of this one's kind.
    #[doc(alias = "ncclGetUniqueId")]
    pub fn new(device: &Device) -> Result<Self> {
        match device.driver().backend() {
            Backend::Simulator => Ok(Self::local()),
            backend @ (Backend::Hip | Backend::Cuda) => {
                Rccl::load(backend)?.new_id(device).map(Self)
            }
        }
    }

    /// The id that [`Self::to_bytes`] gave these for.
    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        Self(bytes)
    }

    /// Its bytes. On a GPU they are those of an `ncclUniqueId`.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        self.0
    }

    /// One for ranks that need no library.
    pub(super) fn local() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let start = [&LOCAL_PREFIX[..], &MADE.fetch_add(1, Relaxed).to_le_bytes()].concat();
        Self(std::array::from_fn(|at| start.get(at).copied().unwrap_or(0)))
    }

    /// Whether a device of this back end can find other ranks by it.
    pub(super) fn check(&self, backend: Backend) -> Result<()> {
        let problem = match (backend, self.0.starts_with(LOCAL_MARK)) {
            _ if self.0 == [0; ID_BYTES] => {
                "the id is all zeros; make it on one rank, and share it before the others join"
            }
            (Backend::Simulator, true) if !self.0.starts_with(&LOCAL_PREFIX) => {
                "simulated ranks must be in one process, and this id is from another; \
                 give each rank a thread, as `Communicator::run` does, or use real GPUs"
            }
            (Backend::Simulator, false) => {
                "this rank's device is simulated, but the id is not a simulator's; \
                 if this machine has a GPU, WAVESMITH_DEVICE=hip says why it is not used"
            }
            (Backend::Hip | Backend::Cuda, true) => {
                "this rank has a GPU, but the id was made for a simulator; \
                 if that rank's machine has a GPU, WAVESMITH_DEVICE=hip says why it is not used"
            }
            (Backend::Simulator, true) | (Backend::Hip | Backend::Cuda, false) => return Ok(()),
        };
        Err(Error::Invalid(problem.into()))
    }
}

/// Whoever has the bytes can join, so logs do not get them.
impl fmt::Debug for CommunicatorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CommunicatorId").finish_non_exhaustive()
    }
}
