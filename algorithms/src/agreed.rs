//! The sizes that a host's plan and a kernel must agree on.
//!
//! A code object records those that it was built with, and the host plans with the loaded
//! module's. So the values can be tuned freely, but the names are part of the stored format.

use crate::sizes::{MAP_CHUNKS, tile_side};
use crate::{Tiling, launch};
use wavesmith_device::launch::{KernelId, Launcher};

/// A size's name in the code object, and a value of it.
pub(crate) type Size = (&'static str, usize);

pub(crate) const STRIDED_WORKGROUP: Size = ("strided.workgroup", launch::WORKGROUP);
pub(crate) const CHUNKS_OF_MAP: Size = ("map.chunks", MAP_CHUNKS);

/// For elements of 1, 2, 4, 8 and 16 bytes.
pub(crate) const TRANSPOSE_SIDES: [Size; 5] = [
    ("transpose.side.1", tile_side(1)),
    ("transpose.side.2", tile_side(2)),
    ("transpose.side.4", tile_side(4)),
    ("transpose.side.8", tile_side(8)),
    ("transpose.side.16", tile_side(16)),
];

/// `size` as `kernel` was built with it, or as it is if the launcher does not say.
pub(crate) fn of_kernel(launcher: &impl Launcher, kernel: KernelId, size: Size) -> Size {
    (size.0, launcher.size(Some(kernel), size.0).unwrap_or(size.1))
}

wavesmith_device::__record!("wavesmith.sizes.strided", &[], &[STRIDED_WORKGROUP, CHUNKS_OF_MAP]);
wavesmith_device::__record!("wavesmith.sizes.transpose", &[], &TRANSPOSE_SIDES);
wavesmith_device::__record!("wavesmith.sizes.tiling", &[], &Tiling::CURRENT.sizes());
