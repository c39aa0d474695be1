//! The operations, compiled both for the host and into a kernel.

use core::hint::{black_box, spin_loop};
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicI16, AtomicU8, compiler_fence};

macro_rules! operations {
    (|$a:ident, $b:ident| $($name:ident: $value:expr,)*) => {
        #[allow(non_camel_case_types)]
        enum Index { $($name),* }

        pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

        pub(crate) fn apply(index: usize, $a: u128, $b: u128) -> u128 {
            $(if index == Index::$name as usize { return $value; })*
            0
        }
    };
}

fn single(bits: u128) -> f32 {
    f32::from_bits(bits as u32)
}

fn double(bits: u128) -> f64 {
    f64::from_bits(bits as u64)
}

/// Which NaN a result is, Rust leaves open.
fn bits(x: f64) -> u128 {
    if x.is_nan() { u128::MAX } else { x.to_bits().into() }
}

fn unchecked(x: f64) -> u128 {
    // SAFETY: it is in range.
    if x.abs() < 1e38 { unsafe { x.to_int_unchecked::<i128>() as u128 } } else { 1 }
}

fn volatile(a: u128, b: u128) -> u128 {
    let mut pair = (a, b as u8);
    // SAFETY: both are places in a local variable.
    unsafe {
        (&raw mut pair.1).write_volatile(!(b as u8));
        let (wide, byte) = (&raw const pair).read_volatile();
        wide ^ u128::from(byte)
    }
}

fn narrow_atomics(a: u128, b: u128) -> u128 {
    let (bytes, half) = (a.to_le_bytes().map(AtomicU8::new), AtomicI16::new(a as i16));
    let byte = &bytes[b as usize % 16];
    byte.fetch_nand(b as u8, SeqCst);
    let exchanged = byte.compare_exchange(0xff, 7, SeqCst, SeqCst).is_ok();
    compiler_fence(SeqCst);
    half.fetch_max(b as i16, SeqCst);
    let bytes = u128::from_le_bytes(bytes.map(AtomicU8::into_inner));
    bytes ^ half.load(SeqCst) as u128 ^ u128::from(exchanged)
}

fn long_copies(a: u128, b: u128) -> u128 {
    let mut bytes = [0; 1200];
    let (from, to, len) = (a as usize % 90, b as usize % 90, (a >> 64) as usize % 90);
    bytes[to..][..len].fill(b as u8);
    bytes[from..][..16].copy_from_slice(&a.to_le_bytes());
    bytes.copy_within(from..from + len, to);
    let (first, second) = (&bytes[from..][..len], &bytes[to..][..len]);
    let order = (first.cmp(second) as u128) << 1 | u128::from(first == &bytes[1..][..len]);
    u128::from_le_bytes(*bytes[to..].first_chunk().unwrap()) ^ order
}

operations! { |a, b|
    f32_to_i128: single(a) as i128 as u128,
    f32_to_u128: single(a) as u128,
    f64_to_i128: double(a) as i128 as u128,
    f64_to_u128: double(a) as u128,
    i128_to_f32: (a as i128 as f32).to_bits().into(),
    u128_to_f32: (a as f32).to_bits().into(),
    i128_to_f64: bits(a as i128 as f64),
    u128_to_f64: bits(a as f64),
    to_int_unchecked: unchecked(double(a)),
    quotient: a.checked_div(b).unwrap_or(1),
    signed_remainder: (a as i128).checked_rem_euclid(b as i128).unwrap_or(1) as u128,
    checked_product: a.checked_mul(b >> 60).unwrap_or(1),
    saturating_product: (a as i128).saturating_mul(b as i128 >> 60) as u128,
    shifts: a.rotate_left(b as u32) ^ (a as i128).unbounded_shr(b as u32 % 256) as u128,
    bit_counts: a.reverse_bits() ^ u128::from(a.count_ones() << 8 | b.trailing_zeros()),
    square_root: a.isqrt(),
    logarithm: a.checked_ilog10().unwrap_or(99).into(),
    power: a.wrapping_pow(b as u32 % 64),
    f32_remainder: bits((single(a) % single(b)).into()),
    f64_remainder: bits(double(a) % double(b)),
    hints: { spin_loop(); black_box(a) ^ u128::from(black_box([b as u8; 3])[1]) },
    volatile: volatile(a, b),
    narrow_atomics: narrow_atomics(a, b),
    long_copies: long_copies(a, b),
}
