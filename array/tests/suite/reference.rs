//! Every kernel of the reference file beside our operation of the same meaning.
//!
//! The inputs stay where the reference is right. Its broadcast and N-dimensional transpose walk the
//! axes in the wrong order, so they get one long axis; its minimum and maximum pass through
//! `float`, so values are small; and its four `generic_` kernels are placeholders, so they get the
//! cases that those happen to answer.

use crate::KERNELS;
use crate::support::on_each_device;
use bytemuck::Pod;
use fastrand::Rng;
use wavesmith::Arch;
use wavesmith_array::{Array, Context, Element, Real, Result};
use wavesmith_array_test_kernels::maps::{Parity, Remainder};
use wavesmith_array_test_kernels::predicates::{Above, FirstAbove};
use wavesmith_tests::reference::Reference;
use wavesmith_tests::rig::{Argument, Rig};

const ROWS: u32 = 18;
const COLUMNS: u32 = 20;
const LEN: u32 = ROWS * COLUMNS;

/// Runs `kernel`, which is of `family` for elements of `T`, and ours.
fn check<T: Element + Real + Pod>(
    gpu: &Context,
    rig: &Rig,
    rng: &mut Rng,
    (kernel, family): (&str, &str),
) -> Result<()> {
    let mut draw = || Vec::from_iter((0..LEN).map(|_| [-1, 1][rng.usize(..2)] * rng.i32(1..100)));
    // Unsigned types get the magnitudes.
    let convert = |x: i32| if T::LEAST < T::ZERO { x } else { x.abs() };
    let [x, y] = [draw(), draw()].map(|all| {
        Vec::from_iter(all.into_iter().map(|x| wavesmith_array::Cast::cast::<T>(convert(x))))
    });
    let (rows, columns, scalar) = (ROWS as usize, COLUMNS as usize, y[0]);
    let (a, b) = (
        Array::from_slice(gpu, [rows, columns], &x)?,
        Array::from_slice(gpu, [rows, columns], &y)?,
    );
    let line = a.reshape([x.len()])?;

    let (their_a, their_b) = (rig.upload(&x), rig.upload(&y));
    let starts_with_input =
        family.starts_with("reduce_m") || ["reverse_array", "set_element"].contains(&family);
    let out = rig.upload(&if starts_with_input { x.clone() } else { vec![T::ZERO; x.len()] });
    let list = |numbers: [u32; 2]| rig.upload(&numbers);
    let (long, long_strides, ones) = (list([1, LEN]), list([LEN, 1]), list([1, 1]));
    let flat = |arguments: &[&dyn Argument]| drop(rig.run(kernel, [2], [256], arguments));
    let tiled = |arguments: &[&dyn Argument]| drop(rig.run(kernel, [2, 2], [16, 16], arguments));
    let arithmetic = |other: wavesmith_array::View<'_, T>| match family.split('_').nth(1) {
        Some("add") => a.add(other),
        Some("sub") => a.sub(other),
        Some("mul") => a.mul(other),
        _ => a.div(other),
    };

    let ours = match family {
        "elementwise_add" | "elementwise_sub" | "elementwise_mul" | "elementwise_div" => {
            flat(&[&their_a, &their_b, &out, &LEN]);
            arithmetic(b.view())?
        }
        _ if family.starts_with("elementwise_") && family.ends_with("_broadcast") => {
            flat(&[
                &their_a,
                &their_b,
                &out,
                &long,
                &long_strides,
                &2,
                &ones,
                &ones,
                &2,
                &long,
                &2,
                &LEN,
            ]);
            arithmetic(b.slice(0, ..1)?.slice(1, ..1)?)?
        }
        "scalar_add" | "scalar_mul" => {
            flat(&[&their_a, &scalar, &out, &LEN]);
            if family == "scalar_add" { a.add(scalar)? } else { a.mul(scalar)? }
        }
        "reduce_sum" | "reduce_min" | "reduce_max" => {
            flat(&[&their_a, &LEN, &out]);
            match family {
                "reduce_sum" => a.sum_axis(None)?,
                "reduce_min" => a.min_axis(None)?,
                _ => a.max_axis(None)?,
            }
        }
        "reduce_sum_axis" => {
            let (shape, strides, axis) = (list([ROWS, COLUMNS]), list([COLUMNS, 1]), rng.u32(..2));
            let (along, kept) = if axis == 0 { (ROWS, COLUMNS) } else { (COLUMNS, ROWS) };
            flat(&[&their_a, &out, &shape, &strides, &2, &axis, &along, &kept]);
            a.sum_axis(axis as usize)?
        }
        "matrix_multiply" | "matrix_multiply_shared" => {
            tiled(&[&their_a, &their_b, &out, &ROWS, &COLUMNS, &ROWS]);
            a.matmul(&b.reshape([columns, rows])?)?
        }
        "transpose" => {
            flat(&[&their_a, &out, &long, &long_strides, &list([LEN, 1]), &ones, &2, &LEN]);
            line.insert_axis(0)?.t().to_owned()?
        }
        "transpose_2d_shared" => {
            tiled(&[&their_a, &out, &ROWS, &COLUMNS]);
            a.t().to_owned()?
        }
        "copy_element" => {
            flat(&[&their_a, &out, &(3 * COLUMNS + 4)]);
            Array::full(gpu, [], a.get([3, 4])?)?
        }
        "set_element" => {
            flat(&[&out, &(3 * COLUMNS + 4), &their_b]);
            let mut copy = a.to_owned()?;
            copy.set([3, 4], scalar)?;
            copy
        }
        "slice_first_dim" => {
            flat(&[&their_a, &out, &2, &5, &COLUMNS, &(5 * COLUMNS)]);
            a.slice(0, 2..7)?.to_owned()?
        }
        "extract_column" => {
            flat(&[&their_a, &out, &ROWS, &COLUMNS, &7]);
            a.column(7)?.to_owned()?
        }
        "reverse_array" => {
            flat(&[&out, &LEN]);
            line.reverse(0)?.to_owned()?
        }
        "copy_memory" => {
            flat(&[&their_a, &out, &LEN]);
            a.to_owned()?
        }
        "fill_value" => {
            flat(&[&out, &their_b, &LEN]);
            Array::full(gpu, [rows, columns], scalar)?
        }
        "generic_range" => {
            let [start, step, end] = [5, 3, 5 + 3 * LEN].map(wavesmith_array::Cast::cast::<T>);
            flat(&[&start, &step, &LEN, &out]);
            Array::range(gpu, start, end, step)?
        }
        "linspace" => {
            flat(&[&-2.0, &0.25, &LEN, &out]);
            Array::linspace(gpu, -2.0, -2.0 + 0.25 * f64::from(LEN - 1), x.len())?.cast()?
        }
        // The placeholders copy, keep everything, give the initial value, and find the first.
        "generic_map" => {
            flat(&[&their_a, &out, &LEN]);
            gpu.map(&KERNELS, Remainder, (&a.cast()?, u32::MAX), ())?.cast()?
        }
        "generic_filter" => {
            flat(&[&their_a, &out, &LEN, &ones]);
            line.cast()?.filter(&KERNELS, Above, -100.0)?.cast()?
        }
        "generic_reduce" => {
            flat(&[&their_a, &0, &list([0, 0]), &out]);
            gpu.reduce_axis(&KERNELS, Parity, &line.slice(0, ..0)?.cast()?, None, ())?.cast()?
        }
        "generic_search" => {
            flat(&[&their_a, &LEN, &out]);
            let first = line.cast()?.search(&KERNELS, FirstAbove, -100.0)?;
            Array::full(gpu, [], first.unwrap() as u64)?.cast()?
        }
        _ => panic!("the table has no row for `{kernel}`"),
    };
    assert!(!ours.is_empty());
    assert_eq!(ours.to_vec()?, rig.download(&out)[..ours.len()], "{kernel}");
    Ok(())
}

#[test]
fn every_reference_kernel_agrees_with_ours() {
    let Some(reference) = Reference::find() else { return };
    on_each_device(|gpu, rng| {
        let arch = gpu.device().simulation().map_or(Arch::GFX942, |_| gpu.device().arch());
        let object = reference.compile(arch);
        assert_eq!(object.kernels().len(), 119);
        let rig = Rig::new(&object);
        for kernel in object.kernels().iter().map(|kernel| kernel.name.as_str()) {
            let (family, suffix) = kernel.rsplit_once('_').unwrap();
            let (typed, untyped) = ((kernel, family), (kernel, kernel));
            let outcome = match suffix {
                "char" => check::<i8>(gpu, &rig, rng, typed),
                "uchar" => check::<u8>(gpu, &rig, rng, typed),
                "short" => check::<i16>(gpu, &rig, rng, typed),
                "ushort" => check::<u16>(gpu, &rig, rng, typed),
                "int" => check::<i32>(gpu, &rig, rng, typed),
                "uint" => check::<u32>(gpu, &rig, rng, typed),
                "long" => check::<i64>(gpu, &rig, rng, typed),
                "ulong" => check::<u64>(gpu, &rig, rng, typed),
                "float" => check::<f32>(gpu, &rig, rng, typed),
                "double" => check::<f64>(gpu, &rig, rng, typed),
                // The rest move any four bytes.
                "map" => check::<u32>(gpu, &rig, rng, untyped),
                _ => check::<f32>(gpu, &rig, rng, untyped),
            };
            outcome.unwrap();
        }
    });
}
