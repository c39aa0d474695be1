//! Seeded operands that favour the edges of their types.

use fastrand::Rng;
use reports_kernels::{Case, Kind, ROWS, Row};

/// The inputs that `case` lists, and then random ones.
pub(crate) fn rows(case: &Case) -> [Row; ROWS] {
    let (mut rows, mut rng) = (Vec::new(), Rng::with_seed(1));
    (case.inputs)(&mut |row| rows.push(row));
    rows.resize_with(ROWS, || {
        let mut row = Row::default();
        for (word, &(kind, elements)) in row.iter_mut().zip(case.operands) {
            for i in 0..elements {
                *word |= match kind {
                    Kind::Integer(bits) => integer(&mut rng, bits) << (i * bits),
                    Kind::Float { exponent, fraction } => {
                        float(&mut rng, exponent, fraction) << (i * (1 + exponent + fraction))
                    }
                };
            }
        }
        row
    });
    std::array::from_fn(|i| rows[i])
}

fn integer(rng: &mut Rng, bits: u32) -> u64 {
    let near = rng.i64(-2..=2) as u64;
    let word = match rng.u8(..8) {
        0 => near,
        1 => (1_u64 << (bits - 1)).wrapping_add(near),
        2 => (1_u64 << rng.u32(..bits)).wrapping_add(near),
        3 => u64::from_le_bytes([0; 8].map(|_| [0, 1, 0x7f, 0x80, 0xff][rng.usize(..5)])),
        4 => (rng.i64(..) >> rng.u32(64 - bits..64)) as u64,
        _ => rng.u64(..),
    };
    word & u64::MAX >> (64 - bits)
}

fn float(rng: &mut Rng, exponent_bits: u32, fraction_bits: u32) -> u64 {
    let top = (1 << exponent_bits) - 1;
    let exponent = match rng.u8(..8) {
        0 => 0,
        1 => top,
        2 => rng.u64(..=top),
        3 => (top / 2 + rng.u64(..66)).min(top - 1),
        _ => top / 2 - 3 + rng.u64(..7),
    };
    let fraction = if rng.u8(..3) == 0 { 0 } else { integer(rng, fraction_bits) };
    (u64::from(rng.bool()) << exponent_bits | exponent) << fraction_bits | fraction
}
