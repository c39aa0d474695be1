//! What HIP's runtime gives a kernel through its hidden arguments: `printf`, `assert`, `malloc` and
//! the grid-wide barrier. The layouts are those that AMD's device libraries expect.

mod grid_barrier;
mod hostcall;
mod printf;

use crate::memory::{self, Allocation};
use crate::{MemoryKind, error::Error};
use grid_barrier::GridBarrier;
use hostcall::Hostcall;
use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use wavesmith_object::Kernel;

const HEAP_STATE_BYTES: u64 = 128 << 10;

/// Zeroed memory of the runtime, which is freed when this is dropped.
struct Block(Arc<Allocation>);

impl Block {
    fn new(len: u64) -> Option<Self> {
        memory::allocate(len, MemoryKind::Services, false, None, 0..len).map(Self)
    }

    fn get(&self, offset: u64) -> u64 {
        let mut bytes = [0; 8];
        self.0.read(offset, &mut bytes);
        u64::from_le_bytes(bytes)
    }

    fn set(&self, offset: u64, words: &[u64]) {
        self.0.write(offset, bytemuck::cast_slice(words));
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        memory::free(self.0.address);
    }
}

/// The memory behind one GPU's device `malloc`, which outlives launches.
pub(crate) struct Heap {
    state: OnceLock<Option<Block>>,
    blocks: Mutex<Vec<Block>>,
    most_bytes: u64,
}

impl Heap {
    pub(crate) fn new(most_bytes: u64) -> Self {
        Self { state: OnceLock::new(), blocks: Mutex::default(), most_bytes }
    }

    /// Frees `address` unless it is null, and otherwise allocates. A failure gives null.
    fn request(&self, address: u64, len: u64) -> u64 {
        let mut blocks = self.blocks.lock().unwrap_or_else(PoisonError::into_inner);
        blocks.retain(|block| block.0.address != address);
        let used: u64 = blocks.iter().map(|block| block.0.len).sum();
        let block = (address == 0 && len <= self.most_bytes - used).then(|| Block::new(len));
        block.flatten().map_or(0, |block| blocks.push_mut(block).0.address)
    }
}

/// The services of one launch. Only those that its kernel declares exist.
pub(crate) struct Services {
    heap: Arc<Heap>,
    hostcall: Option<Mutex<Hostcall>>,
    grid: Option<Block>,
    grid_barrier: GridBarrier,
}

impl Services {
    /// At most `waves` are resident at once. A cooperative launch gives its workgroups and work-items.
    pub(crate) fn new(
        kernel: &Kernel,
        heap: &Arc<Heap>,
        waves: u64,
        cooperative: Option<(u32, u64)>,
    ) -> Result<Self, Error> {
        let full = || Error::InvalidLaunch("the host is out of memory".into());
        let calls = kernel.arguments.iter().any(|it| it.kind == "hidden_hostcall_buffer");
        let hostcall = calls.then(|| Hostcall::new(waves).ok_or_else(full)).transpose()?;
        let grid = cooperative.map(|(workgroups, work_items)| {
            // The one grid among all that were launched together, and two barriers of zeros.
            let block = Block::new(64).ok_or_else(full)?;
            block.set(0, &[block.0.address + 56, 1 << 32, 0, work_items, 0, workgroups.into()]);
            Ok::<_, Error>(block)
        });
        Ok(Self {
            heap: heap.clone(),
            hostcall: hostcall.map(Mutex::new),
            grid: grid.transpose()?,
            grid_barrier: GridBarrier::default(),
        })
    }

    /// The value of a hidden argument, such as `heap_v1`; zero for a service that is not there.
    pub(crate) fn pointer(&self, name: &str) -> u64 {
        let address = |block: &Option<Block>| block.as_ref().map_or(0, |block| block.0.address);
        match name {
            "hostcall_buffer" => self.with_hostcall(|hostcall| hostcall.address()).unwrap_or(0),
            "heap_v1" => address(self.heap.state.get_or_init(|| Block::new(HEAP_STATE_BYTES))),
            "multigrid_sync_arg" => address(&self.grid),
            _ => 0,
        }
    }

    /// Whether an address is in the state of a cooperative launch.
    pub(crate) fn is_grid(&self, address: u64) -> bool {
        self.grid.as_ref().is_some_and(|grid| address.wrapping_sub(grid.0.address) < grid.0.len)
    }

    /// Only a cooperative launch has one.
    pub(crate) fn grid_barrier(&self) -> Option<&GridBarrier> {
        self.grid.as_ref().map(|_| &self.grid_barrier)
    }

    fn with_hostcall<R>(&self, work: impl FnOnce(&mut Hostcall) -> R) -> Option<R> {
        Some(work(&mut self.hostcall.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Answers the calls that waves have made. A wave that waits for an answer sleeps, so that is
    /// when to look.
    pub(crate) fn serve(&self) {
        self.with_hostcall(|hostcall| hostcall.serve(&self.heap));
    }

    /// Writes what the kernel printed. Workers cannot, as the launching thread may hold the locks.
    pub(crate) fn print(&self) {
        self.with_hostcall(|hostcall| {
            let [out, errors] = std::mem::take(&mut hostcall.printed);
            let _ = std::io::stdout().write_all(&out).and_then(|()| std::io::stdout().flush());
            let _ = std::io::stderr().write_all(&errors);
        });
    }
}
