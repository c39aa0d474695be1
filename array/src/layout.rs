//! Where each element of an array lies. Every method keeps a layout within its memory.

use crate::{Error, MAX_DIMENSIONS, Result};
use std::ops::{Bound, Range, RangeBounds};

/// With elements of 16 bytes, more would not fit an address.
const MAX_LEN: usize = isize::MAX as usize / 16;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    shape: [usize; MAX_DIMENSIONS],
    strides: [isize; MAX_DIMENSIONS],
    ndim: usize,
    /// The place in memory of the element whose indices are all 0.
    origin: usize,
}

impl Layout {
    /// Row-major order from the start of the memory.
    pub(crate) fn standard(shape: &[usize]) -> Result<Self> {
        let too_large = || Error::ShapeTooLarge { shape: shape.into() };
        let mut layout = Self { shape: [1; _], strides: [0; _], ndim: shape.len(), origin: 0 };
        layout.shape.get_mut(..shape.len()).ok_or_else(too_large)?.copy_from_slice(shape);
        let mut stride = 1_usize;
        for (axis, &len) in shape.iter().enumerate().rev() {
            layout.strides[axis] = stride as isize;
            // An empty axis excuses nothing, because a reduction can remove it.
            let next = stride.checked_mul(len.max(1)).filter(|&len| len <= MAX_LEN);
            stride = next.ok_or_else(too_large)?;
        }
        Ok(layout)
    }

    /// The standard layout of the shape that both broadcast to, as in NumPy.
    pub(crate) fn common(operation: &'static str, left: &[usize], right: &[usize]) -> Result<Self> {
        let (long, short) = if left.len() >= right.len() { (left, right) } else { (right, left) };
        let mut shape = Self::standard(long)?.shape;
        for (len, &other) in shape[..long.len()].iter_mut().rev().zip(short.iter().rev()) {
            if *len == 1 {
                *len = other;
            } else if other != 1 && other != *len {
                let rule = "counting from the last axis, lengths must be equal or 1";
                return Err(Error::mismatch(operation, left, right, rule));
            }
        }
        Self::standard(&shape[..long.len()])
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape[..self.ndim]
    }

    pub(crate) fn strides(&self) -> &[isize] {
        &self.strides[..self.ndim]
    }

    pub(crate) fn origin(&self) -> usize {
        self.origin
    }

    pub(crate) fn len(&self) -> usize {
        self.shape().iter().product()
    }

    /// The length and stride of each axis.
    fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        self.shape().iter().copied().zip(self.strides().iter().copied())
    }

    /// Whether the elements follow each other in row-major order.
    pub(crate) fn is_contiguous(&self) -> bool {
        let mut long = self.axes().rev().filter(|&(len, _)| len != 1);
        let step = |run, (len, stride)| (stride == run).then_some(run * len as isize);
        self.len() == 0 || long.try_fold(1, step).is_some()
    }

    /// The places in memory from the lowest element to the highest.
    pub(crate) fn span(&self) -> Range<usize> {
        if self.len() == 0 {
            return 0..0;
        }
        let reaches = || self.axes().map(|(len, stride)| (len - 1) as isize * stride);
        let end = |side: fn(isize, isize) -> isize| {
            self.origin.wrapping_add_signed(reaches().map(|reach| side(reach, 0)).sum())
        };
        end(isize::min)..end(isize::max) + 1
    }

    /// The length of an axis, if there is one of that number.
    pub(crate) fn len_of(&self, axis: usize) -> Result<usize> {
        let missing = || Error::NoSuchAxis { axis, shape: self.shape().into() };
        self.shape().get(axis).copied().ok_or_else(missing)
    }

    fn out_of_bounds(&self, index: String) -> Error {
        Error::OutOfBounds { index, shape: self.shape().into() }
    }

    /// Moves the origin along an axis. An empty array's origin is never used.
    fn skip(&mut self, axis: usize, count: usize) {
        let distance = self.strides[axis].wrapping_mul(count as isize);
        self.origin = self.origin.wrapping_add_signed(distance);
    }

    pub(crate) fn slice(mut self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let len = self.len_of(axis)? as u128;
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&before) => before as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            return Err(self.out_of_bounds(format!("the range {start}..{end} along axis {axis}")));
        }
        self.skip(axis, start as usize);
        self.shape[axis] = (end - start) as usize;
        Ok(self)
    }

    pub(crate) fn step(mut self, axis: usize, step: isize) -> Result<Self> {
        let len = self.len_of(axis)?;
        if step == 0 {
            return Err(Error::Invalid("a step cannot be 0; use 1 to keep every element".into()));
        }
        if step < 0 {
            self.skip(axis, len.saturating_sub(1));
        }
        self.shape[axis] = len.div_ceil(step.unsigned_abs());
        if self.shape[axis] > 1 {
            self.strides[axis] *= step;
        }
        Ok(self)
    }

    pub(crate) fn index_axis(mut self, axis: usize, index: usize) -> Result<Self> {
        if index >= self.len_of(axis)? {
            return Err(self.out_of_bounds(format!("the index {index} along axis {axis}")));
        }
        self.skip(axis, index);
        self.shape[axis..].rotate_left(1);
        self.strides[axis..].rotate_left(1);
        self.ndim -= 1;
        Ok(self)
    }

    /// The one element at `index`, with no axes.
    pub(crate) fn element(mut self, index: &[usize]) -> Result<Self> {
        if index.len() != self.ndim || index.iter().zip(self.shape()).any(|(at, len)| at >= len) {
            return Err(self.out_of_bounds(format!("the index {index:?}")));
        }
        index.iter().enumerate().for_each(|(axis, &index)| self.skip(axis, index));
        Ok(Self { ndim: 0, ..self })
    }

    pub(crate) fn insert_axis(mut self, axis: usize) -> Result<Self> {
        if axis > self.ndim {
            return Err(Error::NoSuchAxis { axis, shape: self.shape().into() });
        }
        if self.ndim == MAX_DIMENSIONS {
            let (before, after) = self.shape().split_at(axis);
            return Err(Error::ShapeTooLarge { shape: [before, &[1], after].concat() });
        }
        self.shape[axis..].rotate_right(1);
        self.strides[axis..].rotate_right(1);
        (self.shape[axis], self.strides[axis], self.ndim) = (1, 0, self.ndim + 1);
        Ok(self)
    }

    pub(crate) fn reverse_axes(mut self) -> Self {
        self.shape[..self.ndim].reverse();
        self.strides[..self.ndim].reverse();
        self
    }

    pub(crate) fn permute(self, axes: &[usize]) -> Result<Self> {
        if axes.len() != self.ndim || !(0..self.ndim).all(|axis| axes.contains(&axis)) {
            return Err(Error::Invalid(format!(
                "{axes:?} does not name each axis of an array of shape {:?} once",
                self.shape()
            )));
        }
        let mut permuted = self;
        for (new, &old) in axes.iter().enumerate() {
            (permuted.shape[new], permuted.strides[new]) = (self.shape[old], self.strides[old]);
        }
        Ok(permuted)
    }

    pub(crate) fn move_axis(self, axis: usize, to: usize) -> Result<Self> {
        self.len_of(axis).and(self.len_of(to))?;
        let mut order = Vec::from_iter((0..self.ndim).filter(|&other| other != axis));
        order.insert(to, axis);
        self.permute(&order)
    }

    /// The rows and columns of each of its matrices.
    pub(crate) fn matrices(&self) -> Result<[usize; 2]> {
        self.shape().last_chunk().copied().ok_or_else(|| {
            let shape = self.shape();
            Error::Invalid(format!(
                "an array of shape {shape:?} holds no matrix; that takes two axes"
            ))
        })
    }

    pub(crate) fn diagonal(mut self) -> Result<Self> {
        let [rows, columns] = self.matrices()?;
        self.ndim -= 1;
        self.shape[self.ndim - 1] = rows.min(columns);
        self.strides[self.ndim - 1] += self.strides[self.ndim];
        Ok(self)
    }

    /// Its shape, with the lengths `lens` in place of an axis.
    pub(crate) fn shape_with(&self, axis: usize, lens: &[usize]) -> Result<Vec<usize>> {
        self.len_of(axis)?;
        Ok([&self.shape()[..axis], lens, &self.shape()[axis + 1..]].concat())
    }

    /// One part of each element, in memory that counts `parts` for each and starts at [`Self::span`].
    pub(crate) fn part(self, part: usize, parts: usize) -> Self {
        let origin = self.origin.wrapping_sub(self.span().start).wrapping_mul(parts);
        let strides = self.strides.map(|stride| stride.wrapping_mul(parts as isize));
        Self { origin: origin.wrapping_add(part), strides, ..self }
    }

    /// The same elements, repeated to fill `shape`.
    pub(crate) fn broadcast(self, operation: &'static str, shape: &[usize]) -> Result<Self> {
        let mut wider = Self { strides: [0; _], origin: self.origin, ..Self::standard(shape)? };
        let rule =
            "counting from the last axis, each length of the first must be 1 or the second's";
        let mismatch = || Error::mismatch(operation, self.shape(), shape, rule);
        let added = shape.len().checked_sub(self.ndim).ok_or_else(mismatch)?;
        for (axis, (len, stride)) in (added..).zip(self.axes()).filter(|(_, (len, _))| *len != 1) {
            wider.strides[axis] = (len == shape[axis]).then_some(stride).ok_or_else(mismatch)?;
        }
        Ok(wider)
    }

    /// The same elements in the same row-major order, if strides can describe that.
    pub(crate) fn reshape(self, shape: &[usize]) -> Result<Self> {
        let mut reshaped = Self { origin: self.origin, ..Self::standard(shape)? };
        let mismatch = |rule| Error::mismatch("reshape between", self.shape(), shape, rule);
        if reshaped.len() != self.len() {
            return Err(mismatch("they must have the same number of elements"));
        }
        if self.len() == 0 {
            return Ok(reshaped);
        }
        // New axes are cut from a run of evenly spaced elements, which grows by whole old axes.
        let mut old = self.axes().rev().filter(|&(len, _)| len != 1);
        let (mut run, mut stride) = (1, 1);
        for (axis, &len) in shape.iter().enumerate().rev() {
            while run % len != 0 {
                match old.next() {
                    Some(next) if run == 1 => (run, stride) = next,
                    Some((more, apart)) if apart == stride * run as isize => run *= more,
                    _ => return Err(mismatch("this view's strides need a copy; call `to_owned`")),
                }
            }
            reshaped.strides[axis] = stride;
            (run, stride) = (run / len, stride * len as isize);
        }
        Ok(reshaped)
    }
}
