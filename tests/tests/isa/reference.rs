//! Every kernel of a foreign array library, compiled by clang, against the CPU's answers.

use crate::{assert_same, random};
use bytemuck::Pod;
use num_traits::{AsPrimitive, Num};
use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Sub};
use wavesmith_tests::reference::Reference;
use wavesmith_tests::rig::{Argument, Buffer, Rig};

/// Two workgroups and a part of a third, ending inside a wave.
const N: usize = 555;
const LEN: u32 = N as u32;

trait Value: Pod + Num + PartialOrd + Debug {
    fn of(small: i32) -> Self;
    /// Any value but zero, from the whole range.
    fn any(rng: &mut fastrand::Rng) -> Self;
    /// `add`, `sub`, `mul` or `div`, wrapping.
    fn apply(self, operation: &str, other: Self) -> Self;
}

macro_rules! values {
    ($($t:ty),*: $any:expr, $add:ident $sub:ident $mul:ident $div:ident) => {$(
        impl Value for $t {
            fn of(small: i32) -> Self {
                small.as_()
            }
            fn any(rng: &mut fastrand::Rng) -> Self {
                Some($any(rng).as_()).filter(|&v: &Self| v != Self::of(0)).unwrap_or(Self::of(3))
            }
            fn apply(self, operation: &str, other: Self) -> Self {
                match operation {
                    "add" => Self::$add(self, other),
                    "sub" => Self::$sub(self, other),
                    "mul" => Self::$mul(self, other),
                    "div" => Self::$div(self, other),
                    _ => panic!("unknown operation `{operation}`"),
                }
            }
        }
    )*};
}
values!(f32, f64: any_float, add sub mul div);
values!(i8, u8, i16, u16, i32, u32, i64, u64:
    any_integer, wrapping_add wrapping_sub wrapping_mul wrapping_div);

fn any_float(rng: &mut fastrand::Rng) -> f64 {
    (rng.f64() - 0.5) * 2f64.powi(rng.i32(-70..70))
}

fn any_integer(rng: &mut fastrand::Rng) -> i64 {
    rng.i64(..) >> rng.u32(..64)
}

/// Whole numbers so small that floats add them exactly, in any order.
fn small<T: Value>(seed: u64, len: usize) -> Vec<T> {
    random(seed, len, |rng| T::of(rng.i32(1..100)))
}

fn sum<T: Value>(values: impl Iterator<Item = T>) -> T {
    values.fold(T::zero(), T::add)
}

struct Case<'a> {
    rig: &'a Rig,
    kernel: &'a str,
}

impl Case<'_> {
    fn expect<T: Value>(&self, arguments: &[&dyn Argument], out: &Buffer<T>, expected: &[T]) {
        self.expect_on([LEN.div_ceil(256), 1], [256, 1], arguments, out, expected);
    }

    fn expect_on<T: Value>(
        &self,
        workgroups: [u32; 2],
        size: [u32; 2],
        arguments: &[&dyn Argument],
        out: &Buffer<T>,
        expected: &[T],
    ) {
        let report = self.rig.run(self.kernel, workgroups, size, arguments);
        let what = format!("{} on {}", self.kernel, report.arch);
        assert_eq!(report.warnings, [], "{what}");
        assert_same(&self.rig.download(out), expected, &what);
    }

    fn check(&self) {
        let (stem, suffix) = self.kernel.rsplit_once('_').unwrap();
        let words: Vec<_> = stem.split('_').collect();
        match suffix {
            "float" => self.typed::<f32>(&words),
            "double" => self.typed::<f64>(&words),
            "char" => self.typed::<i8>(&words),
            "uchar" => self.typed::<u8>(&words),
            "short" => self.typed::<i16>(&words),
            "ushort" => self.typed::<u16>(&words),
            "int" => self.typed::<i32>(&words),
            "uint" => self.typed::<u32>(&words),
            "long" => self.typed::<i64>(&words),
            "ulong" => self.typed::<u64>(&words),
            _ => self.untyped(),
        }
    }

    fn typed<T: Value>(&self, words: &[&str]) {
        let rig = self.rig;
        let [a, b] = [1, 2].map(|seed| random(seed, N, T::any));
        let [p, q] = [3, 4].map(|seed| small::<T>(seed, N));
        let [on_a, on_b, on_p, on_q] = [&a, &b, &p, &q].map(|values| rig.upload(values));
        let shape = |sides: &[u32]| rig.upload(sides);
        let output = |len, element: &dyn Fn(usize) -> T| {
            (rig.allocate::<T>(len), (0..len).map(element).collect::<Vec<_>>())
        };
        match *words {
            ["elementwise", operation] => {
                let (out, expected) = output(N, &|i| a[i].apply(operation, b[i]));
                self.expect(&[&on_a, &on_b, &out, &LEN], &out, &expected);
            }
            ["scalar", operation] => {
                let (out, expected) = output(N, &|i| a[i].apply(operation, b[0]));
                self.expect(&[&on_a, &b[0], &out, &LEN], &out, &expected);
            }
            // These kernels, and `transpose`, unravel an index rightly only along the last axis.
            ["elementwise", operation, "broadcast"] => {
                let (out, expected) = output(185, &|i| a[i * 3].apply(operation, b[0]));
                let left: [&dyn Argument; 3] = [&shape(&[1, 1, 185]), &shape(&[555, 555, 3]), &3];
                let right: [&dyn Argument; 3] = [&shape(&[1, 1]), &shape(&[1, 1]), &2];
                let result: [&dyn Argument; 3] = [&shape(&[1, 1, 185]), &3, &185];
                let data: [&dyn Argument; 3] = [&on_a, &on_b, &out];
                self.expect(&[data, left, right, result].concat(), &out, &expected);
            }
            ["reduce", operation] => {
                let fold = |x: T, &y: &T| match operation {
                    "sum" => x + y,
                    _ if (y > x) == (operation == "max") => y,
                    _ => x,
                };
                let out = rig.upload(&[T::of(50)]);
                self.expect(&[&on_p, &LEN, &out], &out, &[p.iter().fold(T::of(50), fold)]);
            }
            ["reduce", "sum", "axis"] => {
                // The kernel walks the kept axes from the last, which is right for only one.
                let (out, expected) = output(111, &|i| sum((0..5).map(|k| p[k * 111 + i])));
                let (sides, strides) = (shape(&[5, 111]), shape(&[111, 1]));
                self.expect(&[&on_p, &out, &sides, &strides, &2, &0, &5, &111], &out, &expected);
            }
            ["matrix", "multiply", ..] => {
                let element = |i| sum((0..19).map(|k| p[i / 21 * 19 + k] * q[k * 21 + i % 21]));
                let (out, expected) = output(23 * 21, &element);
                let arguments: [&dyn Argument; _] = [&on_p, &on_q, &out, &23, &19, &21];
                self.expect_on([2, 2], [16, 16], &arguments, &out, &expected);
            }
            ["transpose"] => {
                let spread: Vec<_> =
                    (0..N).map(|i| if i % 3 == 0 { a[i / 3] } else { b[i] }).collect();
                let [s, t, u, v] =
                    [[1, 1, 185], [185, 185, 1], [185, 1, 1], [3, 1, 1]].map(|sides| shape(&sides));
                self.expect(&[&on_a, &on_b, &s, &t, &u, &v, &3, &185], &on_b, &spread);
            }
            ["transpose", "2d", "shared"] => {
                let (out, expected) = output(N, &|i| a[i % 15 * 37 + i / 15]);
                self.expect_on([3, 1], [16, 16], &[&on_a, &out, &15, &37], &out, &expected);
            }
            ["generic", "range"] | ["linspace"] => {
                let (out, expected) = output(N, &|i| p[0] + T::of(i as i32) * q[0]);
                self.expect(&[&p[0], &q[0], &LEN, &out], &out, &expected);
            }
            ["reverse", "array"] => {
                self.expect(&[&on_a, &LEN], &on_a, &output(N, &|i| a[N - 1 - i]).1);
            }
            _ => panic!("no CPU answer for `{}`", self.kernel),
        }
    }

    fn untyped(&self) {
        let x = random(5, N, u32::any);
        let (on_x, one) = (self.rig.upload(&x), self.rig.upload(&[77u32]));
        let out = self.rig.allocate::<u32>(N);
        match self.kernel {
            "copy_element" => self.expect(&[&on_x, &one, &99], &one, &[x[99]]),
            "set_element" => {
                self.expect(&[&on_x, &9, &one], &on_x, &[&x[..9], &[77], &x[10..]].concat());
            }
            "slice_first_dim" => {
                let out = self.rig.allocate(370);
                self.expect(&[&on_x, &out, &2, &10, &37, &370], &out, &x[74..444]);
            }
            "extract_column" => {
                let column: Vec<_> = x.chunks(5).map(|row| row[3]).collect();
                let out = self.rig.allocate(111);
                self.expect(&[&on_x, &out, &111, &5, &3], &out, &column);
            }
            "copy_memory" | "generic_map" => self.expect(&[&on_x, &out, &LEN], &out, &x),
            "fill_value" => self.expect(&[&out, &one, &LEN], &out, &[77; N]),
            "generic_filter" => {
                self.expect(&[&on_x, &out, &LEN, &one], &out, &x);
                assert_eq!(self.rig.download(&one), [LEN]);
            }
            "generic_reduce" => self.expect(&[&out, &LEN, &on_x, &one], &one, &[x[0]]),
            "generic_search" => self.expect(&[&on_x, &LEN, &one], &one, &[0]),
            kernel => panic!("no CPU answer for `{kernel}`"),
        }
    }
}

#[test]
fn every_kernel_gives_the_cpus_answer_with_no_report() {
    let Some(reference) = Reference::find() else { return };
    for &arch in wavesmith_tests::archs() {
        let object = reference.compile(arch);
        assert_eq!(object.kernels().len(), 119);
        let rig = Rig::new(&object);
        object.kernels().iter().for_each(|kernel| Case { rig: &rig, kernel: &kernel.name }.check());
    }
}
