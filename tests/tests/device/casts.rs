//! `Cast`, against exact arithmetic.

use crate::modules;
use half::{bf16, f16};
use numbers_kernels::casts::{TYPES, cast_bits, casts};
use wavesmith::Grid;

#[derive(Clone, Copy)]
enum Exact {
    Integer(i128),
    Float(f64),
}

fn decode(name: &str, bits: u64) -> Exact {
    let unused = 64 - name[1..].parse().unwrap_or(1);
    match name {
        "f16" => Exact::Float(f16::from_bits(bits as u16).to_f64()),
        "bf16" => Exact::Float(bf16::from_bits(bits as u16).to_f64()),
        "f32" => Exact::Float(f32::from_bits(bits as u32).into()),
        "f64" => Exact::Float(f64::from_bits(bits)),
        _ if name.starts_with('i') => Exact::Integer(((bits << unused) as i64 >> unused).into()),
        _ => Exact::Integer((bits << unused >> unused).into()),
    }
}

/// The nearest value of a 16-bit float, by searching the midpoints between its values.
fn nearest_half(name: &str, value: Exact) -> u64 {
    let (infinity, overflow) =
        if name == "f16" { (0x7c00, 65536.0) } else { (0x7f80, 2_f64.powi(128)) };
    let magnitude = |bits| match decode(name, bits) {
        Exact::Float(x) => x.min(overflow),
        Exact::Integer(_) => unreachable!(),
    };
    let rounds_past = |bits: u64| {
        let midpoint = (magnitude(bits) + magnitude(bits + 1)) / 2.0;
        let order = match value {
            Exact::Integer(n) if midpoint > 1e9 => n.unsigned_abs().cmp(&(midpoint as u128)),
            Exact::Integer(n) => (n.abs() as f64).total_cmp(&midpoint),
            Exact::Float(x) => x.abs().total_cmp(&midpoint),
        };
        order.is_gt() || order.is_eq() && bits % 2 == 1
    };
    let bits = (0..15).rev().fold(0, |bits, bit| {
        let higher = bits | 1 << bit;
        if higher <= infinity && rounds_past(higher - 1) { higher } else { bits }
    });
    match value {
        Exact::Float(x) if x.is_nan() => 0x7fff,
        Exact::Float(x) => bits | u64::from(x.is_sign_negative()) << 15,
        Exact::Integer(n) => bits | u64::from(n < 0) << 15,
    }
}

fn expected(name: &str, value: Exact) -> u64 {
    macro_rules! convert {
        ($($type:ident),*) => {
            match (name, value) {
                $((stringify!($type), Exact::Integer(n)) => n as $type as u64,
                (stringify!($type), Exact::Float(x)) => x as $type as u64,)*
                ("bool", Exact::Integer(n)) => (n != 0).into(),
                ("bool", Exact::Float(x)) => (x != 0.0).into(),
                ("f32", Exact::Integer(n)) => (n as f32).to_bits().into(),
                ("f32", Exact::Float(x)) => (x as f32).to_bits().into(),
                ("f64", Exact::Integer(n)) => (n as f64).to_bits(),
                ("f64", Exact::Float(x)) => x.to_bits(),
                _ => nearest_half(name, value),
            }
        };
    }
    convert!(u8, u16, u32, u64, i8, i16, i32, i64)
}

/// Extremes, values just beside the ties of each narrower float, and random ones.
fn inputs(name: &str) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(4);
    let integers = [
        0,
        1,
        127,
        128,
        255,
        2049,
        65519,
        65520,
        (257 << 22) + 1,
        (259 << 54) - 1,
        1 << 31,
        i64::MAX as i128,
        1 << 63,
    ];
    let tiny = 2_f64.powi(-40);
    let floats = [
        0.0,
        0.9,
        2049.0 + tiny,
        2051.0 - tiny,
        257.0 + tiny,
        3e-8,
        1e-40,
        65519.9,
        1e10,
        1e19,
        1e39,
        f64::INFINITY,
        f64::NAN,
    ];
    let values = integers.iter().flat_map(|&n| [n, -n].map(Exact::Integer));
    let values = values.chain(floats.iter().flat_map(|&x| [x, -x].map(Exact::Float)));
    values
        .map(|value| expected(name, value))
        .chain((0..40).map(|_| random.u64(..) >> random.u32(..40)))
        .collect()
}

#[test]
fn every_cast_rounds_once_and_saturates() {
    let modules: Vec<_> = modules("numbers").collect();
    for (from, from_name) in TYPES.iter().enumerate() {
        let bits = inputs(from_name);
        for (to, to_name) in TYPES.iter().enumerate() {
            let canonical = |bits| match decode(to_name, bits) {
                Exact::Float(x) if x.is_nan() => u64::MAX,
                _ => bits,
            };
            let wanted: Vec<_> =
                bits.iter().map(|&x| expected(to_name, decode(from_name, x))).collect();
            let check = |place: &dyn std::fmt::Display, results: Vec<u64>| {
                for ((x, got), &wanted) in bits.iter().zip(results).zip(&wanted) {
                    assert_eq!(
                        canonical(got),
                        canonical(wanted),
                        "{from_name} {x:#x} as {to_name} on {place}"
                    );
                }
            };
            check(&"the host", bits.iter().map(|&x| cast_bits(from, to, x)).collect());
            for module in &modules {
                let gpu = module.device();
                let (input, mut out) = (gpu.upload(&bits).unwrap(), gpu.zeros(bits.len()).unwrap());
                casts(module, Grid::covering(bits.len()), from, to, &input, &mut out).unwrap();
                check(gpu, out.download().unwrap());
            }
        }
    }
}

#[test]
fn a_cast_to_the_same_type_keeps_every_bit_of_a_nan() {
    let signalling: [(_, u64); 4] =
        [("f16", 0xfc15), ("bf16", 0xff95), ("f32", 0xff80_0015), ("f64", 0xfff0 << 48 | 0x15)];
    for module in modules("numbers") {
        for (name, nan) in signalling {
            let index = TYPES.iter().position(|&it| it == name).unwrap();
            assert_eq!(cast_bits(index, index, nan), nan, "{name} on the host");
            let gpu = module.device();
            let (input, mut out) = (gpu.upload(&[nan]).unwrap(), gpu.zeros(1).unwrap());
            casts(&module, Grid::covering(1), index, index, &input, &mut out).unwrap();
            assert_eq!(out.download().unwrap(), [nan], "{name} on {gpu}");
        }
    }
}
