//! Visiting several strided arrays of one shape in step.

use crate::divisor::Divisor;
use crate::launch::Operand;
use crate::{MAX_DIMENSIONS, MAX_INPUTS};
use core::ops::{Deref, DerefMut};
use wavesmith_device::tuning;

/// The inputs, and then the output.
pub(crate) const OPERANDS: usize = MAX_INPUTS + 1;
pub(crate) const OUTPUT: usize = MAX_INPUTS;

/// At this stride, neighbours share no line of memory.
const FAR: usize = 32;

/// A distance in elements for each operand.
pub(crate) type Offsets = [isize; OPERANDS];

/// `offsets`, after `steps` of `strides`.
#[inline]
pub(crate) fn advance(offsets: Offsets, steps: usize, strides: &Offsets) -> Offsets {
    let ([a, b, c, d, e], steps) = (offsets, steps as isize);
    let step = |offset: isize, stride: isize| offset.wrapping_add(stride.wrapping_mul(steps));
    let [f, g, h, i, j] = *strides;
    [step(a, f), step(b, g), step(c, h), step(d, i), step(e, j)]
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Axis {
    pub(crate) len: usize,
    pub(crate) strides: Offsets,
}

impl Axis {
    pub(crate) const UNIT: Self = Self { len: 1, strides: [0; OPERANDS] };

    /// How much memory the inputs waste if neighbouring work-items lie along it.
    pub(crate) fn cost(&self) -> usize {
        self.strides[..MAX_INPUTS].iter().map(|stride| stride.unsigned_abs().min(FAR)).sum()
    }
}

/// A list of axes, innermost first.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Axes {
    axes: [Axis; MAX_DIMENSIONS],
    count: usize,
}

impl Axes {
    pub(crate) fn new(shape: &[usize], inputs: &[Operand<'_>], output: &[isize]) -> Self {
        let axis = |dimension: usize| {
            let mut strides = [output[dimension]; OPERANDS];
            for (index, stride) in strides[..MAX_INPUTS].iter_mut().enumerate() {
                *stride = inputs.get(index).map_or(0, |input| input.strides[dimension]);
            }
            Axis { len: shape[dimension], strides }
        };
        (0..shape.len()).rev().map(axis).collect()
    }

    fn push(&mut self, axis: Axis) {
        self.axes[self.count] = axis;
        self.count += 1;
    }

    /// Drops the axes of length 1, and joins the neighbours that every operand runs through evenly.
    pub(crate) fn merged(self) -> Self {
        let mut merged = Self { count: 0, ..self };
        for &axis in self.iter().filter(|axis| axis.len != 1) {
            match merged.last_mut() {
                Some(inner)
                    if advance([0; OPERANDS], inner.len, &inner.strides) == axis.strides =>
                {
                    inner.len *= axis.len;
                }
                _ => merged.push(axis),
            }
        }
        merged
    }

    /// Removes an axis. Past the last, there are as many of length 1 as needed.
    pub(crate) fn take(&mut self, index: usize) -> Axis {
        let Some(&axis) = self.get(index) else { return Axis::UNIT };
        self[index..].rotate_left(1);
        self.count -= 1;
        axis
    }

    pub(crate) fn volume(&self) -> usize {
        self.iter().map(|axis| axis.len).product()
    }

    /// Whether an operand's offsets along these axes are all multiples of `width`.
    pub(crate) fn keep_alignment(&self, operand: usize, width: usize) -> bool {
        self.iter().all(|axis| axis.strides[operand] % width as isize == 0)
    }
}

impl FromIterator<Axis> for Axes {
    fn from_iter<I: IntoIterator<Item = Axis>>(list: I) -> Self {
        let mut axes = Self { axes: [Axis::UNIT; MAX_DIMENSIONS], count: 0 };
        list.into_iter().for_each(|axis| axes.push(axis));
        axes
    }
}

impl Deref for Axes {
    type Target = [Axis];

    fn deref(&self) -> &[Axis] {
        &self.axes[..self.count]
    }
}

impl DerefMut for Axes {
    fn deref_mut(&mut self) -> &mut [Axis] {
        &mut self.axes[..self.count]
    }
}

/// An [`Axis`] that is not empty, as a kernel uses it.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(crate) struct Dimension {
    pub(crate) len: Divisor,
    pub(crate) strides: Offsets,
}

impl From<Axis> for Dimension {
    fn from(axis: Axis) -> Self {
        Self { len: Divisor::new(axis.len), strides: axis.strides }
    }
}

/// [`Axes`] that are not empty, as a kernel uses them.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(crate) struct Walk {
    /// The number of `inner` axes.
    count: usize,
    outermost: Offsets,
    inner: [Dimension; MAX_DIMENSIONS],
}

impl Walk {
    pub(crate) fn new(mut axes: Axes) -> Self {
        let outermost = axes.take(axes.len().saturating_sub(1)).strides;
        let inner = core::array::from_fn(|index| (*axes.get(index).unwrap_or(&Axis::UNIT)).into());
        Self { count: axes.len(), outermost, inner }
    }

    /// `offsets`, moved on to the position with this number.
    #[inline]
    pub(crate) fn locate(&self, mut offsets: Offsets, mut position: usize) -> Offsets {
        if position == 0 {
            return offsets;
        }
        for axis in 0..self.count {
            tuning::unroll_by::<1>();
            let Dimension { len, strides } = &self.inner[axis % MAX_DIMENSIONS];
            let (outer, index) = len.divide(position);
            (offsets, position) = (advance(offsets, index, strides), outer);
        }
        advance(offsets, position, &self.outermost)
    }
}
