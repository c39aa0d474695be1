//! Stable sorts along an axis, and the first few of one.

use crate::element::by_bits;
use crate::storage::Storage;
use crate::{Array, Element, Error, Real, Result, Storable, View, family};
use wavesmith::Grid;
use wavesmith_algorithms::sort::{KeyOrder, rows};
use wavesmith_array_sort::sort_rows;

/// Which way a sort goes. Either way, equal keys keep their order, and NaN counts as the greatest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The least first.
    Ascending,
    /// The greatest first.
    Descending,
}

/// What is wanted of a sort: the first `count` of each line. A result that is not wanted is empty.
#[derive(Clone, Copy)]
struct Wanted {
    order: Order,
    count: usize,
    keys: bool,
    places: bool,
}

/// ```
/// # use wavesmith_array::{Array, Context, Order};
/// let a = Array::from_slice(&Context::open()?, [2, 3], &[5, 9, 1, 4, 2, 4])?;
/// assert_eq!(a.sorted_axis(1, Order::Ascending)?.to_vec()?, [1, 5, 9, 2, 4, 4]);
/// let (best, places) = a.top_k(1, 2, Order::Descending)?;
/// assert_eq!((best.to_vec()?, places.to_vec()?), (vec![9, 5, 4, 4], vec![1, 0, 0, 2]));
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// A copy in which each line along an axis is sorted.
    pub fn sorted_axis(&self, axis: usize, order: Order) -> Result<Array<T>> {
        let count = self.layout.len_of(axis)?;
        Ok(self.sort_lines(axis, Wanted { order, count, keys: true, places: false })?.0)
    }

    /// The indices along an axis that would sort each line.
    pub fn argsort_axis(&self, axis: usize, order: Order) -> Result<Array<u64>> {
        let count = self.layout.len_of(axis)?;
        Ok(self.sort_lines(axis, Wanted { order, count, keys: false, places: true })?.1)
    }

    /// The first `k` of each sorted line, and their indices along the axis. It costs as much as the sort.
    #[doc(alias = "topk")]
    pub fn top_k(&self, axis: usize, k: usize, order: Order) -> Result<(Array<T>, Array<u64>)> {
        if k > self.layout.len_of(axis)? {
            let index = format!("a top {k} along axis {axis}");
            return Err(Error::OutOfBounds { index, shape: self.shape().into() });
        }
        self.sort_lines(axis, Wanted { order, count: k, keys: true, places: true })
    }

    fn sort_lines(&self, axis: usize, wanted: Wanted) -> Result<(Array<T>, Array<u64>)> {
        let lines = self.view().move_axis(axis, self.ndim() - 1)?;
        match self.shape()[axis] {
            len if len <= rows::TILE || lines.is_empty() => {
                let (keys, places) =
                    lines.with_contiguous(|lines| sort_short(lines, len, wanted))?;
                let wanted = Wanted { order: Order::Ascending, ..wanted };
                Ok((
                    restored(keys, axis, wanted, wanted.keys)?,
                    restored(places, axis, wanted, wanted.places)?,
                ))
            }
            len => {
                // The radix sort only ascends. Reversing before and after it gives a stable descent.
                let lines = lines.step(self.ndim() - 1, wanted.order.step())?;
                let (keys, places) =
                    lines.with_contiguous(|lines| sort_long(lines, len, wanted))?;
                let mut places = restored(places, axis, wanted, wanted.places)?;
                if wanted.order == Order::Descending {
                    places = ((len as u64 - 1) - &places)?;
                }
                Ok((restored(keys, axis, wanted, wanted.keys)?, places))
            }
        }
    }
}

impl Order {
    fn step(self) -> isize {
        if self == Self::Ascending { 1 } else { -1 }
    }
}

/// What is wanted of lines that ascend, with the last axis back in its place.
fn restored<T: Storable>(
    lines: Array<T>,
    axis: usize,
    wanted: Wanted,
    is_wanted: bool,
) -> Result<Array<T>> {
    if !is_wanted {
        return Array::unwritten(lines.context(), &[0]);
    }
    let last = lines.ndim() - 1;
    let kept = lines.view().step(last, wanted.order.step())?.slice(last, ..wanted.count)?;
    let kept = kept.move_axis(last, axis)?;
    if kept.is_contiguous() && kept.len() == lines.len() {
        let shape = kept.shape().to_vec();
        return lines.into_shape(shape);
    }
    kept.to_owned()
}

fn sort_short<T: Element + Real>(
    lines: View<'_, T>,
    len: usize,
    wanted: Wanted,
) -> Result<(Array<T>, Array<u64>)> {
    let (context, kept) =
        (lines.context(), lines.layout.shape_with(lines.ndim() - 1, &[wanted.count])?);
    let shape = |is_wanted| if is_wanted { &kept[..] } else { &[0] };
    let mut keys = Array::unwritten(context, shape(wanted.keys))?;
    let mut places = Array::unwritten(context, shape(wanted.places))?;
    if !lines.is_empty() {
        let (module, order) = (context.module(family::sort()?)?, KeyOrder::of::<T>());
        let grid = Grid::workgroups(rows::workgroups(lines.len() / len, len));
        let descends = (wanted.order == Order::Descending).into();
        let plan = rows::Rows { len: len as u32, kept: wanted.count as u32, descends };
        by_bits!(T, K, {
            let (from, to) = (&lines.span(), &mut keys.span_mut());
            sort_rows::<K, _>(&module, grid, order, plan, from, to, &mut places)
        })?;
    }
    Ok((keys, places))
}

/// Sorts all the keys together, and then stably by their lines.
fn sort_long<T: Element + Real>(
    lines: View<'_, T>,
    len: usize,
    wanted: Wanted,
) -> Result<(Array<T>, Array<u64>)> {
    let (context, all) = (lines.context(), lines.reshape([lines.len()])?);
    if len == all.len() && !wanted.places {
        return Ok((all.sorted()?.into_shape(lines.shape())?, Array::unwritten(context, &[0])?));
    }
    let (mut keys, mut places) = all.sorted_with_places()?;
    if len != all.len() {
        let numbers = places.div(len as u64)?;
        places = match all.len() / len {
            ..=0x100 => numbers.cast::<u8>()?.sorted_with(&places)?.1,
            0x101..=0x1_0000 => numbers.cast::<u16>()?.sorted_with(&places)?.1,
            _ => numbers.sorted_with(&places)?.1,
        };
        if wanted.keys {
            keys = all.take_clamped(0, &places)?;
        }
        if wanted.places {
            places = places.rem(len as u64)?;
        }
    }
    Ok((keys.into_shape(lines.shape())?, places.into_shape(lines.shape())?))
}
