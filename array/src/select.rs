//! Filters and searches, with tests from the user's kernel crate.

use crate::storage::{Storage, Writable};
use crate::{Array, Element, Error, Result};
use wavesmith::{Grid, Kernels};
use wavesmith_algorithms::Tiling;
use wavesmith_algorithms::select::{FilterKernel, SearchKernel, state_len, tile_len};

/// A filter's result moves to memory of its own size if it fills less than one part in this many.
const SHRINK_BELOW: usize = 4;

/// These take the elements in row-major order. `kernels` is the crate that declares the test, and
/// `parameters` is `()` if it has none.
///
/// ```
/// use wavesmith::Kernels;
/// use wavesmith_array::{Array, Result};
///
/// // In the kernel crate:
/// wavesmith_algorithms::filter!(pub Above: fn(f32; f32) -> bool = |x, limit| x > limit);
/// wavesmith_algorithms::search!(pub FirstNan: fn(f32) -> bool = f32::is_nan);
///
/// // In the program, where `kernels` comes from `include_kernels!`:
/// fn peaks(kernels: &'static Kernels, signal: &Array<f32>) -> Result<Array<f32>> {
///     let valid = signal.search(kernels, FirstNan, ())?.unwrap_or(signal.len());
///     signal.slice(0, ..valid)?.filter(kernels, Above, 0.9)
/// }
/// ```
impl<T: Element, S: Storage<T>> Array<T, S> {
    /// The elements that pass a test, in order, along one axis. It waits to learn how many there
    /// are; [`Self::filter_into`] does not.
    #[doc(alias("select", "compact", "copy_if"))]
    pub fn filter<F: FilterKernel<Element = T>>(
        &self,
        kernels: &'static Kernels,
        filter: F,
        parameters: F::Parameters,
    ) -> Result<Array<T>> {
        let mut kept = Array::unwritten(self.context(), &[self.len()])?;
        let count = self.filter_into(kernels, filter, parameters, &mut kept)?.get([])?;
        kept.layout = kept.layout.slice(0, ..count as usize)?;
        if kept.len() < self.len() / SHRINK_BELOW { kept.to_owned() } else { Ok(kept) }
    }

    /// Queues copying the elements that pass a test to the start of a contiguous array, as many
    /// as fit. Gives how many pass, as an array with no axes.
    pub fn filter_into<F: FilterKernel<Element = T>>(
        &self,
        kernels: &'static Kernels,
        _filter: F,
        parameters: F::Parameters,
        out: &mut Array<T, impl Writable<T>>,
    ) -> Result<Array<u64>> {
        if !out.is_contiguous() {
            return Err(Error::Invalid(format!(
                "a filter writes to a contiguous array, and shape {:?} with strides {:?} is not",
                out.shape(),
                out.strides()
            )));
        }
        let context = self.context();
        if self.is_empty() {
            return Array::zeros(context, []);
        }
        let module = context.module(kernels)?;
        let tiles = self.len().div_ceil(tile_len::<T>(Tiling::of_module(&module)));
        let grid = Grid::workgroups(tiles);
        let mut state = context.state(state_len(tiles), 0)?;
        let mut count = Array::unwritten(context, &[])?;
        self.with_contiguous(|x| {
            let (x, mut out) = (x.span(), out.span_mut());
            Ok(F::launch(&module, grid, &x, parameters, &mut out, &mut count, &mut state)?)
        })?;
        Ok(count)
    }

    /// The index of the first element that passes a test. It waits for the answer. The test may
    /// also see elements after that one.
    #[doc(alias("position", "find"))]
    pub fn search<F: SearchKernel<Element = T>>(
        &self,
        kernels: &'static Kernels,
        _search: F,
        parameters: F::Parameters,
    ) -> Result<Option<usize>> {
        if self.is_empty() {
            return Ok(None);
        }
        let context = self.context();
        let (module, mut first) = (context.module(kernels)?, context.state(1, u64::MAX)?);
        let grid = context.resident_grid(self.len(), tile_len::<T>(Tiling::of_module(&module)));
        self.with_contiguous(|x| Ok(F::launch(&module, grid, &x.span(), parameters, &mut first)?))?;
        let mut index = [0];
        first.copy_to_host(&mut index)?;
        Ok((index[0] != u64::MAX).then_some(index[0] as usize))
    }
}
