//! Running sums and products.

use crate::element::{by_real, is_half};
use crate::storage::Storage;
use crate::{Array, Element, Real, Result, View, family};
use wavesmith::Grid;
use wavesmith_algorithms::Tiling;
use wavesmith_algorithms::launch::Operand;
use wavesmith_algorithms::scan::{state_len, tile_len};
use wavesmith_algorithms::scan_along::{Plan, Totals};
use wavesmith_array_scan::{Scanned, running_sum};

/// Running sums take the elements in row-major order and have one axis. Integers wrap, `f16` and
/// `bf16` accumulate in `f32`, and floats give the same bits on every run.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [4], &[3, 1, 4, 1])?;
/// assert_eq!(a.inclusive_scan()?.to_vec()?, [3, 4, 8, 9]);
/// assert_eq!(a.exclusive_scan()?.to_vec()?, [0, 3, 4, 8]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// The sum of each element and those before it.
    #[doc(alias("cumsum", "prefix_sum"))]
    pub fn inclusive_scan(&self) -> Result<Array<T>> {
        self.scan(false)
    }

    /// The sum of the elements before each.
    pub fn exclusive_scan(&self) -> Result<Array<T>> {
        self.scan(true)
    }

    fn scan(&self, is_exclusive: bool) -> Result<Array<T>> {
        let context = self.context();
        let mut sums = Array::unwritten(context, &[self.len()])?;
        if self.is_empty() {
            return Ok(sums);
        }
        let module = context.module(family::scan()?)?;
        let tiles = self.len().div_ceil(tile_len::<T>(Tiling::of_module(&module)));
        let grid = Grid::workgroups(tiles);
        let mut state = context.state(state_len::<T>(tiles), 0)?;
        self.with_contiguous(|x| {
            Ok(by_real!(T, U, {
                let (x, mut sums) = (x.span::<U>(), sums.span_mut::<U>());
                running_sum::<U, _>(&module, grid, &x, &mut sums, &mut state, is_exclusive)
            })?)
        })?;
        if is_exclusive && !T::KIND.is_integer() {
            // The kernel starts from minus zero.
            sums.set([0], T::ZERO)?;
        }
        Ok(sums)
    }
}

/// Running totals along an axis, in the array's own shape. They round and wrap as
/// [`inclusive_scan`](Self::inclusive_scan) does.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2, 3], &[1, 2, 3, 4, 5, 6])?;
/// assert_eq!(a.inclusive_scan_axis(0)?.to_vec()?, [1, 2, 3, 5, 7, 9]);
/// assert_eq!(a.running_product_axis(1)?.to_vec()?, [1, 2, 6, 4, 20, 120]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// The sum of each element and those before it.
    #[doc(alias = "cumulative_sum")]
    pub fn inclusive_scan_axis(&self, axis: usize) -> Result<Array<T>> {
        self.scan_along(axis, Totals { are_products: false, are_exclusive: false })
    }

    /// The sum of the elements before each.
    pub fn exclusive_scan_axis(&self, axis: usize) -> Result<Array<T>> {
        self.scan_along(axis, Totals { are_products: false, are_exclusive: true })
    }

    /// The product of each element and those before it.
    #[doc(alias("cumulative_prod", "cumprod"))]
    pub fn running_product_axis(&self, axis: usize) -> Result<Array<T>> {
        self.scan_along(axis, Totals { are_products: true, are_exclusive: false })
    }

    fn scan_along(&self, axis: usize, totals: Totals) -> Result<Array<T>> {
        if self.layout.len_of(axis)? == self.len() && !totals.are_products {
            return self.scan(totals.are_exclusive)?.into_shape(self.shape());
        }
        let mut results = Array::unwritten(self.context(), self.shape())?;
        match is_half::<T>() {
            _ if self.is_empty() => {}
            true => scan_lines::<T, f32>(self.view(), (axis, totals), &mut results)?,
            false => scan_lines::<T, T>(self.view(), (axis, totals), &mut results)?,
        }
        Ok(results)
    }
}

/// `W` is the wide type of `T`. The arrays have one shape, which is not empty.
fn scan_lines<T: Element + Real, W: Element + Real>(
    input: View<'_, T>,
    (axis, totals): (usize, Totals),
    results: &mut Array<T>,
) -> Result<()> {
    let (context, kernel) = (input.context(), by_real!(T, U, U::KERNEL));
    let (module, from) = (context.module(family::scan()?)?, input.operand("scan", input.shape())?);
    let (to, none) = (results.operand_mut(), Operand::constant(0));
    let plan = Plan::new((input.shape(), axis), from, to, totals);
    if plan.pieces()[0] == 1 {
        // SAFETY: the plan was made for these, and has no carries.
        return Ok(unsafe { plan.launch(&module, kernel, [from, none, to]) }?);
    }
    let mut pieces = Array::<W>::unwritten(context, &plan.pieces())?;
    // SAFETY: there is room for each piece's total.
    unsafe { plan.first_pass().launch(&module, kernel, [from, none, pieces.operand_mut()]) }?;
    let carries = pieces.scan_along(0, Totals { are_exclusive: false, ..totals })?;
    // SAFETY: the plan was made for these.
    Ok(unsafe {
        plan.launch(&module, kernel, [from, carries.operand("scan", &plan.pieces())?, to])
    }?)
}
