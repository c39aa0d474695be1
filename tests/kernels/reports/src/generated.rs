//! Kinds that the generator found, and that no report describes.

use crate::operand::{EitherZero, Id};

cases!(
    /// A scalar borrow is taken from a mask whose inactive lanes are set.
    #[inputs((f32::from_bits(0x8000_0001), 0x7fc0, 9, Id(0)))]
    fn subtract_differing_conditions(a: f32, b: u32, c: u32, id: Id) -> u32 {
        // Some lanes have to be off.
        if id.0 > 2 {
            return [3, 1, 4, 1, 5][(c ^ id.0) as usize % 5];
        }
        c.wrapping_sub(((a < 0.0) ^ (b > 7)) as u32)
    }
    /// The median instruction does not treat NaN as these do.
    #[inputs((f32::NAN, 274.25))]
    fn median_with_constant(a: f32, b: f32) -> EitherZero<f32> {
        let a = a * a;
        EitherZero(a.min(b).max(a.max(b).min(-0.078)))
    }
);
