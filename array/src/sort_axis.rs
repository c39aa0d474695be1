//! Stable sorts along an axis, and the first few of one.

use crate::element::by_bits;
use crate::storage::Storage;
use crate::{Array, Element, Error, Real, Result, Storable, View, family};
use wavesmith::Grid;
use wavesmith_algorithms::launch::Operand;
use wavesmith_algorithms::sort::{KeyOrder, first, rows};
use wavesmith_array_sort::{FIRSTS, sort_rows, sort_short_rows};

/// The longest line that is sorted in LDS.
const LONGEST_ROW: usize = rows::KEYS * rows::LARGE;
/// So few keys are picked sooner than such a line is sorted.
const PICKED_FROM_ROWS: usize = 32;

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

    /// The first `k` of each sorted line, and their indices along the axis. With a `k` above
    /// 128, or above 32 for lines that one workgroup sorts, it costs as much as the sort.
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
        let most =
            if self.shape()[axis] > LONGEST_ROW { first::MOST_KEPT } else { PICKED_FROM_ROWS };
        match self.shape()[axis] {
            _ if (1..=most).contains(&wanted.count) && !self.is_empty() => {
                pick(self.view(), None, axis, wanted)
            }
            len if len <= LONGEST_ROW || lines.is_empty() => {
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

/// Picks keys that are not none from lines that are not empty. `places` are where they first were.
fn pick<T: Element + Real>(
    keys: View<'_, T>,
    places: Option<&Array<u64>>,
    axis: usize,
    wanted: Wanted,
) -> Result<(Array<T>, Array<u64>)> {
    let (context, shape) = (keys.context(), keys.shape());
    let len = first::shrunk(shape[axis], wanted.count);
    let (shrunk, is_last) = (keys.layout.shape_with(axis, &[len])?, len == wanted.count);
    let (wants_keys, none) = (wanted.keys || !is_last, Operand::constant(0));
    let mut new_keys = Array::unwritten(context, if wants_keys { &shrunk } else { &[0] })?;
    let mut new_places = Array::unwritten(context, if wanted.places { &shrunk } else { &[0] })?;
    let from = [
        keys.operand("sort", shape)?,
        places.map_or(Ok(none), |places| places.operand("sort", shape))?,
    ];
    let to = [
        if wants_keys { new_keys.operand_mut() } else { none },
        if wanted.places { new_places.operand_mut() } else { none },
    ];
    let kernel = (&context.module(family::sort()?)?, FIRSTS[size_of::<T>().ilog2() as usize]);
    let goal = (KeyOrder::of::<T>(), wanted.order == Order::Descending, wanted.count);
    // SAFETY: the results are new, and have the shrunk shape.
    unsafe { first::launch(kernel, (shape, axis), goal, from, to) }?;
    match is_last {
        true => Ok((new_keys, new_places)),
        false => pick(new_keys.view(), wanted.places.then_some(&new_places), axis, wanted),
    }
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
        let grid = |size| Grid::workgroups(rows::workgroups(size, lines.len() / len, len));
        let descends = (wanted.order == Order::Descending).into();
        let plan = rows::Rows { len: len as u32, kept: wanted.count as u32, descends };
        by_bits!(T, K, {
            let (from, to) = (&lines.span(), &mut keys.span_mut());
            if len <= rows::KEYS * rows::SMALL {
                sort_short_rows::<K, _>(
                    &module,
                    grid(rows::SMALL),
                    order,
                    plan,
                    from,
                    to,
                    &mut places,
                )
            } else {
                sort_rows::<K, _>(&module, grid(rows::LARGE), order, plan, from, to, &mut places)
            }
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
    if !wanted.places {
        let keys = match all.len() / len {
            1 => all.sorted(),
            ..=0x100 => sort_numbered::<T, u8>(all, len),
            0x101..=0x1_0000 => sort_numbered::<T, u16>(all, len),
            _ => sort_numbered::<T, u64>(all, len),
        };
        return Ok((keys?.into_shape(lines.shape())?, Array::unwritten(context, &[0])?));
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
        places = places.rem(len as u64)?;
    }
    Ok((keys.into_shape(lines.shape())?, places.into_shape(lines.shape())?))
}

/// The keys carry the numbers of their lines, as `N`s, and then the numbers carry the keys.
fn sort_numbered<T: Element + Real, N: Element + Real>(
    all: View<'_, T>,
    len: usize,
) -> Result<Array<T>> {
    let lines = all.len() / len;
    let numbers = Array::range(all.context(), 0, lines as u64, 1)?.into_shape([lines, 1])?;
    let numbers = numbers.broadcast([lines, len])?.cast::<N>()?.into_shape([all.len()])?;
    let (keys, numbers) = all.sorted_with(&numbers)?;
    Ok(numbers.sorted_with(&keys)?.1)
}
