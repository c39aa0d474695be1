//! Running sums.

use crate::element::by_kind;
use crate::storage::Storage;
use crate::{Array, Element, Real, Result, bf16, f16};
use wavesmith::{Grid, Kernels, include_kernels};
use wavesmith_algorithms::Tiling;
use wavesmith_algorithms::scan::{state_len, tile_len};
use wavesmith_array_scan::running_sum;

static KERNELS: Kernels = include_kernels!("wavesmith-array-scan");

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
        let module = context.module(&KERNELS)?;
        let tiles = self.len().div_ceil(tile_len::<T>(Tiling::of_module(&module)));
        let grid = Grid::workgroups(tiles);
        let mut state = context.state(state_len::<T>(tiles), 0)?;
        self.with_contiguous(|x| {
            Ok(by_kind!(T, U = {
                I8 | U8 => u8, I16 | U16 => u16, I32 | U32 => u32, I64 | U64 => u64,
                F16 => f16, Bf16 => bf16, F32 => f32, F64 => f64,
            }, {
                let (x, mut sums) = (x.span::<U>(), sums.span_mut::<U>());
                running_sum::<U, _>(&module, grid, &x, &mut sums, &mut state, is_exclusive)
            })?)
        })?;
        Ok(sums)
    }
}
