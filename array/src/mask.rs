//! Where a mask is true.

use crate::element::Kind;
use crate::storage::Storage;
use crate::{Array, Element, Error, Result, Storable, family};
use wavesmith::Grid;
use wavesmith_array_index::{TILE, count_true, list_true};

/// These wait to learn the length of their result.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2, 2], &[0, -3, 5, 0])?;
/// assert_eq!(a.select(&a.less(1)?)?.to_vec()?, [0, -3, 0]);
/// assert_eq!(a.flat_nonzero()?.to_vec()?, [1, 2]);
/// assert_eq!(a.nonzero()?[1].to_vec()?, [1, 0]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element, S: Storage<T>> Array<T, S> {
    /// The places in row-major order of the elements that are true, or are not zero.
    #[doc(alias = "flatnonzero")]
    pub fn flat_nonzero(&self) -> Result<Array<u64>> {
        if T::KIND != Kind::Bool {
            return self.not_equal(T::zeroed())?.flat_nonzero();
        }
        let (context, tiles) = (self.context(), self.len().div_ceil(TILE));
        if tiles == 0 {
            return Array::unwritten(context, &[0]);
        }
        let (module, grid) = (context.module(family::index()?)?, Grid::workgroups(tiles));
        self.with_contiguous(|mask| {
            let (mask, mut counts) = (mask.span::<bool>(), Array::unwritten(context, &[tiles])?);
            count_true(&module, grid, &mask, &mut counts)?;
            let ends = counts.inclusive_scan()?;
            let mut places = Array::unwritten(context, &[ends.get([tiles - 1])? as usize])?;
            list_true(&module, grid, &mask, &ends, &mut places)?;
            Ok(places)
        })
    }

    /// For each axis, the indices along it of the same elements.
    pub fn nonzero(&self) -> Result<Vec<Array<u64>>> {
        let (mut rest, mut indices) = (self.flat_nonzero()?, Vec::new());
        for &len in self.shape().iter().skip(1).rev() {
            indices.insert(0, rest.rem(len.max(1) as u64)?);
            rest.div_assign(len.max(1) as u64)?;
        }
        if self.ndim() > 0 {
            indices.insert(0, rest);
        }
        Ok(indices)
    }
}

impl<T: Storable, S: Storage<T>> Array<T, S> {
    /// What lies where a mask is true, in row-major order. The mask has this array's first axes, or all
    /// of them, and the result has one in their place. It waits to learn that one's length.
    #[doc(alias("masked_select", "compress"))]
    pub fn select(&self, mask: &Array<bool, impl Storage<bool>>) -> Result<Array<T>> {
        let Some(rest) = self.shape().strip_prefix(mask.shape()) else {
            let rule = "the mask must have the array's first lengths, or all of them";
            return Err(Error::mismatch("select between", self.shape(), mask.shape(), rule));
        };
        let (shape, places) = ([&[mask.len()], rest].concat(), mask.flat_nonzero()?);
        self.with_shape(&shape, |flat| flat.take_clamped(0, &places))
    }
}
