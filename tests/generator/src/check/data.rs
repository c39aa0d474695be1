//! The values that a kernel starts with, which follow from its cases' seeds.

use crate::edges::{self, pick};
use crate::program::{Kernel, Layout};
use fastrand::Rng;

/// One buffer's bytes for every round, aligned for any type.
#[derive(Clone)]
pub(crate) struct Rounds {
    pub(crate) words: Vec<u128>,
    size: usize,
}

impl Rounds {
    fn new(rounds: usize, size: usize) -> Self {
        Self { words: vec![0; rounds * size / 16], size }
    }

    pub(crate) fn round(&self, round: usize) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[round * self.size..][..self.size]
    }

    pub(crate) fn round_mut(&mut self, round: usize) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[round * self.size..][..self.size]
    }
}

pub(crate) struct Data {
    pub(crate) layout: Layout,
    pub(crate) inputs: Rounds,
    /// What the outputs hold before the kernel runs.
    pub(crate) outputs: Rounds,
}

impl Data {
    pub(crate) fn of(kernel: &Kernel) -> Self {
        let (layout, shape) = (Layout::of(kernel), kernel.shape);
        let mut inputs = Rounds::new(shape.rounds, shape.lanes * layout.input_row_bytes);
        let mut outputs = Rounds::new(shape.rounds, shape.lanes * layout.output_row_bytes);
        for (case, columns) in kernel.cases.iter().zip(&layout.cases) {
            // Uniform values come first, so that each lane's can be related to them.
            let mut order = Vec::from_iter(columns.inputs.iter().enumerate());
            order.sort_by_key(|(_, column)| column.per_lane);
            for (done, &(n, column)) in order.iter().enumerate() {
                let rng = &mut Rng::with_seed(case.seed ^ n as u64);
                for round in 0..shape.rounds {
                    let bytes = inputs.round_mut(round);
                    for lane in 0..if column.per_lane { shape.lanes } else { 1 } {
                        for element in 0..column.len {
                            let other = match rng.u8(..6) {
                                0 if !case.constants.is_empty() => Some(pick(rng, &case.constants)),
                                1 if done > 0 => {
                                    let (_, other) = pick(rng, &order[..done]);
                                    Some((other.ty, other.get(bytes, lane, element % other.len)))
                                }
                                _ => None,
                            };
                            let value = match other {
                                Some(other) => edges::related(rng, column.ty, other),
                                None => edges::value(rng, column.ty),
                            };
                            column.set(bytes, lane, element, value);
                        }
                    }
                }
            }
            for (n, (output, column)) in case.outputs.iter().zip(&columns.outputs).enumerate() {
                let rng = &mut Rng::with_seed(!case.seed ^ n as u64);
                for round in (0..shape.rounds).filter(|_| !output.zeroed) {
                    let bytes = outputs.round_mut(round);
                    if output.shared {
                        (0..column.len)
                            .for_each(|e| column.set(bytes, 0, e, edges::value(rng, column.ty)));
                    } else {
                        (0..shape.lanes).for_each(|lane| bytes[column.of(lane)].fill(0xa5));
                    }
                }
            }
        }
        Self { layout, inputs, outputs }
    }
}
