//! The shapes of tile that each type is multiplied in, on the GPU being compiled for.

use crate::agreed::Size;
use crate::tuned::Knob;
use wavesmith_device::WAVE_SIZE;
use wavesmith_device::tile::{self, TileElement};

pub const LARGE: usize = 0;
pub const MEDIUM: usize = 1;
pub const SMALL: usize = 2;
/// For a few rows, and for batches of little matrices.
pub const TINY: usize = 3;
pub const COUNT: usize = 4;
/// Square, with 256 work-items, as [`multiply`](super::multiply) promises. It has no kernel of its own.
pub const BY_HAND: usize = COUNT;

const NVIDIA: bool = cfg!(wavesmith_family = "nvidia");
const CDNA4: bool = cfg!(wavesmith_family = "cdna4");
const CDNA3: bool = cfg!(wavesmith_family = "cdna3");
const RDNA4: bool = cfg!(wavesmith_family = "rdna4");
const WIDE_WAVES: bool = WAVE_SIZE == 64;

/// A type with shapes. Integers with no matrix cores have fewer, which keeps builds short.
pub trait Kind: TileElement {
    const IS_FLOAT: bool;
    /// Whether it is an 8-bit float that the GPU has no instruction to multiply.
    const IS_WIDENED: bool =
        Self::IS_FLOAT && size_of::<Self>() == 1 && !Self::HAS_MATRIX_INSTRUCTION;
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// In elements.
    pub(super) depth: usize,
    pub(super) waves_down: usize,
    pub(super) waves_across: usize,
    pub(super) stages: usize,
    /// Whether the loop is compiled for each way round that the factors can lie.
    pub(super) is_specialised: bool,
    /// Whether it has a kernel.
    pub(super) exists: bool,
    /// The waves that must fit on a SIMD.
    pub waves_per_eu: usize,
    /// About how many products a compute unit makes in a clock.
    rate: usize,
}

impl Shape {
    pub const fn of<T: Kind>(shape: usize) -> Self {
        let (size, on_cores) = (size_of::<T>(), T::USES_MATRIX_CORES);
        // Widening takes registers that the largest tiles cannot spare.
        let is_narrow = on_cores && size <= 2 && (NVIDIA || !T::IS_WIDENED);
        let side = if T::IS_WIDENED && !on_cores && shape == MEDIUM {
            64
        } else {
            Knob::MultiplySide.of(size)
        };
        let is_float = T::IS_FLOAT;
        let has_large = is_narrow || NVIDIA && is_float && (size == 4 || on_cores);
        #[rustfmt::skip]
        let (rows, columns, waves_down, waves_across, stages) = match shape {
            LARGE if is_narrow && NVIDIA          => (128, 128, 2, 2, 3),
            LARGE if is_narrow && CDNA4           => (256, 256, 2, 4, 2),
            LARGE if is_narrow && WIDE_WAVES      => (256, 256, 2, 4, 1),
            LARGE if is_narrow                    => (256, 128, 4, 2, 1),
            LARGE if NVIDIA && size == 4          => (128, 128, 1, 4, 2),
            LARGE if NVIDIA && size == 8          => (128,  64, 2, 2, 2),
            MEDIUM if NVIDIA && on_cores          => (64, 64, 2, 2, 2),
            MEDIUM if NVIDIA && has_large         => (64, 64, 1, 2, 2),
            SMALL if NVIDIA                       => (32, 32, 1, 1, 2),
            SMALL if on_cores || WIDE_WAVES       => (64, 64, 2, 2, 1),
            SMALL if size == 4                    => (64, 64, 1, 2, 1),
            SMALL                                 => (64, 64, 1, 4, 1),
            TINY if NVIDIA && size < 8            => (16, 32, 1, 1, 2),
            TINY                                  => (16, 32, 1, 1, 1),
            _ if WIDE_WAVES && on_cores           => (side, side, 2, 2, 1),
            // Plain arithmetic reads least from LDS if a lane has 8 rows by 8 columns.
            _ if WIDE_WAVES                       => (side, side, 1, 4, 1),
            _ if on_cores || NVIDIA || side < 128 => (side, side, 2, 4, 1),
            _                                     => (side, side, 1, 8, 1),
        };
        let exists = match shape {
            LARGE => has_large,
            SMALL if NVIDIA => has_large,
            SMALL => size < 8 && (is_float || on_cores),
            _ => true,
        };
        let rate = match (on_cores, size) {
            (true, 1 | 2) if CDNA4 => 4096 / size,
            (true, 1 | 2) if CDNA3 || NVIDIA => 2048 / size,
            (true, 1 | 2) if WIDE_WAVES || RDNA4 => 512,
            (true, 1 | 2) => 256,
            (true, _) => 128,
            (false, 8) => 16,
            (false, _) => {
                if NVIDIA {
                    128
                } else {
                    64
                }
            }
        };
        Self {
            rows,
            columns,
            depth: 128 / size,
            waves_down,
            waves_across,
            stages,
            is_specialised: stages > 1 && size > 1 && is_float,
            exists,
            waves_per_eu: match shape {
                MEDIUM | SMALL | TINY if NVIDIA && size == 2 && on_cores => 5,
                _ => 1,
            },
            rate,
        }
    }

    pub const fn workgroup(self) -> usize {
        self.waves_down * self.waves_across * WAVE_SIZE
    }

    /// What the host plans with, starting with the workgroup. A shape with no kernel has no rate.
    pub const fn sizes(self) -> [Size; 6] {
        [
            ("product.workgroup", self.workgroup()),
            ("product.rows", self.rows),
            ("product.columns", self.columns),
            ("product.depth", self.depth),
            ("product.rate", if self.exists { self.rate } else { 0 }),
            ("product.alignment", tile::ALIGNMENT),
        ]
    }
}
