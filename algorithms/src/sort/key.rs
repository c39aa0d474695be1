//! From a key's bits to a number that is ordered as the keys are.

use wavesmith_device::bytemuck::Zeroable;
use wavesmith_device::num_traits::PrimInt;
use wavesmith_device::prelude::*;

/// An unsigned integer that carries keys of its size.
pub trait Bits: Real + PrimInt + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! bits {
    ($($type:ty),*) => {$(
        impl sealed::Sealed for $type {}
        impl Bits for $type {}
    )*};
}
bits!(u8, u16, u32, u64);

/// How the bits of a key are ordered. As in NumPy, the two zeros of a float are equal, and every
/// NaN is equal to the others and above infinity.
///
/// ```
/// # use wavesmith_algorithms::sort::KeyOrder;
/// assert_ne!(KeyOrder::of::<i32>(), KeyOrder::of::<f32>());
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[bytemuck(crate = "wavesmith_device::bytemuck")]
#[repr(C)]
pub struct KeyOrder {
    /// The bits of the least integer; zero for a float.
    least: u64,
    /// The bits of a float's infinity; zero for an integer.
    infinity: u64,
}

impl KeyOrder {
    /// The ascending order of `T`, which has 8 bytes at most.
    pub fn of<T: Real>() -> Self {
        let bits = |value: T| {
            let mut bytes = [0; 8];
            bytes[..size_of::<T>()].copy_from_slice(wavesmith_device::bytemuck::bytes_of(&value));
            u64::from_le_bytes(bytes)
        };
        const { assert!(size_of::<T>() <= 8, "a key can have 64 bits at most") };
        match f32::NAN.cast::<T>().is_nan() {
            true => Self { least: 0, infinity: bits(T::GREATEST) },
            false => Self { least: bits(T::LEAST), infinity: 0 },
        }
    }

    /// How many of some sorted keys come before `key`, or with `counts_equals`, do not come after it.
    #[inline]
    pub fn place_among<K: Bits>(self, sorted: &[K], key: K, counts_equals: bool) -> usize {
        let [wanted] = self.ranks([key]);
        sorted.partition_point(|&other| {
            let [rank] = self.ranks([other]);
            rank < wanted || counts_equals && rank == wanted
        })
    }

    /// A key that none comes after.
    #[inline]
    pub(super) fn last<K: Bits>(self) -> K {
        !self.least.cast::<K>()
    }

    /// Numbers that are ordered as `keys` are. Taking many at once tests for floats once.
    #[inline]
    pub(super) fn ranks<K: Bits, const N: usize>(self, keys: [K; N]) -> [K; N] {
        if size_of::<K>() == 1 || self.infinity == 0 {
            return tuning::array(|i| keys[i] ^ self.least.cast());
        }
        let sign = !(K::GREATEST >> 1);
        tuning::array(|i| {
            let magnitude = keys[i] & !sign;
            let number = if keys[i] < sign { sign | magnitude } else { sign - magnitude };
            if magnitude > self.infinity.cast() { K::GREATEST } else { number }
        })
    }
}

/// The digit of a rank that a pass sorts by.
#[inline]
pub(super) fn digit<K: Bits>(rank: K, pass: u32) -> u32 {
    let shift = pass % size_of::<K>() as u32 * super::DIGIT_BITS;
    (rank >> shift as usize).cast::<u32>() % super::DIGITS as u32
}
