//! Filters and searches.

use wavesmith_algorithms::{filter, search};
use wavesmith_device::prelude::*;

filter! {
    /// The numbers above a limit.
    pub Above: fn(f32; f32) -> bool = |x, limit| x > limit
}
filter! {
    /// The bytes that are not zero.
    pub NonZero: fn(u8) -> bool = |x| x != 0
}
filter! {
    /// The numbers in a range.
    pub Within: fn(i64; [i64; 2]) -> bool = |x, [low, high]| (low..high).contains(&x)
}
filter! {
    /// The numbers above the real axis.
    pub UpperHalf: fn(Complex<f64>) -> bool = |z| z.im > 0.0
}
filter! {
    /// The divisors of a number. It panics on zero.
    pub Divides: fn(u16; u16) -> bool = divides
}

search! {
    /// The first flag that is set.
    pub FirstTrue: fn(bool) -> bool = |flag| flag
}
search! {
    /// The first number above a limit.
    pub FirstAbove: fn(f32; f32) -> bool = |x, limit| x > limit
}
search! {
    /// The first divisor of a number. It panics on zero.
    pub FirstDivisor: fn(u16; u16) -> bool = divides
}

fn divides(divisor: u16, number: u16) -> bool {
    assert!(divisor != 0, "zero divides nothing");
    number.is_multiple_of(divisor)
}
