//! What order makes cheap: binary searches, and the distinct elements.

use crate::element::by_bits;
use crate::storage::Storage;
use crate::{Array, Element, Error, Operand, Real, Result, family};
use wavesmith::Grid;
use wavesmith_algorithms::sort::KeyOrder;
use wavesmith_array_sort::find_places;

/// What [`Array::unique_all`] finds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unique<T: Element> {
    /// The distinct elements, in ascending order.
    pub values: Array<T>,
    /// The place in row-major order where each is first found.
    pub indices: Array<u64>,
    /// For each element, in the array's shape, its index among `values`.
    pub inverse_indices: Array<u64>,
    /// How often each is found.
    pub counts: Array<u64>,
}

/// Binary searches of an array with one axis, which is in the order that [`sorted`](Self::sorted) gives.
/// The result has the shape of `keys`.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [4], &[1, 3, 3, 8])?;
/// assert_eq!((a.lower_bound(3)?.get([])?, a.upper_bound(3)?.get([])?), (1, 3));
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// How many elements come before each key.
    #[doc(alias = "searchsorted")]
    pub fn lower_bound(&self, keys: impl Operand<T>) -> Result<Array<u64>> {
        self.places_of(keys, false)
    }

    /// How many elements do not come after each key.
    #[doc(alias("searchsorted", "bucketize"))]
    pub fn upper_bound(&self, keys: impl Operand<T>) -> Result<Array<u64>> {
        self.places_of(keys, true)
    }

    fn places_of(&self, keys: impl Operand<T>, counts_equals: bool) -> Result<Array<u64>> {
        if self.ndim() != 1 {
            return Err(Error::Invalid(format!(
                "only an array with one axis can be searched, and this has shape {:?}; take a row",
                self.shape()
            )));
        }
        let (context, mut keys) = (self.context(), keys.value());
        let (keys, order) = (keys.stored(context)?, KeyOrder::of::<T>());
        let (module, grid) = (context.module(family::sort()?)?, Grid::striding(keys.len()));
        let mut places = Array::unwritten(context, keys.shape())?;
        self.with_contiguous(|sorted| {
            keys.with_contiguous(|keys| {
                Ok(by_bits!(T, K, {
                    let (sorted, keys) = (&sorted.span(), &keys.span());
                    find_places::<K, _>(
                        &module,
                        grid,
                        order,
                        counts_equals,
                        sorted,
                        keys,
                        &mut places,
                    )
                })?)
            })
        })?;
        Ok(places)
    }
}

/// The two zeros are equal, and each NaN is distinct. These wait to learn the length of their result.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let found = Array::from_slice(&Context::open()?, [4], &[7, 2, 7, 7])?.unique_all()?;
/// assert_eq!((found.values.to_vec()?, found.counts.to_vec()?), (vec![2, 7], vec![1, 3]));
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// The distinct elements, in ascending order.
    #[doc(alias = "unique_values")]
    pub fn unique(&self) -> Result<Array<T>> {
        let sorted = self.with_shape(&[self.len()], |all| all.sorted())?;
        sorted.select(&starts_of_runs(&sorted)?)
    }

    /// The same, with where and how often each is found.
    #[doc(alias("unique_counts", "unique_inverse"))]
    pub fn unique_all(&self) -> Result<Unique<T>> {
        let (context, len) = (self.context(), self.len());
        let (sorted, places) = self.with_shape(&[len], |all| all.sorted_with_places())?;
        let is_start = starts_of_runs(&sorted)?;
        let starts = is_start.flat_nonzero()?;
        let bounds =
            Array::concatenate(0, &[starts.view(), Array::full(context, [1], len as u64)?.view()])?;
        let mut inverse = Array::unwritten(context, &[len])?;
        inverse.put(0, &places, &is_start.cast::<u64>()?.inclusive_scan()?.sub(1)?)?;
        Ok(Unique {
            values: sorted.take_clamped(0, &starts)?,
            indices: places.take_clamped(0, &starts)?,
            inverse_indices: inverse.into_shape(self.shape())?,
            counts: bounds.slice(0, 1..)?.sub(&starts)?,
        })
    }
}

/// Where an element differs from the one before it, or is the first.
fn starts_of_runs<T: Element>(line: &Array<T>) -> Result<Array<bool>> {
    let mut starts = Array::full(line.context(), line.shape(), true)?;
    if let Some(last) = line.len().checked_sub(1) {
        starts
            .slice_mut(0, 1..)?
            .assign(&line.slice(0, 1..)?.not_equal(line.slice(0, ..last)?)?)?;
    }
    Ok(starts)
}
