//! LLVM's sequences for division and square roots, against the CPU where rounding is hardest.

use crate::{random, sampled_archs};
use bytemuck::Pod;
use fastrand::Rng;
use half::f16;
use std::fmt::LowerHex;
use wavesmith_tests::{clang::Clang, full, rig::Rig};

const SOURCE: &str = "
#define KERNEL(name, T, result) kernel void name(global T *xs, global const T *ys) { \\
    uint i = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x(); \\
    T x = xs[i], y = ys[i]; \\
    xs[i] = result; \\
}
KERNEL(divide_16, _Float16, x / y)
KERNEL(divide_32, float, x / y)
KERNEL(divide_64, double, x / y)
KERNEL(root_16, _Float16, __builtin_sqrtf16(x))
KERNEL(root_32, float, __builtin_sqrtf(x))
KERNEL(root_64, double, __builtin_sqrt(x))
KERNEL(divide_u32, uint, x / y)
KERNEL(divide_u64, ulong, x / y)
";

fn rigs() -> Vec<Rig> {
    let Some(clang) = Clang::opencl() else { return Vec::new() };
    let clang = clang.flags(["-cl-fp32-correctly-rounded-divide-sqrt"]);
    sampled_archs().iter().map(|&arch| Rig::new(&clang.compile(arch, SOURCE))).collect()
}

/// Checks a kernel's bits on every pair. Where `expected` gives nothing, the result is a NaN.
fn check<T: Pod + Eq + LowerHex>(
    kernel: &str,
    pairs: &[(T, T)],
    expected: impl Fn(T, T) -> Option<T>,
) {
    let padded = pairs.iter().cycle().take(pairs.len().next_multiple_of(256));
    let (x, y): (Vec<T>, Vec<T>) = padded.copied().unzip();
    for rig in rigs() {
        let results = rig.upload(&x);
        rig.run(kernel, [x.len() as u32 / 256], [256], &[&results, &rig.upload(&y)]);
        for (&(x, y), got) in pairs.iter().zip(rig.download(&results)) {
            let (arch, expected) = (rig.gpu.arch(), expected(x, y));
            assert!(
                expected.map_or_else(|| is_nan(got), |bits| bits == got),
                "{kernel}({x:#x}, {y:#x}) on {arch} is {got:#x}, not {}",
                expected.map_or("a NaN".to_owned(), |bits| format!("{bits:#x}"))
            );
        }
    }
}

fn is_nan<T: Pod>(bits: T) -> bool {
    match size_of::<T>() {
        2 => f16::from_bits(bytemuck::cast(bits)).is_nan(),
        4 => f32::from_bits(bytemuck::cast(bits)).is_nan(),
        _ => f64::from_bits(bytemuck::cast(bits)).is_nan(),
    }
}

fn bits_of<F: Pod, T: Pod>(value: F) -> Option<T> {
    Some(bytemuck::cast(value)).filter(|&bits| !is_nan(bits))
}

fn cases() -> usize {
    if full() { 1 << 20 } else { 1 << 16 }
}

/// Significands of `precision` bits whose quotient is very near a tie, very near 1, or near 2.
fn hard_significands(rng: &mut Rng, precision: u32) -> (u64, u64) {
    let one = 1u64 << (precision - 1);
    let edgy = |rng: &mut Rng| {
        let offset = rng.u64(..one) >> if rng.bool() { rng.u32(..precision) } else { 0 };
        if rng.bool() { one + offset } else { 2 * one - 1 - offset }
    };
    if rng.u32(..4) == 0 {
        return (edgy(rng), edgy(rng));
    }
    loop {
        // Solves `tie * divisor = numerator * 2^shift + miss`, with the divisor's inverse.
        let (divisor, miss) = (edgy(rng) | 1, rng.i64(-4..4) * 2 + 1);
        let step = |x: u64| x.wrapping_mul(2u64.wrapping_sub(divisor.wrapping_mul(x)));
        let inverse = (0..5).fold(divisor, |x, _| step(x));
        let tie = inverse.wrapping_mul(miss as u64) % (2 * one) + 2 * one;
        let product = i128::from(tie) * i128::from(divisor) - i128::from(miss);
        let numerator = (product >> product.trailing_zeros().min(precision + 1)) as u64;
        if (one..2 * one).contains(&numerator) {
            return (numerator, divisor);
        }
    }
}

/// Operands with hard significands, whose quotients are often denormal or about to overflow.
fn hard_pair(rng: &mut Rng, precision: u32, bias: i64) -> (u64, u64) {
    let (x, y) = hard_significands(rng, precision);
    let reach = i64::from(precision) + 2;
    let exponent = |rng: &mut Rng| match rng.u32(..4) {
        0 => rng.i64(0..reach),
        1 => 2 * bias + 1 - rng.i64(0..4),
        _ => rng.i64(0..=2 * bias),
    };
    let of_y = exponent(rng);
    let of_x = match rng.u32(..4) {
        0 => of_y - bias - rng.i64(-2..reach),
        1 => of_y + bias + rng.i64(-1..3),
        _ => exponent(rng),
    };
    let mut float = |significand: u64, exponent: i64| {
        let sign = if rng.bool() { 2 * bias + 2 } else { 0 };
        let top = (sign + exponent.clamp(0, 2 * bias + 1)) as u64;
        (top << (precision - 1)) | (significand % (1 << (precision - 1)))
    };
    (float(x, of_x), float(y, of_y))
}

#[test]
fn f16_quotients_and_roots_are_correctly_rounded() {
    // An f32 has over twice the bits, so rounding twice does no harm.
    let wide = |bits| f16::from_bits(bits).to_f32();
    let mut pairs = random(1, cases(), |rng| hard_pair(rng, 11, 15));
    pairs.extend((0..1 << 16).map(|y| (0x3c00, y)));
    let pairs: Vec<_> = pairs.into_iter().map(|(x, y)| (x as u16, y as u16)).collect();
    check("divide_16", &pairs, |x, y| bits_of(f16::from_f32(wide(x) / wide(y))));
    let all: Vec<_> = (0..=u16::MAX).map(|x| (x, 0)).collect();
    check("root_16", &all, |x, _| bits_of(f16::from_f32(wide(x).sqrt())));
}

#[test]
fn f32_quotients_and_roots_are_correctly_rounded() {
    let pairs = random(2, cases(), |rng| hard_pair(rng, 24, 127));
    let mut pairs: Vec<_> = pairs.into_iter().map(|(x, y)| (x as u32, y as u32)).collect();
    let one = 1f32.to_bits();
    pairs.extend((1..=255).map(|exponent| (one, (exponent << 23) - 1)));
    let significands = (1 << 23..1 << 24).rev().step_by(if full() { 1 } else { 257 });
    pairs.extend(significands.map(|y| (one, y)));
    check("divide_32", &pairs, |x, y| bits_of(f32::from_bits(x) / f32::from_bits(y)));
    let swapped: Vec<_> = pairs.iter().map(|&(x, y)| (y, x)).collect();
    check("root_32", &swapped, |x, _| bits_of(f32::from_bits(x).sqrt()));
}

/// With the `v_rcp_f64` that AMD measured, LLVM's two refinements are one too few for these.
const ROUNDED_DOWN: [(u64, u64); 3] = [
    (0x3ff6_6666_6666_6663, 0x3fff_ffff_ffff_fffb),
    (0x3ff5_d174_5d17_45ca, 0x3fff_ffff_ffff_fff5),
    (0x3ff2_7627_6276_275b, 0x3fff_ffff_ffff_fff3),
];

#[test]
fn f64_quotients_are_correctly_rounded_where_hardwares_are() {
    let quotient = |x, y| f64::from_bits(x) / f64::from_bits(y);
    check("divide_64", &ROUNDED_DOWN, |x, y| bits_of(quotient(x, y).next_down()));

    let mut pairs = random(3, cases(), |rng| hard_pair(rng, 53, 1023));
    pairs.retain(|(x, y)| ROUNDED_DOWN.iter().all(|(a, b)| (a ^ x | b ^ y) << 12 != 0));
    pairs.extend((1..=2047).map(|exponent| (1f64.to_bits(), (exponent << 52) - 1)));
    check("divide_64", &pairs, |x, y| bits_of(quotient(x, y)));
}

/// The numbers in 1..4 whose roots are nearest to a tie: `tie^2 = x * 2^shift + miss`.
fn hard_squares() -> impl Iterator<Item = f64> {
    (-500..500).flat_map(|n: i64| {
        let miss = i128::from(8 * n + 1);
        let lift = |root: i128, bit: u32| root + (((root * root - miss) >> bit & 1) << (bit - 1));
        let low = (3..56).fold(1, lift) % (1 << 53);
        let squares = [(1 << 53) + low, (1 << 54) - low].map(|tie| tie * tie - miss);
        let exact = squares.into_iter().filter(|&square| square as f64 as i128 == square);
        exact.map(|square| square as f64 / 2f64.powi(106))
    })
}

#[test]
fn f64_roots_are_correctly_rounded() {
    let mut pairs = random(4, cases(), |rng| hard_pair(rng, 53, 1023));
    let scaled = hard_squares().flat_map(|x| [-1000, 0, 1000].map(|power| x * 2f64.powi(power)));
    pairs.extend(scaled.map(|x| (x.to_bits(), 0)));
    check("root_64", &pairs, |x, _| bits_of(f64::from_bits(x).sqrt()));
}

#[test]
fn integer_quotients_are_exact_next_to_multiples() {
    let pair = |rng: &mut Rng, max: u64| {
        let y = (if rng.bool() { max } else { rng.u64(..=max) } >> rng.u32(..max.ilog2())).max(1);
        let multiple = if rng.bool() { max } else { rng.u64(..=max) } / y * y;
        (multiple.saturating_sub(rng.u64(..2)), y)
    };
    check("divide_u64", &random(5, cases(), |rng| pair(rng, u64::MAX)), |x, y| Some(x / y));
    let words = random(6, cases(), |rng| pair(rng, u32::MAX.into()));
    let words: Vec<_> = words.into_iter().map(|(x, y)| (x as u32, y as u32)).collect();
    check("divide_u32", &words, |x, y| Some(x / y));
}
