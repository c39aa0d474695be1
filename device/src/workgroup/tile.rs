//! Tiles: `N` items in the registers of each work-item, and moving them.

use super::{barrier, len};
use crate::lds::Lds;
use crate::memory::{self, Access, Slot};
use crate::tuning::{array, repeat};
use crate::{Element, WAVE_SIZE, wave, work_item};
use bytemuck::Pod;

/// How a tile of `workgroup::len() * N` items is dealt out, `N` to each work-item.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrangement {
    /// Each work-item has consecutive items. It suits scans, and is coalesced while they make up
    /// 16 bytes or less.
    Blocked,
    /// The items go round the workgroup. Always coalesced.
    Striped,
    /// Each wave has consecutive items, which go round its lanes. Always coalesced.
    WaveStriped,
}

impl Arrangement {
    /// Where in the tile the calling work-item's `N` items are.
    #[inline]
    pub fn positions<const N: usize>(self) -> [usize; N] {
        let rank = work_item::rank();
        let (first, step) = match self {
            Self::Blocked => (rank * N, 1),
            Self::Striped => (rank, len()),
            Self::WaveStriped => (rank / WAVE_SIZE * WAVE_SIZE * N + rank % WAVE_SIZE, wave::len()),
        };
        array(|item| first + item * step)
    }
}

/// The calling work-item's items of the tile at the start of `from`. Those past its end are `fill`.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// use workgroup::Arrangement::Blocked;
///
/// #[kernel(workgroup = 256)]
/// pub fn double(x: &[f32], y: &[Slot<f32>]) {
///     for tile in grid::stride_by_workgroup(x.len().div_ceil(1024)) {
///         let items: [f32; 4] = workgroup::load(&x[tile * 1024..], Blocked, 0.0);
///         workgroup::store(&y[tile * 1024..], Blocked, items.map(|x| 2.0 * x));
///     }
/// }
/// ```
#[inline]
#[doc(alias = "block_load")]
pub fn load<T: Element, const N: usize>(from: &[T], arrangement: Arrangement, fill: T) -> [T; N] {
    let positions = arrangement.positions::<N>();
    if from.len() < len() * N {
        return memory::gather(from, positions, fill);
    }
    // SAFETY: positions lie within a tile, and `from` holds a whole one.
    unsafe {
        if arrangement == Arrangement::Blocked {
            memory::read(Access::Unaligned, from.as_ptr().add(work_item::rank() * N).cast())
        } else {
            array(|i| *from.get_unchecked(positions[i]))
        }
    }
}

/// Writes the calling work-item's items to the tile at the start of `to`. Those past its end are
/// dropped.
#[inline]
#[doc(alias = "block_store")]
pub fn store<T: Pod, Space, const N: usize>(
    to: &[Slot<T, Space>],
    arrangement: Arrangement,
    items: [T; N],
) {
    let positions = arrangement.positions::<N>();
    if to.len() < len() * N {
        repeat::<N>(|i| {
            if let Some(slot) = to.get(positions[i]) {
                slot.set(items[i]);
            }
        });
    } else if arrangement == Arrangement::Blocked {
        // SAFETY: `to` holds a whole tile of slots, which may be written through a shared borrow.
        unsafe {
            let mine = to.as_ptr().add(work_item::rank() * N);
            memory::write(Access::Unaligned, mine.cast_mut().cast(), items);
        }
    } else {
        // SAFETY: positions lie within a tile, and `to` holds a whole one.
        repeat::<N>(|i| unsafe { to.get_unchecked(positions[i]) }.set(items[i]));
    }
}

/// Skips a slot after every 32, so that blocked items fall in different LDS banks.
#[inline]
const fn padded(position: usize) -> usize {
    position + position / 32
}

/// The slots of scratch that [`exchange`] and [`scatter`] need, for `items` in each work-item.
pub const fn exchange_scratch(workgroup_len: usize, items: usize) -> usize {
    padded(workgroup_len * items)
}

/// Moves each item to the given position of the tile, and deals the tile out again. `scratch` is
/// free for other uses afterwards.
///
/// # Panics
/// If `scratch` is shorter than [`exchange_scratch`], or a position is beyond the tile.
#[inline]
#[track_caller]
pub fn scatter<T: Pod, const N: usize>(
    items: [T; N],
    positions: [usize; N],
    to: Arrangement,
    scratch: &[Lds<T>],
) -> [T; N] {
    if size_of::<T>() == 0 {
        return items;
    }
    assert!(
        scratch.len() >= exchange_scratch(len(), N),
        "the scratch LDS is too short; size it with `workgroup::exchange_scratch`"
    );
    // One test for all the items keeps their stores together.
    let mut furthest = 0;
    repeat::<N>(|i| furthest = furthest.max(positions[i]));
    assert!(furthest < len() * N || N == 0, "an item's position is beyond the tile");
    // SAFETY: every position is within the tile, for which `scratch` is long enough.
    let slot = |position| unsafe { scratch.get_unchecked(padded(position)) };
    repeat::<N>(|i| slot(positions[i]).set(items[i]));
    barrier();
    let mine = to.positions::<N>();
    let items = array(|i| slot(mine[i]).get());
    barrier();
    items
}

/// Deals a tile out in another arrangement. `scratch` is free for other uses afterwards.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// use workgroup::Arrangement::{Blocked, Striped};
///
/// /// Sixteen consecutive items for each of 256 work-items, with coalesced loads.
/// fn load_blocked(x: &[f32]) -> [f32; 16] {
///     let scratch = lds!(f32; workgroup::exchange_scratch(256, 16));
///     workgroup::exchange(workgroup::load(x, Striped, 0.0), Striped, Blocked, scratch)
/// }
/// ```
///
/// # Panics
/// If `scratch` is shorter than [`exchange_scratch`].
#[inline]
#[track_caller]
#[doc(alias = "block_exchange")]
pub fn exchange<T: Pod, const N: usize>(
    items: [T; N],
    from: Arrangement,
    to: Arrangement,
    scratch: &[Lds<T>],
) -> [T; N] {
    if from == to { items } else { scatter(items, from.positions(), to, scratch) }
}
