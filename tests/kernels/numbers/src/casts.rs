//! Every cast between the types of up to 64 bits, picked at run time.

use wavesmith_device::prelude::*;

/// A value in the low bits of a `u64`.
trait Bits {
    fn from_low(bits: u64) -> Self;
    fn to_low(self) -> u64;
}

macro_rules! types {
    ($($index:literal $type:ty: |$x:ident| $from:expr, $to:expr;)*) => {
        /// The types' names, by their numbers.
        pub const TYPES: &[&str] = &[$(stringify!($type)),*];

        $(impl Bits for $type {
            fn from_low($x: u64) -> Self {
                $from
            }

            fn to_low(self) -> u64 {
                let $x = self;
                $to
            }
        })*

        fn cast_to<T: Cast>(to: usize, value: T) -> u64 {
            match to {
                $($index => value.cast::<$type>().to_low(),)*
                _ => panic!("no such type"),
            }
        }

        /// Casts between two types given by number. Signed integers come back sign-extended.
        pub fn cast_bits(from: usize, to: usize, bits: u64) -> u64 {
            match from {
                $($index => cast_to(to, <$type>::from_low(bits)),)*
                _ => panic!("no such type"),
            }
        }
    };
}
types! {
    0 bool: |x| x & 1 != 0, x.into();
    1 u8: |x| x as u8, x.into();
    2 u16: |x| x as u16, x.into();
    3 u32: |x| x as u32, x.into();
    4 u64: |x| x, x;
    5 i8: |x| x as i8, x as u64;
    6 i16: |x| x as i16, x as u64;
    7 i32: |x| x as i32, x as u64;
    8 i64: |x| x as i64, x as u64;
    9 f16: |x| f16::from_bits(x as u16), x.to_bits().into();
    10 bf16: |x| bf16::from_bits(x as u16), x.to_bits().into();
    11 f32: |x| f32::from_bits(x as u32), x.to_bits().into();
    12 f64: |x| f64::from_bits(x), x.to_bits();
}

/// [`cast_bits`] on each value.
#[kernel(workgroup = 64)]
pub fn casts(from: usize, to: usize, bits: &[u64], out: Disjoint<u64>) {
    for (i, out) in out {
        *out = cast_bits(from, to, bits[i]);
    }
}
