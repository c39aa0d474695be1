//! Where a kernel's inputs and outputs lie for one round.
//!
//! Each of its two buffers has a row for each work-item. What all share is in the first row.

use super::{Kernel, Source, Type};
use std::ops::Range;

/// One input or output, of `len` elements.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Column {
    pub(crate) ty: Type,
    pub(crate) len: usize,
    pub(crate) per_lane: bool,
    pub(crate) offset: usize,
    row_bytes: usize,
}

impl Column {
    /// The bytes that a work-item sees.
    pub(crate) fn of(self, lane: usize) -> Range<usize> {
        let start = self.offset + if self.per_lane { lane * self.row_bytes } else { 0 };
        start..start + self.len * self.ty.bytes()
    }

    pub(crate) fn get(self, bytes: &[u8], lane: usize, element: usize) -> u128 {
        let (mut value, size) = ([0; 16], self.ty.bytes());
        value[..size].copy_from_slice(&bytes[self.of(lane).start + element * size..][..size]);
        u128::from_le_bytes(value)
    }

    pub(crate) fn set(self, bytes: &mut [u8], lane: usize, element: usize, value: u128) {
        let size = self.ty.bytes();
        bytes[self.of(lane).start + element * size..][..size]
            .copy_from_slice(&value.to_le_bytes()[..size]);
    }
}

pub(crate) struct Columns {
    pub(crate) inputs: Vec<Column>,
    pub(crate) outputs: Vec<Column>,
    /// An input that is false for the work-items that skip the case.
    pub(crate) switch: Option<Column>,
}

pub(crate) struct Layout {
    pub(crate) cases: Vec<Columns>,
    pub(crate) input_row_bytes: usize,
    pub(crate) output_row_bytes: usize,
}

impl Layout {
    pub(crate) fn of(kernel: &Kernel) -> Self {
        let place = |end: &mut usize, ty: Type, len: usize, per_lane| {
            let offset = end.next_multiple_of((len * ty.bytes()).next_power_of_two().min(16));
            // With a gap after each, narrow loads and stores are not merged into wide ones.
            *end = offset + len * ty.bytes() + 1;
            Column { ty, len, per_lane, offset, row_bytes: 0 }
        };
        let (mut x, mut y, mut cases) = (0, 0, Vec::new());
        for case in &kernel.cases {
            let (inputs, outputs) = (case.inputs.iter(), case.outputs.iter());
            cases.push(Columns {
                inputs: inputs
                    .map(|it| place(&mut x, it.ty, it.len, it.source == Source::Lane))
                    .collect(),
                outputs: outputs.map(|it| place(&mut y, it.ty, it.len, !it.shared)).collect(),
                switch: case.has_switch().then(|| place(&mut x, Type::Bool, 1, true)),
            });
        }
        let [x, y] = [x, y].map(|end| end.max(1).next_multiple_of(16));
        for Columns { inputs, outputs, switch } in &mut cases {
            inputs.iter_mut().chain(switch).for_each(|column| column.row_bytes = x);
            outputs.iter_mut().for_each(|column| column.row_bytes = y);
        }
        Self { cases, input_row_bytes: x, output_row_bytes: y }
    }
}
