use crate::WAVE_SIZE;
use crate::arch::{self, Mask};
use core::ops::{BitAnd, BitOr, BitXor, Not};

/// A set of a wave's lanes. It has [`WAVE_SIZE`] bits, so the same code fits both wave sizes.
///
/// ```
/// # use wavesmith_device::wave::LaneMask;
/// let mask = LaneMask::from_bits(0b10110) & !LaneMask::below(2);
/// assert_eq!((mask.count(), mask.first(), mask.last()), (2, Some(2), Some(4)));
/// assert!(mask.lanes().eq([2, 4]));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct LaneMask(pub(crate) Mask);

impl LaneMask {
    /// No lane.
    pub const NONE: Self = Self(0);
    /// Every lane.
    pub const ALL: Self = Self(Mask::MAX);

    /// Lane `i` for each set bit `i`. Bits beyond the wave are dropped.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits as Mask)
    }

    /// Bit `i` for each lane `i`.
    #[inline]
    #[allow(clippy::unnecessary_cast, reason = "a mask has 32 bits on some architectures")]
    pub const fn bits(self) -> u64 {
        self.0 as u64
    }

    /// The lanes `0..lane`.
    #[inline]
    pub const fn below(lane: usize) -> Self {
        if lane < WAVE_SIZE { Self(!(Mask::MAX << lane)) } else { Self::ALL }
    }

    /// Whether it holds no lane.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it holds this lane.
    #[inline]
    pub const fn contains(self, lane: usize) -> bool {
        lane < WAVE_SIZE && self.0 >> lane & 1 != 0
    }

    /// The number of its lanes. For an integer, use `count_ones`.
    #[inline]
    #[doc(alias("__popc", "__popcll"))]
    pub const fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Its lowest lane, counted from 0. For an integer, use `trailing_zeros`.
    #[inline]
    #[doc(alias("__ffs", "__ffsll"))]
    pub const fn first(self) -> Option<usize> {
        if self.is_empty() { None } else { Some(self.0.trailing_zeros() as usize) }
    }

    /// Its highest lane. For an integer, use `leading_zeros`.
    #[inline]
    #[doc(alias("__clz", "__clzll"))]
    pub const fn last(self) -> Option<usize> {
        if self.is_empty() { None } else { Some(self.0.ilog2() as usize) }
    }

    /// The number of its lanes below the calling one.
    #[inline]
    pub fn rank(self) -> usize {
        arch::count_below(self.0) as usize
    }

    /// Its lanes, lowest first.
    #[inline]
    pub fn lanes(mut self) -> impl Iterator<Item = usize> {
        core::iter::from_fn(move || {
            let lane = self.first()?;
            self.0 &= self.0 - 1;
            Some(lane)
        })
    }
}

impl Not for LaneMask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! set_operations {
    ($($operation:ident::$method:ident),*) => {$(
        impl $operation for LaneMask {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
set_operations!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);
