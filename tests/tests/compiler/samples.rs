//! The kernels of `tests/kernels/workarounds`, each with inputs that show its fault.

use wavesmith::{Buffer, Element, Grid, Module, Result};
use wavesmith_builder::Builder;
use wavesmith_device::{f16, number::f16x2};
use wavesmith_object::{Arch, CodeObject};
use wavesmith_tests::kernels;
use workarounds_kernels::{assembler::*, floats::*, instructions::*, integers::*, words::*};

/// What went wrong.
type Outcome = Result<(), String>;
type Check = fn(&Module) -> Outcome;

fn one() -> Grid {
    Grid::workgroups(1)
}

fn on<T: Element>(module: &Module, values: &[T]) -> Buffer<T> {
    module.device().upload(values).unwrap()
}

/// Checks that `launch` turns a buffer that holds `before` into `after`.
fn turns<T: Element + std::fmt::Debug>(
    module: &Module,
    before: &[T],
    after: &[T],
    launch: impl FnOnce(&mut Buffer<T>) -> Result<()>,
) -> Outcome {
    let mut buffer = on(module, before);
    let found = launch(&mut buffer).and_then(|()| buffer.download()).map_err(|e| e.to_string())?;
    let bytes = bytemuck::cast_slice::<T, u8>;
    if bytes(&found) == bytes(after) { Ok(()) } else { Err(format!("{found:?} is not {after:?}")) }
}

/// Checks that a kernel which holds its own assertion does not panic.
fn holds(module: &Module, launched: Result<()>) -> Outcome {
    launched.and_then(|()| module.device().synchronize()).map_err(|error| error.to_string())
}

fn of_words(
    module: &Module,
    function: fn(&[u64; WORDS], u32) -> Option<u64>,
    launch: impl FnOnce(&Buffer<u64>, &mut Buffer<u64>) -> Result<()>,
) -> Outcome {
    let mut rng = fastrand::Rng::with_seed(1);
    let words = [(); WORDS].map(|()| rng.u64(..));
    let expected: Vec<_> = (0..64).map(|i| function(&words, i).unwrap_or(0)).collect();
    turns(module, &[0; 64], &expected, |out| launch(&on(module, &words), out))
}

fn sorts(module: &Module) -> Outcome {
    let mut rng = fastrand::Rng::with_seed(1);
    let rows = [(); 64].map(|()| [(); 24].map(|()| rng.u32(..100)));
    let sorted = rows.map(|mut row| {
        row.sort();
        row
    });
    turns(module, &rows, &sorted, |rows| sort(module, one(), rows))
}

/// The pairs of significands that two refinements of the reciprocal leave 1 ulp low.
const HARD_QUOTIENTS: [[u64; 2]; 3] = [
    [0x3ff6_6666_6666_6663, 0x3fff_ffff_ffff_fffb],
    [0x3ff5_d174_5d17_45ca, 0x3fff_ffff_ffff_fff5],
    [0x3ff2_7627_6276_275b, 0x3fff_ffff_ffff_fff3],
];

/// Each kernel's name, and how to check it.
pub(crate) const SAMPLES: &[(&str, Check)] = &[
    ("blend", |m| {
        turns(m, &[0], &[79], |out| blend(m, one(), &on(m, &[200]), &on(m, &[101]), out))
    }),
    ("divide", |m| {
        let (x, n) = (on(m, &[0xe764_2555]), on(m, &[3]));
        turns(m, &[[0; 2]], &[[0xe7_6425 / 3, 0xe7_6425 % 3]], |out| divide(m, one(), &x, &n, out))
    }),
    ("bucket", |m| {
        turns(m, &[0; 3], &[0, 0, 1], |table| bucket(m, one(), &on(m, &[0xe764_2555]), 3, table))
    }),
    ("widened", |m| {
        turns(m, &[0], &[32_768], |out| widened(m, one(), &on(m, &[i16::MIN]), &on(m, &[-1]), out))
    }),
    ("carry_out", |m| {
        let x = on(m, &[[u32::MAX, 1, 0, 0]]);
        turns(m, &[[7; 2]], &[[0; 2]], |out| carry_out(m, one(), &x, out))
    }),
    ("carry_of_constant", |m| {
        let x = on(m, &[[u32::MAX, 1, 0]]);
        turns(m, &[[7; 2]], &[[9, 0]], |out| carry_of_constant(m, one(), &x, out))
    }),
    ("neither_sign", |m| turns(m, &[0.0, f32::NAN], &[1.0; 2], |x| neither_sign(m, one(), x))),
    ("shift_i16", |m| holds(m, shift_i16(m, one(), -256, 1, 0x1_0000))),
    ("or_ones", |m| turns(m, &[0], &[-1], |out| or_ones(m, one(), &on(m, &[[-1, 0, 0]]), out))),
    ("shift_pack", |m| holds(m, shift_pack(m, one(), 1 << 16, 2 << 16, 16, 0x201))),
    ("sort", sorts),
    ("signed_offsets", |m| {
        let (table, offsets) = (on(m, &Vec::from_iter(0..256)), on(m, &[5, 127, -128]));
        let expected = [[133, 134], [255, 0], [0, 1]];
        turns(m, &[[7; 2]; 3], &expected, |out| signed_offsets(m, one(), &table, &offsets, out))
    }),
    ("masked_id", |m| {
        turns(m, &[0], &[32], |count| masked_id(m, one(), &mut on(m, &[0; 128]), count))
    }),
    ("clamp_abs", |m| holds(m, clamp_abs(m, one(), -0.25, 2.0, 0.5))),
    ("select_nan", |m| holds(m, select_nan(m, one(), f32::NAN, 1.0, 2.7))),
    ("f16_negative_zero", |m| holds(m, f16_negative_zero(m, one(), -1.0, 0.0, 0x8000))),
    // The f32 sum is exactly between two f16s, and the even one is 1.
    ("fma_to_f16", |m| holds(m, fma_to_f16(m, one(), 1e-10, 1e-10, 1.0 + 1.0 / 2048.0, 0x3c00))),
    ("atomic_add_f32", |m| {
        // Each addition of 1 is lost in rounding.
        let total = [16_777_216.0];
        turns(m, &total, &total, |total| atomic_add_f32(m, one(), total, 1.0))
    }),
    ("zero_minus", |m| turns(m, &[0], &[0], |x| zero_minus(m, one(), x))),
    ("mixed_with_constant", |m| {
        let (halves, tiny) = (on(m, &[f16::ONE]), f32::from_bits(0xffff));
        turns(m, &[0.0], &[tiny], |x| mixed_with_constant(m, one(), &halves, x))
    }),
    ("negative_part", |m| holds(m, negative_part(m, one(), f16::NEG_ZERO, 0))),
    ("clamp_twice", |m| holds(m, clamp_twice(m, one(), f32::NAN, 1.0))),
    ("least_with_nan", |m| holds(m, least_with_nan(m, one(), 3.0, 2.0))),
    ("greatest", |m| {
        let x = on(m, &[[1.0, 2.0, f32::from_bits(0x7f80_0001)]]);
        turns(m, &[0.0], &[2.0], |out| greatest(m, one(), &x, out))
    }),
    ("through_f16", |m| holds(m, through_f16(m, one(), 1, f32::INFINITY))),
    ("recip", |m| {
        let x = f32::from_bits(0x00ff_ffff);
        turns(m, &[x], &[1.0 / x], |x| recip(m, one(), x))
    }),
    ("divide_f64", |m| {
        let pairs = HARD_QUOTIENTS.map(|pair| pair.map(f64::from_bits));
        let quotients = pairs.map(|[n, d]| n / d);
        turns(m, &[0.0; 3], &quotients, |out| divide_f64(m, one(), &on(m, &pairs), out))
    }),
    ("dot_with_constant", |m| {
        let x = on(m, &[[f16x2([3.0, 5.0].map(f16::from_f32)); 4]]);
        let mut out = on(m, &[[1.0; 4]]);
        holds(m, dot_with_constant(m, one(), &x, &mut out))?;
        // RDNA 3's dot products are inexact.
        let sums = out.download().unwrap()[0];
        let is_right = sums.iter().all(|sum| (sum - 4.0).abs() < 1e-5);
        if is_right { Ok(()) } else { Err(format!("{sums:?} are not 4")) }
    }),
    ("dots_beside_blend", |m| {
        let (x, bytes) = (on(m, &[[0xff02_0304, 0x0506_07fe]]), on(m, &[200, 101]));
        let (unsigned, signed) = (255 * 5 + 2 * 6 + 3 * 7 + 4 * 254, -5 + 2 * 6 + 3 * 7 - 4 * 2);
        let expected = [[unsigned, signed as u32, 79]];
        turns(m, &[[0; 3]], &expected, |out| dots_beside_blend(m, one(), &x, &bytes, out))
    }),
    ("bounded_product", |m| turns(m, &[f32::NAN], &[1.0], |x| bounded_product(m, one(), 2.0, x))),
    ("above_negative", |m| {
        turns(m, &[7], &[0], |out| above_negative(m, one(), &on(m, &[[f32::NAN; 2]]), out))
    }),
    ("wide_magnitude", |m| {
        turns(m, &[1], &[-32_767], |out| wide_magnitude(m, one(), &on(m, &[i16::MIN]), out))
    }),
    ("saturated_magnitude", |m| {
        turns(m, &[i16::MIN], &[i16::MIN + 8], |x| saturated_magnitude(m, one(), x))
    }),
    ("chosen_zero", |m| {
        turns(m, &[7.0], &[-0.0], |out| chosen_zero(m, one(), &on(m, &[2.0]), out))
    }),
    ("unsigned_field", |m| {
        let expected = [0xffff_ff80_u32 as f32];
        turns(m, &[0.0], &expected, |out| unsigned_field(m, one(), &on(m, &[0x8000]), out))
    }),
    ("parts_of_floats", |m| {
        let (halves, bytes) = ([0; 4], [0; 4]);
        let expected = [Parts { word: 0, whole: 6.25, halves, bytes }];
        let before = [Parts { word: 1, whole: 1.0, halves, bytes }];
        turns(m, &before, &expected, |out| parts_of_floats(m, one(), &on(m, &[5.25]), out))
    }),
    ("atomic_add_f32", |m| {
        let (least, sum) = (f32::from_bits(1), f32::from_bits(65));
        turns(m, &[least], &[sum], |total| atomic_add_f32(m, one(), total, least))
    }),
    ("run_masked_product", |m| {
        of_words(m, masked_product, |x, out| run_masked_product(m, one(), x, out))
    }),
    ("run_half_sign", |m| of_words(m, half_sign, |x, out| run_half_sign(m, one(), x, out))),
    ("run_nested_branches", |m| {
        of_words(m, nested_branches, |x, out| run_nested_branches(m, one(), x, out))
    }),
    ("run_wide_or", |m| of_words(m, wide_or, |x, out| run_wide_or(m, one(), x, out))),
    ("narrow_count", |m| {
        turns(m, &[1_u8, 0, 1, 16, 200], &[0, 255, 14, 9, 0], |x| narrow_count(m, one(), x))
    }),
];

/// The crate of the samples, built with other settings than usual.
pub(crate) fn built(arch: Arch, settings: impl FnOnce(Builder) -> Builder) -> CodeObject {
    let out = tempfile::tempdir().unwrap();
    let builder = Builder::for_crate(wavesmith_tests::repository("tests/kernels/workarounds"));
    settings(builder.archs([arch]).out_dir(out.path()).quiet()).build().unwrap().remove(0).object
}

/// Checks every sample on modules that `load` makes.
pub(crate) fn assert_right(load: impl Fn() -> Module) {
    let failure = |(name, check): &(&str, Check)| {
        let module = load();
        if !module.device().arch().has_dot_products() && *name == "dots_beside_blend" {
            return None;
        }
        Some(format!("{name} on {}: {}", module.device().arch(), check(&module).err()?))
    };
    let failures: Vec<_> = SAMPLES.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_sample_is_right_on_every_architecture() {
    for arch in kernels::archs(wavesmith_tests::archs()) {
        assert_right(|| kernels::module("workarounds", arch));
    }
}
