//! Random numbers that favour the places where arithmetic goes wrong.

use crate::program::Type;
use fastrand::Rng;

pub(crate) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn bits(rng: &mut Rng) -> u128 {
    u128::from(rng.u64(..)) << 64 | u128::from(rng.u64(..))
}

pub(crate) fn ones(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}

/// A number of bits up to `most`, mostly one that some instruction has.
pub(crate) fn width(rng: &mut Rng, most: u32) -> u32 {
    let usual = pick(rng, &[7, 8, 8, 15, 16, 16, 23, 24, 24, 31, 32, 32, 63, 64, most - 1, most]);
    if (1..=most).contains(&usual) && rng.u8(..5) > 0 { usual } else { rng.u32(1..=most) }
}

pub(crate) fn value(rng: &mut Rng, ty: Type) -> u128 {
    if ty.is_float() { float(rng, ty) } else { integer(rng, ty.bits()) & ty.mask() }
}

fn integer(rng: &mut Rng, size: u32) -> u128 {
    let width = width(rng, size);
    let nudge = pick(rng, &[0, 0, 0, 1, 1, -1, 2_i128]) as u128;
    match rng.u8(..16) {
        0 => pick(rng, &[0, 1, u128::MAX]),
        1 => rng.u128(..10),
        2 => (1_u128 << (size - 1)).wrapping_sub(rng.u128(..2)),
        3 => ones(width).wrapping_add(nudge),
        4 => (!ones(width - 1)).wrapping_add(nudge),
        5 | 6 => bits(rng) & ones(width),
        7 => bits(rng) | !ones(width),
        // An edge in the upper bits, for a shift to bring down.
        8 => integer(rng, width) << (size - width) | bits(rng) & ones(size - width),
        9 => (0..size / 8).fold(0, |all, _| all << 8 | pick(rng, &[0, 0, 1, 127, 128, 255, 255])),
        10 if size > 8 => {
            integer(rng, size / 2) << (size / 2) | integer(rng, size / 2) & ones(size / 2)
        }
        11 => rng.u128(..2 * u128::from(size)),
        _ => bits(rng),
    }
}

fn float(rng: &mut Rng, ty: Type) -> u128 {
    let sign = u128::from(rng.u8(..5) < 2) << (ty.bits() - 1);
    let infinity = ty.encode(f64::INFINITY);
    let least_normal = 1 << infinity.trailing_zeros();
    let nudge = pick(rng, &[0, 0, 1, -1_i128]) as u128;
    let magnitude = match rng.u8(..16) {
        0 | 1 => 0,
        2 => pick(rng, &[infinity, infinity, infinity - 1, infinity + 1, ty.encode(f64::NAN)]),
        3 => pick(
            rng,
            &[ty.encode(f64::NAN), 1, least_normal - 1, least_normal, 2 * least_normal - 1],
        ),
        4 => ty
            .encode(pick(rng, &[0.5, 1.0, 1.0, 2.0, 4.0, 255.0, 65504.0, 65520.0]))
            .wrapping_add(nudge),
        5 => ty.encode(2_f64.powi(width(rng, 64) as i32)).wrapping_add(nudge),
        6 => ty.encode(f64::from(rng.u32(..600)) / 2.0),
        // Halfway between two values of a narrower type.
        7 | 8 => {
            let narrow = pick(rng, &[Type::F16, Type::F16, Type::Bf16, Type::F32]);
            let below = if rng.bool() {
                narrow.encode(rng.f64() * 4.0)
            } else {
                bits(rng) & narrow.mask() >> 2
            };
            ty.encode((narrow.decode(below) + narrow.decode(below + 1)) / 2.0).wrapping_add(nudge)
        }
        9 => ty.encode(rng.f64() * 2_f64.powi(rng.i32(-60..-10))),
        10 | 11 => ty.encode(rng.f64()),
        12 | 13 => ty.encode(rng.f64() * 2_f64.powi(rng.i32(..).rem_euclid(18))),
        14 => integer(rng, ty.bits()),
        _ => bits(rng),
    };
    magnitude & ty.mask() >> 1 | sign
}

/// A value that has to do with `other`: equal, next to it, or at the edge of a multiple of it.
pub(crate) fn related(rng: &mut Rng, ty: Type, (other_ty, other): (Type, u128)) -> u128 {
    let same = if ty == other_ty || ty.is_integer() && other_ty.is_integer() {
        other_ty.extend(other) as u128
    } else {
        ty.encode(other_ty.decode(other))
    };
    let value = match rng.u8(..if ty.is_float() { 5 } else { 10 }) {
        0 | 1 => same,
        2 => same.wrapping_add(1),
        3 => same.wrapping_sub(1),
        4 if ty.is_float() => same ^ 1 << (ty.bits() - 1),
        4 => same.wrapping_neg(),
        5 => !same,
        _ => {
            let (size, width) = (ty.bits(), width(rng, ty.bits()));
            let divisor = (same & ones(pick(rng, &[8, 16, width, width]))).max(1);
            let large = bits(rng) & ones(width) | 1 << (width - 1);
            let edge = (large - large % divisor).wrapping_sub(rng.u128(..2));
            if rng.bool() { edge << (size - width) } else { edge }
        }
    };
    value & ty.mask()
}
