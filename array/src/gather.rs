//! Reading the elements that indices name.

use crate::layout::Layout;
use crate::storage::Storage;
use crate::{Array, Error, Integer, Result, Storable, View, bounds};
use wavesmith_algorithms::indexed::{Indices, Stepped, Transfer};

/// The positions that a gather or a scatter visits.
pub(crate) struct Selection<'a, I: Integer> {
    /// The indexed axis of the array.
    pub(crate) axis: usize,
    /// The array's shape, with the count of indices along that axis.
    pub(crate) shape: Vec<usize>,
    /// They broadcast to that shape.
    pub(crate) indices: View<'a, I>,
}

impl<'a, I: Integer> Selection<'a, I> {
    /// Contiguous indices, each of which names a whole slice of the array.
    pub(crate) fn of_slices(array: &Layout, axis: usize, indices: View<'a, I>) -> Result<Self> {
        let shape = array.shape_with(axis, &[indices.len()])?;
        let mut own = vec![1; shape.len()];
        own[axis] = indices.len();
        Ok(Self { axis, shape, indices: indices.into_shape(own)? })
    }

    /// Indices with the array's axes, each of which names one element.
    pub(crate) fn of_elements(array: &Layout, axis: usize, indices: View<'a, I>) -> Result<Self> {
        let ones = array.shape_with(axis, &[1])?;
        let rule = "the indices need as many axes, and except along the indexed one, lengths must \
                    be equal or 1";
        let common = Layout::common("index", &ones, indices.shape()).ok();
        match common.filter(|_| indices.ndim() == ones.len()) {
            Some(layout) => Ok(Self { axis, shape: layout.shape().into(), indices }),
            None => Err(Error::mismatch("index between", array.shape(), indices.shape(), rule)),
        }
    }

    /// The indices, for an axis of this length.
    pub(crate) fn indices<'b>(
        &'b self,
        len: usize,
        claims: Option<Stepped<'b>>,
    ) -> Result<Indices<'b>> {
        Ok(Indices {
            values: self.indices.operand("index between", &self.shape)?,
            is_signed: I::KIND.is_signed_integer(),
            len,
            claims: claims.map(|claims| (claims, self.axis)),
        })
    }

    /// The layout that is at index 0 for every position, and the stride of an index.
    pub(crate) fn start(&self, array: Layout) -> Result<(Layout, isize)> {
        let first = array.slice(self.axis, ..1)?.broadcast("index between", &self.shape)?;
        Ok((first, array.strides()[self.axis]))
    }
}

/// Indices are integers of any type. One that is negative or too large is [`Error::OutOfBounds`], and
/// these wait to learn of it.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let gpu = Context::open()?;
/// let table = Array::from_slice(&gpu, [3, 2], &[1, 2, 30, 4, 5, 60])?;
/// let rows = Array::from_slice(&gpu, [2], &[2_u32, 0])?;
/// assert_eq!(table.take(0, &rows)?.to_vec()?, [5, 60, 1, 2]);
/// let best = table.argmax_axis(1)?.into_shape([3, 1])?;
/// assert_eq!(table.take_along_axis(1, &best)?.to_vec()?, [2, 30, 60]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Storable, S: Storage<T>> Array<T, S> {
    /// The slices at some indices of an axis. The result has the axes of `indices` in place of that one.
    #[doc(alias("gather", "index_select", "embedding"))]
    pub fn take<I: Integer>(
        &self,
        axis: usize,
        indices: &Array<I, impl Storage<I>>,
    ) -> Result<Array<T>> {
        self.take_slices(axis, indices.view(), true)
    }

    /// [`take`](Self::take) with no wait, so that a graph can hold it. An index out of bounds counts as
    /// the nearest within them.
    pub fn take_clamped<I: Integer>(
        &self,
        axis: usize,
        indices: &Array<I, impl Storage<I>>,
    ) -> Result<Array<T>> {
        self.take_slices(axis, indices.view(), false)
    }

    /// For each position of `indices`, the element that has that index along `axis`, and the position's
    /// own along the others. The other axes are broadcast.
    #[doc(alias = "gather")]
    pub fn take_along_axis<I: Integer>(
        &self,
        axis: usize,
        indices: &Array<I, impl Storage<I>>,
    ) -> Result<Array<T>> {
        self.gather(&Selection::of_elements(&self.layout, axis, indices.view())?, true)
    }

    fn take_slices<I: Integer>(
        &self,
        axis: usize,
        indices: View<'_, I>,
        checks: bool,
    ) -> Result<Array<T>> {
        let layout = Layout::standard(&self.layout.shape_with(axis, indices.shape())?)?;
        let taken = indices.with_contiguous(|indices| {
            self.gather(&Selection::of_slices(&self.layout, axis, indices)?, checks)
        })?;
        taken.into_shape(layout.shape())
    }

    fn gather<I: Integer>(&self, selection: &Selection<'_, I>, checks: bool) -> Result<Array<T>> {
        let (indices, within) = (&selection.indices, (&self.layout, selection.axis));
        match self.shape()[selection.axis] {
            // An empty axis has no nearest index.
            0 => bounds::check(indices, within, || Ok(()))
                .and_then(|()| self.gather_nearest(selection)),
            _ if checks => bounds::check(indices, within, || self.gather_nearest(selection)),
            _ => self.gather_nearest(selection),
        }
    }

    fn gather_nearest<I: Integer>(&self, selection: &Selection<'_, I>) -> Result<Array<T>> {
        let (context, len) = (self.context(), self.shape()[selection.axis]);
        let mut taken = Array::unwritten(context, &selection.shape)?;
        if !taken.is_empty() {
            let (start, stride) = selection.start(self.layout)?;
            let (start, indices) = (self.lend(start), selection.indices(len, None)?);
            let from = (start.operand("index between", &selection.shape)?, stride);
            let plan =
                Transfer::new(&selection.shape, from, (taken.operand_mut(), 0), Some(indices));
            // SAFETY: both hold `T`s, and the kernel keeps indices within the axis.
            unsafe { context.transfer(&plan) }?;
        }
        Ok(taken)
    }
}
