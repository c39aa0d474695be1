//! Array operations beside the reference kernels, in executed instructions and lines of memory.

use std::error::Error;
use wavesmith::sim::{Counters, Options};
use wavesmith::{Arch, Device};
use wavesmith_array::{Array, Context};
use wavesmith_tests::reference::Reference;
use wavesmith_tests::rig::{Argument, Rig};

const SIDE: usize = 1024;
const LEN: usize = SIDE * SIDE;
const FACTOR_SIDE: usize = 256;
const PER_LINE: usize = 128 / size_of::<f32>();
const MAX_LINES: f64 = 1.05;

#[derive(Debug, Clone, Copy)]
enum Operation {
    Add,
    Sum,
    SumAxis(usize),
    AddRow,
    Transpose,
    Multiply,
}

/// Each operation, its name, and how many times fewer instructions it should take.
const TARGETS: [(Operation, &str, Option<f64>); 7] = [
    (Operation::Add, "add", Some(2.0)),
    (Operation::Sum, "sum", Some(10.0)),
    (Operation::SumAxis(0), "sum along axis 0", None),
    (Operation::SumAxis(1), "sum along axis 1", None),
    (Operation::AddRow, "broadcast add", Some(10.0)),
    (Operation::Transpose, "transpose", Some(1.5)),
    (Operation::Multiply, "matrix multiply", Some(3.0)),
];

impl Operation {
    /// The side of its square inputs.
    fn side(self) -> usize {
        if matches!(self, Self::Multiply) { FACTOR_SIDE } else { SIDE }
    }

    /// The elements that a streaming operation has to read or write.
    fn least_elements(self) -> Option<usize> {
        match self {
            Self::Add => Some(3 * LEN),
            Self::Sum => Some(LEN + PER_LINE),
            Self::SumAxis(_) => Some(LEN + SIDE),
            Self::AddRow => Some(2 * LEN + SIDE),
            Self::Transpose => Some(2 * LEN),
            Self::Multiply => None,
        }
    }

    fn on_host(self, a: &[f32], b: &[f32]) -> Vec<f32> {
        let side = self.side();
        let each = |len, element: &dyn Fn(usize, usize) -> f32| {
            (0..len).map(|i| element(i / side, i % side)).collect()
        };
        let sum = |term: &dyn Fn(usize) -> f32| (0..side).map(term).sum();
        match self {
            Self::Add => each(LEN, &|i, j| a[i * side + j] + b[i * side + j]),
            Self::Sum => vec![a.iter().sum()],
            Self::SumAxis(0) => each(side, &|_, j| sum(&|i| a[i * side + j])),
            Self::SumAxis(_) => each(side, &|_, i| sum(&|j| a[i * side + j])),
            Self::AddRow => each(LEN, &|i, j| a[i * side + j] + b[j]),
            Self::Transpose => each(LEN, &|i, j| a[j * side + i]),
            Self::Multiply => {
                each(side * side, &|i, j| sum(&|k| a[i * side + k] * b[k * side + j]))
            }
        }
    }

    fn ours(
        self,
        gpu: &Context,
        a: &[f32],
        b: &[f32],
    ) -> wavesmith_array::Result<(Counters, Vec<f32>)> {
        let shape = [self.side(); 2];
        let (a, b) = (Array::from_slice(gpu, shape, a)?, Array::from_slice(gpu, shape, b)?);
        let result = match self {
            Self::Add => a.add(&b),
            Self::Sum => a.sum_axis(None),
            Self::SumAxis(axis) => a.sum_axis(axis),
            Self::AddRow => a.add(b.row(0)?),
            Self::Transpose => a.t().to_owned(),
            Self::Multiply => a.matmul(&b),
        };
        let simulation = gpu.device().simulation().expect("it is a simulator");
        Ok((simulation.take_counters(), result?.to_vec()?))
    }

    fn reference(self, rig: &Rig, a: &[f32], b: &[f32], results: usize) -> (Counters, Vec<f32>) {
        let (a, b, out) = (rig.upload(a), rig.upload(b), rig.upload(&vec![0.0_f32; results]));
        let (side, len) = (self.side() as u32, LEN as u32);
        let (shape, strides, unit) =
            (rig.upload(&[side; 2]), rig.upload(&[side, 1]), rig.upload(&[1]));
        let flat = |name, items: u32, arguments: &[&dyn Argument]| {
            rig.run(name, [items / 256], [256], arguments)
        };
        let tiled =
            |name, arguments: &[&dyn Argument]| rig.run(name, [side / 16; 2], [16; 2], arguments);
        let report = match self {
            Self::Add => flat("elementwise_add_float", len, &[&a, &b, &out, &len]),
            Self::Sum => flat("reduce_sum_float", len, &[&a, &len, &out]),
            Self::SumAxis(axis) => flat(
                "reduce_sum_axis_float",
                side,
                &[&a, &out, &shape, &strides, &2, &(axis as u32), &side, &side],
            ),
            Self::AddRow => flat(
                "elementwise_add_broadcast_float",
                len,
                &[&a, &b, &out, &shape, &strides, &2, &shape, &unit, &1, &shape, &2, &len],
            ),
            Self::Transpose => tiled("transpose_2d_shared_float", &[&a, &out, &side, &side]),
            Self::Multiply => {
                tiled("matrix_multiply_shared_float", &[&a, &b, &out, &side, &side, &side])
            }
        };
        (report.counters, rig.download(&out))
    }
}

/// Wave instructions, apart from waits, no-ops, hints, barriers, cache control and the end.
fn executed(counters: &Counters) -> u64 {
    counters.instructions.total() - counters.instructions.other
}

/// Prints the table for the architectures that the library was built for, and says whether every
/// target was met.
pub(crate) fn run() -> Result<bool, Box<dyn Error>> {
    compare(&Vec::from_iter(Context::archs()?.into_iter().filter(|arch| !arch.is_nvidia())))
}

fn compare(archs: &[Arch]) -> Result<bool, Box<dyn Error>> {
    if archs.is_empty() {
        return Err("the library is built for no AMD GPU; set WAVESMITH_ARCH=gfx942,gfx1100".into());
    }
    let reference =
        Reference::find().ok_or("this benchmark needs clang and the reference kernels")?.mended();
    let mut options = Options::default();
    options.checks = false;
    let mut all_met = true;
    println!("Wave instructions and 128-byte lines, counted in the simulator. They are not times.");
    println!(
        "{:8} {:17} {:>9} {:>10} {:>7} {:>7} {:>14} {:>14}",
        "arch", "f32", "ours", "reference", "fewer", "target", "lines / least", "LDS conflicts"
    );
    for &arch in archs {
        let gpu = Context::new(&Device::simulator_with(arch, options.clone())?.default_stream());
        let rig = Rig::with_options(&reference.compile(arch), options.clone());
        for (operation, name, target) in TARGETS {
            // Small whole numbers add up exactly in any order.
            let input = |prime| {
                Vec::from_iter((0..operation.side().pow(2)).map(|i| (i % prime % 9) as f32))
            };
            let (a, b) = (input(1009), input(1013));
            let expected = operation.on_host(&a, &b);
            let (ours, result) = operation.ours(&gpu, &a, &b)?;
            let (theirs, their_result) = operation.reference(&rig, &a, &b, expected.len());
            if result != expected || their_result != expected {
                let side = if result != expected { "our" } else { "the reference's" };
                return Err(format!("{side} {name} is wrong on {arch}").into());
            }

            let fewer = executed(&theirs) as f64 / executed(&ours) as f64;
            let lines =
                ours.global_loads.lines + ours.global_stores.lines + ours.global_atomics.lines;
            let lines =
                operation.least_elements().map(|least| lines as f64 / (least / PER_LINE) as f64);
            let met = target.is_none_or(|target| fewer >= target)
                && lines.is_none_or(|lines| lines <= MAX_LINES);
            all_met &= met;
            let show = |value: Option<f64>, digits| {
                value.map_or("-".into(), |it| format!("{it:.digits$}"))
            };
            println!(
                "{arch:8} {name:17} {:9} {:10} {fewer:7.1} {:>7} {:>14} {:14}  {}",
                executed(&ours),
                executed(&theirs),
                show(target, 1),
                show(lines, 3),
                ours.lds_bank_conflicts,
                if met { "met" } else { "MISSED" },
            );
        }
    }
    Ok(all_met)
}

#[test]
fn the_targets_are_met() {
    if Reference::find().is_some() {
        let mut archs = Context::archs().unwrap();
        archs.truncate(if wavesmith_tests::full() { usize::MAX } else { 1 });
        assert!(compare(&archs).unwrap());
    }
}
