//! Where a kernel's inputs and outputs lie in its two buffers, for one round.

use super::{Kernel, Source, Type};
use std::ops::Range;

/// One input or output: `len` elements for each work-item, or for all together.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Column {
    pub(crate) ty: Type,
    pub(crate) len: usize,
    pub(crate) per_lane: bool,
    pub(crate) offset: usize,
}

impl Column {
    /// The bytes that a work-item sees.
    pub(crate) fn of(self, lane: usize) -> Range<usize> {
        let size = self.len * self.ty.bytes();
        let start = self.offset + if self.per_lane { lane * size } else { 0 };
        start..start + size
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
    /// An input that is zero for the work-items that skip the case.
    pub(crate) switch: Option<Column>,
}

pub(crate) struct Layout {
    pub(crate) cases: Vec<Columns>,
    pub(crate) input_bytes: usize,
    pub(crate) output_bytes: usize,
}

impl Layout {
    pub(crate) fn of(kernel: &Kernel) -> Self {
        let place = |end: &mut usize, ty, len, per_lane| {
            let column = Column { ty, len, per_lane, offset: *end };
            *end = column.of(kernel.shape.lanes - 1).end.next_multiple_of(16);
            column
        };
        let (mut x, mut y, mut cases) = (0, 0, Vec::new());
        for case in &kernel.cases {
            let (inputs, outputs) = (case.inputs.iter(), case.outputs.iter());
            cases.push(Columns {
                inputs: inputs
                    .map(|it| place(&mut x, it.ty, it.len, it.source == Source::Lane))
                    .collect(),
                outputs: outputs.map(|it| place(&mut y, it.ty, it.len, !it.shared)).collect(),
                switch: case.has_switch().then(|| place(&mut x, Type::U8, 1, true)),
            });
        }
        Self { cases, input_bytes: x.max(16), output_bytes: y.max(16) }
    }
}
