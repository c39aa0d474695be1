//! One function applied at every position of up to four strided arrays.
//!
//! [`map!`](crate::map!) is all that most users need. Implement [`Map`] by hand to choose among
//! several functions at run time, and compile it with [`map_kernels!`](crate::map_kernels).

mod kernel;
mod line;
mod macros;
mod plan;
mod tile;

#[doc(hidden)]
pub use {
    kernel::run,
    line::{Line, run_line},
    plan::Plan,
    tile::run_tiles,
};

use crate::MAX_INPUTS;
use crate::agreed::{self, Size};
use crate::chunk::{self, Inputs, sealed::Tuple};
use crate::launch::{self, Operand};
use crate::tuned::Knob::MapChunks;
use bytemuck::Zeroable;
use plan::{Abilities, Division};
use wavesmith_device::launch::{KernelId, Launcher};
use wavesmith_device::prelude::*;

/// An element-wise operation.
pub trait Map {
    /// A tuple with one element of each input.
    type Inputs: Inputs;
    /// An element of the result.
    type Output: Element;
    /// What is the same at every position.
    type Parameters: Pod;

    /// The most elements in a [`Batch`], a power of two. It also holds 16 bytes at most.
    // Format 1 records neither of these, so the defaults have to stay.
    const MAX_WIDTH: usize = 16;
    /// Whether the code is short enough to be repeated for each of a work-item's batches.
    const IS_SHORT: bool = true;

    /// Maps a few positions.
    fn apply(batch: Batch<Self::Inputs>, parameters: Self::Parameters) -> Wide<Self::Output>;
}

/// A [`Map`] that has been compiled into a kernel.
///
/// # Safety
/// Only this crate's macros implement it.
#[diagnostic::on_unimplemented(note = "declare it in a kernel crate: `wavesmith_algorithms::map!`")]
pub unsafe trait MapKernel: Map {
    #[doc(hidden)]
    const KERNEL: KernelId;
    /// The kernels for a line and for tiles. Objects of the first release lack them.
    #[doc(hidden)]
    const SPECIAL: [KernelId; 2];
}

const fn width<M: Map>() -> usize {
    assert!(M::MAX_WIDTH.is_power_of_two(), "`MAX_WIDTH` must be a power of two");
    chunk::width(M::Inputs::LARGEST, chunk::width(size_of::<M::Output>(), M::MAX_WIDTH))
}

/// The bytes of the widest element that `M` reads or writes.
const fn largest<M: Map>() -> usize {
    1 << (M::Inputs::LARGEST | size_of::<M::Output>()).ilog2()
}

/// The chunks of a work-item when the arrays are contiguous.
const fn line_chunks<M: Map>() -> usize {
    match size_of::<M::Inputs>() * width::<M>() {
        _ if M::IS_SHORT => MapChunks.of(largest::<M>()),
        ..=16 => 4,
        _ => 2,
    }
}

/// The sizes that are particular to the kernel of `M`.
#[doc(hidden)]
pub const fn sizes<M: Map>() -> [Size; 5] {
    [
        ("map.width", width::<M>()),
        ("map.is_short", M::IS_SHORT as usize),
        ("map.chunks", line_chunks::<M>()),
        ("map.tile", tile::len(width::<M>())),
        ("map.joins_unaligned", chunk::JOINS_UNALIGNED as usize),
    ]
}

fn constants(inputs: &[Operand<'_>]) -> [Wide<u32>; MAX_INPUTS] {
    core::array::from_fn(|index| inputs.get(index).map_or(Wide::zeroed(), |input| input.constant))
}

/// The inputs at a few positions, held by one work-item.
pub struct Batch<I: Inputs> {
    chunks: I::Chunks,
    width: usize,
}

impl<I: Inputs> Batch<I> {
    /// Applies `function` at each position, with a copy of its code for each.
    #[inline]
    pub fn map<T: Element>(self, function: impl Fn(I) -> T) -> Wide<T> {
        let mut results = Wide::zeroed();
        chunk::each_place(self.width, |place| {
            chunk::set(&mut results, place, function(I::get(&self.chunks, place)));
        });
        results
    }

    /// Like [`Self::map`], with one copy of the code, for long functions.
    #[inline]
    pub fn map_rolled<T: Element>(mut self, function: impl Fn(I) -> T) -> Wide<T> {
        let mut results = Wide::zeroed();
        for _ in 0..self.width as u32 {
            tuning::unroll_by::<1>();
            // Registers cannot be indexed, so the elements move past one place.
            chunk::shift(&mut results, function(I::get(&self.chunks, 0)), self.width);
            I::shift(&mut self.chunks, self.width);
        }
        results
    }
}

/// Queues `M` over arrays of one shape.
///
/// # Safety
/// There is one input for each of `M::Inputs`. Every operand holds valid elements of its type,
/// aligned to their size, at each position of `shape`. No two positions of `output` are the same
/// element, and an input that overlaps `output` has exactly its layout.
pub unsafe fn launch<M: MapKernel, L: Launcher>(
    launcher: &L,
    shape: &[usize],
    inputs: &[Operand<'_>],
    output: Operand<'_>,
    parameters: M::Parameters,
) -> Result<(), L::Error> {
    let [width, is_short, chunks, tile, joins_unaligned] = const { sizes::<M>() };
    let [workgroup, width, is_short] = [agreed::STRIDED_WORKGROUP, width, is_short]
        .map(|size| agreed::of_kernel(launcher, M::KERNEL, size));
    // A launcher may not tell these, and an older kernel has none. A plan can do without them.
    let [told, tile, joins_unaligned] =
        [chunks, tile, joins_unaligned].map(|size| launcher.size(Some(M::KERNEL), size.0));
    let kernel = Abilities {
        workgroup: workgroup.1,
        width: width.1,
        line_chunks: told.filter(|_| is_short.1 != 0 || tile.is_some()),
        is_short: is_short.1 != 0,
        tile,
        joins_unaligned: joins_unaligned != Some(0),
    };
    let sizes = [workgroup, width, is_short, (chunks.0, told.unwrap_or(chunks.1))];
    let sizes = &sizes[..3 + usize::from(told.is_some())];
    let [line, tiles] = M::SPECIAL;
    let (kernel, (plan, workgroups)) = match Division::new(kernel, shape, inputs, &output) {
        Division::Nothing => return Ok(()),
        Division::Line((plan, workgroups)) => {
            let order = (&plan, parameters);
            // SAFETY: the kernel is `run_line::<M>`, and the caller vouches for the operands.
            return unsafe {
                launch::run(launcher, line, (workgroups, sizes), order, inputs, output)
            };
        }
        Division::Tiles(plan) => (tiles, plan),
        Division::Strided(plan) => (M::KERNEL, plan),
    };
    // SAFETY: the plan is that kernel's, and the caller vouches for the operands.
    unsafe {
        launch::run(launcher, kernel, (workgroups, sizes), (&plan, parameters), inputs, output)
    }
}
