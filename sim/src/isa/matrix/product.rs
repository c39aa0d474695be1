//! Computes `D = A * B + C`.

use super::layout::{Shape, Slot};
use super::operand::{Element, Matrix};
use crate::isa::Hazard;
use crate::isa::format::{Format, Rounding};
use crate::isa::mode::{FP16_OVERFLOW, KEEPS_F32_DENORMALS, Mode};
use crate::isa::registers::Registers;
use crate::isa::small_floats::scale_factor;
use crate::isa::sums::{self, Factor, Output};
use crate::isa::word::Word;
use std::array::from_fn;
use wavesmith_object::Family;

/// How the products of a row and a column are added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// One fused multiply-add after another, in f32 or f64.
    Chain,
    Integer {
        saturates: bool,
    },
    /// The hardware's way is unknown, so the sum is rounded once, to the side that a seed picks.
    Once {
        seed: Option<u32>,
    },
    /// The others are those of [`sums`], with so many products in each step.
    Tree(usize),
    Cdna3(usize),
    Rdna3,
    Rdna4,
}

/// Which two of each four places of A are not zero: two bits for each element that is stored.
pub(super) struct Sparsity {
    pub(super) row: u16,
    pub(super) slots: Vec<Slot>,
}

pub(super) struct Product {
    /// The depth is that of B.
    pub(super) shape: Shape,
    pub(super) family: Family,
    pub(super) method: Method,
    pub(super) sources: [Matrix; 3],
    pub(super) destination: Matrix,
    pub(super) sparsity: Option<Sparsity>,
    /// For A and for B, the word that holds the scale of each 32 elements, and its first bit.
    pub(super) scales: Option<[(Word, u32); 2]>,
}

/// How the elements of A pair with the rows of B.
struct Pairing {
    side: usize,
    /// The elements that a row of A stores.
    stored: usize,
    depth: usize,
    /// For a sparse A, each element's place among its four.
    places: Option<Vec<u8>>,
}

impl Pairing {
    /// Where in B the row is that element `k` of a row of A multiplies.
    #[inline(always)]
    fn start(&self, row: usize, k: usize) -> usize {
        let place = |places: &Vec<u8>| k / 2 * 4 + usize::from(places[row * self.stored + k]);
        let block = row >> self.side.trailing_zeros();
        (block * self.depth + self.places.as_ref().map_or(k, place)) * self.side
    }

    #[inline(always)]
    fn chain<T: Copy>(&self, a: &[T], b: &[T], sums: &mut [T], fused: impl Fn(T, T, T) -> T) {
        match self.side {
            4 => self.chain_of::<T, 4>(a, b, sums, fused),
            16 => self.chain_of::<T, 16>(a, b, sums, fused),
            _ => self.chain_of::<T, 32>(a, b, sums, fused),
        }
    }

    #[inline(always)]
    fn chain_of<T: Copy, const SIDE: usize>(
        &self,
        a: &[T],
        b: &[T],
        sums: &mut [T],
        fused: impl Fn(T, T, T) -> T,
    ) {
        for (row, sums) in sums.as_chunks_mut::<SIDE>().0.iter_mut().enumerate() {
            let mut own = *sums;
            for (k, &x) in a[row * self.stored..][..self.stored].iter().enumerate() {
                let others = &b[self.start(row, k)..][..SIDE];
                for column in 0..SIDE {
                    own[column] = fused(x, others[column], own[column]);
                }
            }
            *sums = own;
        }
    }

    /// Adds `K` products at a time. With an `rdna` output, a NaN is the one that RDNA gives.
    #[inline(always)]
    fn in_steps<const K: usize>(
        &self,
        [a, b]: &[Factors; 2],
        sums: &mut [f32],
        rdna: Option<Output>,
        step: impl Fn([Factor; K], [Factor; K], f32) -> f32,
    ) {
        let (side, mut new) = (self.side.min(32), [0.0; 32]);
        for first in (0..self.stored).step_by(K) {
            for (row, sums) in sums.chunks_exact_mut(side).enumerate() {
                let own: [_; K] = from_fn(|k| a.get(row * self.stored + first + k));
                let starts: [_; K] = from_fn(|k| self.start(row, first + k));
                let values: [_; K] = from_fn(|k| &b.values[starts[k]..][..side]);
                let units: [_; K] = from_fn(|k| &b.units[starts[k]..][..side]);
                let mut has_nan = false;
                for column in 0..side {
                    let mut others = own;
                    for k in 0..K {
                        others[k] = Factor { value: values[k][column], unit: units[k][column] };
                    }
                    new[column] = step(own, others, sums[column]);
                    has_nan |= new[column].is_nan();
                }
                if let Some(output) = rdna.filter(|_| has_nan) {
                    for (column, sum) in
                        new[..side].iter_mut().enumerate().filter(|it| it.1.is_nan())
                    {
                        let others = starts.map(|start| b.get(start + column));
                        *sum = output.rdna_nan(&own, &others, sums[column]);
                    }
                }
                sums.copy_from_slice(&new[..side]);
            }
        }
    }
}

/// The fields of a matrix's [`Factor`]s, apart, so that loops over them vectorise.
struct Factors {
    values: Vec<f64>,
    units: Vec<f64>,
}

impl Factors {
    #[inline(always)]
    fn new(values: &[f32], format: Format) -> Self {
        let factors = values.iter().map(|&value| Factor::new(value, format.smallest_normal()));
        let units = factors.clone().map(|factor| factor.unit).collect();
        Self { values: factors.map(|factor| factor.value).collect(), units }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Factor {
        Factor { value: self.values[index], unit: self.units[index] }
    }
}

#[inline(always)]
fn flush_below(values: &mut [f32], format: Format) {
    let smallest = format.smallest_normal() as f32;
    for value in values {
        *value = if value.abs() < smallest { 0f32.copysign(*value) } else { *value };
    }
}

impl Product {
    #[inline(always)]
    pub(super) fn run(&self, registers: &mut Registers) -> Option<Hazard> {
        let [a, b, c] = &self.sources;
        if self.family == Family::Rdna3
            && !(a.is_replicated(registers) && b.is_replicated(registers))
        {
            return Some(Hazard::Unsupported(
                "a WMMA whose A or B differs between groups of 16 lanes",
            ));
        }
        let pairing = self.pairing(registers);
        if a.element.bits() == 64 {
            let [a, b, mut sums] = [a, b, c].map(|matrix| matrix.read_doubles(registers));
            pairing.chain(&a, &b, &mut sums, f64::mul_add);
            self.destination.write_doubles(registers, &sums);
            return None;
        }
        let mode = Mode(registers.mode);
        let (mut left, mut right, mut sums) =
            (a.read(registers), b.read(registers), c.read(registers));
        let flushes = match a.element {
            Element::Float(Format::F32) => !mode.has(KEEPS_F32_DENORMALS),
            Element::Float(Format::BF16) => matches!(self.family, Family::Cdna2 | Family::Rdna3),
            Element::Float(Format::F16) => self.family == Family::Cdna2,
            _ => false,
        };
        let flushes_sums = flushes && matches!(self.family, Family::Cdna1 | Family::Cdna2);
        if flushes {
            flush_below(&mut left, a.element.format());
            flush_below(&mut right, b.element.format());
        }
        if flushes_sums {
            flush_below(&mut sums, Format::F32);
        }
        match self.method {
            Method::Chain => pairing.chain(&left, &right, &mut sums, f32::mul_add),
            Method::Integer { saturates } => {
                // No sum of products reaches 2^24.
                let mut products = vec![0.0; sums.len()];
                pairing.chain(&left, &right, &mut products, f32::mul_add);
                for (sum, product) in sums.iter_mut().zip(products) {
                    let (old, more) = (sum.to_bits() as i32, product as i32);
                    let new =
                        if saturates { old.saturating_add(more) } else { old.wrapping_add(more) };
                    *sum = f32::from_bits(new as u32);
                }
            }
            Method::Once { seed } => {
                self.round_once(registers, &pairing, [&left, &right], &mut sums, seed)
            }
            _ => {
                let factors = [
                    Factors::new(&left, a.element.format()),
                    Factors::new(&right, b.element.format()),
                ];
                self.as_measured(&pairing, &factors, &mut sums, mode);
            }
        }
        if flushes_sums {
            flush_below(&mut sums, Format::F32);
        }
        if self.method == Method::Chain && c.element.bits() == 16 {
            sums.iter_mut()
                .for_each(|sum| *sum = self.narrow((*sum).into(), Rounding::Nearest, mode));
        }
        self.destination.write(registers, &sums);
        None
    }

    fn pairing(&self, registers: &Registers) -> Pairing {
        let (side, depth) = (self.shape.side as usize, self.shape.depth as usize);
        let places = self.sparsity.as_ref().map(|Sparsity { row, slots }| {
            slots.iter().map(|it| (registers.lane(*row, it.lane()) >> it.shift & 3) as u8).collect()
        });
        Pairing { side, stored: if places.is_some() { depth / 2 } else { depth }, depth, places }
    }

    fn narrow(&self, value: f64, rounding: Rounding, mode: Mode) -> f32 {
        let format = self.destination.element.format();
        format.decode(format.encode(value, rounding, mode.has(FP16_OVERFLOW))) as f32
    }

    #[inline(always)]
    fn round_once(
        &self,
        registers: &Registers,
        pairing: &Pairing,
        inputs: [&[f32]; 2],
        sums: &mut [f32],
        seed: Option<u32>,
    ) {
        let widen = |values: &[f32]| Vec::from_iter(values.iter().map(|&value| f64::from(value)));
        let (mut a, mut b, mut exact) = (widen(inputs[0]), widen(inputs[1]), widen(sums));
        if let Some(scales) = self.scales {
            let [of_a, of_b] = scales
                .map(|(word, bit)| word.read(registers).map(|word| scale_factor(word >> bit)));
            let Pairing { side, depth, .. } = *pairing;
            for (row, values) in a.chunks_exact_mut(depth).enumerate() {
                (0..depth).for_each(|k| values[k] *= of_a[(row + side * (k / 32)) % 64]);
            }
            for (k, values) in b.chunks_exact_mut(side).enumerate() {
                (0..side)
                    .for_each(|column| values[column] *= of_b[(column + side * (k / 32)) % 64]);
            }
        }
        pairing.chain(&a, &b, &mut exact, f64::mul_add);
        let (is_single, mode) = (self.destination.element.bits() == 32, Mode(registers.mode));
        for (sum, exact) in sums.iter_mut().zip(exact) {
            *sum = match seed {
                None if is_single => exact as f32,
                Some(seed) if is_single => sums::either_side(exact, seed),
                None => self.narrow(exact, Rounding::Nearest, mode),
                Some(seed) => {
                    let random =
                        fastrand::Rng::with_seed(exact.to_bits() ^ u64::from(seed)).u32(..);
                    self.narrow(exact, Rounding::Stochastic(random), mode)
                }
            };
        }
    }

    #[inline(always)]
    fn as_measured(&self, pairing: &Pairing, factors: &[Factors; 2], sums: &mut [f32], mode: Mode) {
        // Each use is a loop of its own, with the step and its constants inlined.
        macro_rules! in_steps {
            ($count:literal, $rdna:expr, $step:path $(, $more:expr)?) => {
                crate::simd::best(
                    #[inline(always)]
                    || pairing.in_steps::<$count>(factors, sums, $rdna, #[inline(always)] |a, b, c| $step(a, b, c $(, $more)?)),
                )
            };
        }
        let flushes = self.family == Family::Cdna2;
        let half = Output::F16 { saturates: mode.has(FP16_OVERFLOW) };
        match (self.method, self.destination.element.format()) {
            (Method::Tree(2), _) => in_steps!(2, None, sums::tree, flushes),
            (Method::Tree(_), _) => in_steps!(4, None, sums::tree, flushes),
            (Method::Cdna3(4), _) => in_steps!(4, None, sums::cdna3),
            (Method::Cdna3(8), _) => in_steps!(8, None, sums::cdna3),
            (Method::Cdna3(_), _) => in_steps!(16, None, sums::cdna3),
            (Method::Rdna3, Format::F16) => in_steps!(2, Some(half), sums::rdna3, half),
            (Method::Rdna3, Format::BF16) => {
                in_steps!(2, Some(Output::Bf16), sums::rdna3, Output::Bf16)
            }
            (Method::Rdna3, _) => in_steps!(2, Some(Output::F32), sums::rdna3, Output::F32),
            (_, Format::F16) => in_steps!(4, Some(half), sums::rdna4, half),
            (_, Format::BF16) => in_steps!(4, Some(Output::Bf16), sums::rdna4, Output::Bf16),
            _ => in_steps!(4, Some(Output::F32), sums::rdna4, Output::F32),
        }
    }
}
