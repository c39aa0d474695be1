//! Arrays that are made of copies of others.

use crate::layout::Layout;
use crate::storage::Storage;
use crate::{Array, Error, Integer, Result, Storable, View};

/// What [`Array::pad`] puts beside a line such as `1 2 3`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Padding<T> {
    /// This value.
    Constant(T),
    /// `1 1 | 1 2 3 | 3 3`
    Edge,
    /// `3 2 | 1 2 3 | 2 1`
    Reflect,
    /// `2 3 | 1 2 3 | 1 2`
    Wrap,
}

fn first_of<'a, 'b, T: Storable>(parts: &'a [View<'b, T>]) -> Result<&'a View<'b, T>> {
    parts
        .first()
        .ok_or_else(|| Error::Invalid("there is nothing to join; give an array or more".into()))
}

/// The result is in the context of the first part.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2], &[1, 2])?;
/// let parts = [a.view(), a.reverse(0)?];
/// assert_eq!(Array::concatenate(0, &parts)?.to_vec()?, [1, 2, 2, 1]);
/// assert_eq!(Array::stack(1, &parts)?.shape(), [2, 2]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Storable> Array<T> {
    /// The parts one after another along an axis. Their other lengths must be equal.
    #[doc(alias("concat", "cat"))]
    pub fn concatenate(axis: usize, parts: &[View<'_, T>]) -> Result<Self> {
        let first = first_of(parts)?;
        let mut shape = first.layout.shape_with(axis, &[0])?;
        let others = shape.clone();
        for part in parts {
            if part.layout.shape_with(axis, &[0]).ok().as_ref() != Some(&others) {
                let rule = "except along the joined axis, lengths must be equal";
                return Err(Error::mismatch("join", first.shape(), part.shape(), rule));
            }
            shape[axis] = shape[axis].saturating_add(part.shape()[axis]);
        }
        let (mut joined, mut start) = (Self::unwritten(first.context(), &shape)?, 0);
        for part in parts {
            let end = start + part.shape()[axis];
            joined.slice_mut(axis, start..end)?.assign(part)?;
            start = end;
        }
        Ok(joined)
    }

    /// The parts, which have one shape, along a new axis that gets the number `axis`.
    pub fn stack(axis: usize, parts: &[View<'_, T>]) -> Result<Self> {
        let shape = first_of(parts)?.shape();
        if let Some(odd) = parts.iter().find(|part| part.shape() != shape) {
            return Err(Error::mismatch("stack", shape, odd.shape(), "they must be equal"));
        }
        let parts: Vec<_> =
            parts.iter().map(|part| part.insert_axis(axis)).collect::<Result<_>>()?;
        Self::concatenate(axis, &parts)
    }
}

/// ```
/// # use wavesmith_array::{Array, Context, Padding};
/// let a = Array::from_slice(&Context::open()?, [3], &[1, 2, 3])?;
/// assert_eq!(a.repeat(0, 2)?.to_vec()?, [1, 1, 2, 2, 3, 3]);
/// assert_eq!(a.tile([2])?.to_vec()?, [1, 2, 3, 1, 2, 3]);
/// assert_eq!(a.roll(0, 1)?.to_vec()?, [3, 1, 2]);
/// assert_eq!(a.pad([(1, 2)], Padding::Reflect)?.to_vec()?, [2, 1, 2, 3, 2, 1]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Storable, S: Storage<T>> Array<T, S> {
    /// Each slice of an axis, `count` times in a row.
    #[doc(alias = "repeat_interleave")]
    pub fn repeat(&self, axis: usize, count: usize) -> Result<Array<T>> {
        self.layout.len_of(axis)?;
        self.repeated(axis, axis + 1, count)
    }

    /// [`repeat`](Self::repeat) with a count for each slice. It waits to learn their sum.
    pub fn repeat_each<I: Integer>(
        &self,
        axis: usize,
        counts: &Array<I, impl Storage<I>>,
    ) -> Result<Array<T>> {
        let len = self.layout.len_of(axis)?;
        if counts.shape() != [len] {
            let rule = "there must be one count for each index of the axis";
            return Err(Error::mismatch("repeat between", self.shape(), counts.shape(), rule));
        }
        if len == 0 {
            return self.to_owned();
        }
        let (least, rough_total) = (counts.min()?, counts.cast::<f64>()?.sum()?);
        if least < I::ZERO {
            return Err(Error::Invalid(format!(
                "cannot repeat {least:?} times; counts start at 0"
            )));
        }
        // An exact sum might wrap.
        Layout::standard(&self.layout.shape_with(axis, &[rough_total as usize])?)?;
        let ends = counts.cast::<u64>()?.inclusive_scan()?;
        let places = Array::range(self.context(), 0, ends.get([len - 1])?, 1)?;
        self.take_clamped(axis, &ends.upper_bound(&places)?)
    }

    /// The whole array, a number of times along each axis. As in NumPy, the counts are those of the last
    /// axes, and further ones add axes in front.
    pub fn tile(&self, counts: impl AsRef<[usize]>) -> Result<Array<T>> {
        let counts = counts.as_ref();
        let added = vec![1; counts.len().saturating_sub(self.ndim())];
        let start = self.view().broadcast([&added, self.shape()].concat())?;
        let axes = (0..start.ndim()).rev().zip(counts.iter().rev());
        // An empty result should cost no large copies on the way.
        let mut steps = Vec::from_iter(axes.filter(|(_, count)| **count != 1));
        steps.sort_by_key(|(_, count)| **count != 0);
        let mut tiled: Option<Array<T>> = None;
        for (axis, &count) in steps {
            tiled =
                Some(tiled.as_ref().map_or(start.view(), Array::view).repeated(axis, axis, count)?);
        }
        tiled.map_or_else(|| start.to_owned(), Ok)
    }

    /// Makes `axis` longer, by repeating each block of the axes from `inner` on.
    fn repeated(&self, axis: usize, inner: usize, count: usize) -> Result<Array<T>> {
        let shape = self.layout.shape_with(axis, &[self.shape()[axis].saturating_mul(count)])?;
        let mut result = Array::unwritten(self.context(), &shape)?;
        if !result.is_empty() {
            let block: usize = self.shape()[inner..].iter().product();
            let mut to = result.view_mut().into_shape([self.len() / block, count, block])?;
            self.with_shape(&[self.len() / block, 1, block], |blocks| to.assign(&blocks))?;
        }
        Ok(result)
    }

    /// The elements moved `shift` places along an axis. Those that leave one end enter at the other.
    pub fn roll(&self, axis: usize, shift: isize) -> Result<Array<T>> {
        let (all, len) = (self.view(), self.layout.len_of(axis)?);
        let cut = len - shift.checked_rem_euclid(len as isize).unwrap_or(0) as usize;
        Array::concatenate(axis, &[all.slice(axis, cut..)?, all.slice(axis, ..cut)?])
    }

    /// The array with more elements before and after it, along each of its axes.
    pub fn pad(
        &self,
        widths: impl AsRef<[(usize, usize)]>,
        padding: Padding<T>,
    ) -> Result<Array<T>> {
        let (widths, context) = (widths.as_ref(), self.context());
        if widths.len() != self.ndim() {
            return Err(Error::Invalid(format!(
                "cannot pad an array of shape {:?} by {widths:?}; give a pair for each axis",
                self.shape()
            )));
        }
        let axes = || self.shape().iter().zip(widths);
        let longer =
            axes().map(|(len, (before, after))| len.saturating_add(*before).saturating_add(*after));
        let layout = Layout::standard(&Vec::from_iter(longer))?;
        if let Padding::Constant(value) = padding {
            let mut padded = Array::full(context, layout.shape(), value)?;
            let mut middle = padded.view_mut();
            for (axis, (len, &(before, _))) in axes().enumerate() {
                middle = middle.into_slice(axis, before..before + len)?;
            }
            middle.assign(self)?;
            return Ok(padded);
        }
        let mut padded: Option<Array<T>> = None;
        for (axis, (&len, &(before, after))) in axes().enumerate().filter(|(_, it)| *it.1 != (0, 0))
        {
            if len == 0 {
                return Err(Error::Empty { operation: "padding", shape: self.shape().into() });
            }
            let (places, len) =
                (Array::range(context, -(before as i64), (len + after) as i64, 1)?, len as i64);
            let places = match padding {
                Padding::Constant(_) | Padding::Edge => places,
                Padding::Wrap => places.rem_floor(len)?,
                Padding::Reflect => {
                    let period = (2 * len - 2).max(1);
                    places.rem_floor(period)?.minimum(&places.neg()?.rem_floor(period)?)?
                }
            };
            padded =
                Some(padded.as_ref().map_or(self.view(), Array::view).take_clamped(axis, &places)?);
        }
        padded.map_or_else(|| self.to_owned(), Ok)
    }
}
