//! Stable sorts.

use crate::element::{by_bits, by_size};
use crate::storage::Storage;
use crate::{Array, Context, Element, Error, Number, Real, Result, View, family};
use wavesmith::{Grid, Module};
use wavesmith_algorithms::Tiling;
use wavesmith_algorithms::sort::{KeyOrder, Pass, state_len, tile_len};
use wavesmith_array_sort::{count_digits, find_starts, scatter_keys, scatter_pairs};

/// Fewer keys would not repay a workgroup of `count_digits` for clearing its counters.
const KEYS_PER_COUNTING_WORKGROUP: usize = 1 << 14;

/// Sorts take an array with one axis into ascending order, and equal keys keep their order. As in
/// NumPy, the two zeros are equal and NaN comes last.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let gpu = Context::open()?;
/// let keys = Array::from_slice(&gpu, [4], &[2.5, -1.0, 2.5, 0.0])?;
/// assert_eq!(keys.sorted()?.to_vec()?, [-1.0, 0.0, 2.5, 2.5]);
/// let (_, labels) = keys.sorted_with(&Array::from_slice(&gpu, [4], b"abcd")?)?;
/// assert_eq!(labels.to_vec()?, b"bdac");
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// A sorted copy.
    #[doc(alias("sort", "radix_sort"))]
    pub fn sorted(&self) -> Result<Array<T>> {
        self.require_one_axis()?;
        self.with_contiguous(|keys| {
            let mut sorted = Relay::new(self.context(), &keys, size_of::<T>())?;
            by_bits!(T, K, {
                passes(&keys, tile_len::<K, ()>, |module, grid, pass, state| {
                    let (from, to) = sorted.step(pass);
                    scatter_keys::<K, _>(
                        module,
                        grid,
                        pass,
                        &from.span(),
                        &mut to.span_mut(),
                        state,
                    )
                })
            })?;
            Ok(sorted.result)
        })
    }

    /// A sorted copy, and a copy of `values` in which each has followed its key.
    #[doc(alias("sort_pairs", "sort_by_key"))]
    pub fn sorted_with<V: Element + Number>(
        &self,
        values: &Array<V, impl Storage<V>>,
    ) -> Result<(Array<T>, Array<V>)> {
        self.require_one_axis()?;
        if values.shape() != self.shape() {
            let rule = "there must be one value for each key";
            return Err(Error::mismatch("sort", self.shape(), values.shape(), rule));
        }
        self.with_contiguous(|keys| values.with_contiguous(|values| sort_pairs(keys, values)))
    }

    /// The indices that would sort it.
    pub fn argsort(&self) -> Result<Array<u64>> {
        Ok(self.sorted_with_places()?.1)
    }

    /// A sorted copy, and where each of its keys was.
    pub(crate) fn sorted_with_places(&self) -> Result<(Array<T>, Array<u64>)> {
        self.require_one_axis()?;
        self.sorted_with(&Array::range(self.context(), 0, self.len() as u64, 1)?)
    }

    fn require_one_axis(&self) -> Result<()> {
        match self.shape() {
            [_] => Ok(()),
            shape => Err(Error::Invalid(format!(
                "only an array with one axis can be sorted, and this has shape {shape:?}; \
                 use `sorted_axis`, or reshape it to [{}]",
                self.len()
            ))),
        }
    }
}

fn sort_pairs<T: Element + Real, V: Element + Number>(
    keys: View<'_, T>,
    values: View<'_, V>,
) -> Result<(Array<T>, Array<V>)> {
    let context = keys.context();
    let mut sorted = Relay::new(context, &keys, size_of::<T>())?;
    let mut moved = Relay::new(context, &values, size_of::<T>())?;
    by_bits!(T, K, {
        passes(&keys, tile_len::<K, V>, |module, grid, pass, state| {
            let ((keys, new_keys), (values, new_values)) = (sorted.step(pass), moved.step(pass));
            let (keys, new_keys) = (&keys.span(), &mut new_keys.span_mut());
            by_size!(V, U, {
                let (values, new_values) = (&values.span(), &mut new_values.span_mut());
                scatter_pairs::<K, U, _>(
                    module, grid, pass, keys, new_keys, values, new_values, state,
                )
            })
        })
    })?;
    Ok((sorted.result, moved.result))
}

/// Counts the digits of contiguous keys, and calls `scatter` for each byte.
fn passes<T: Element + Real>(
    keys: &View<'_, T>,
    tile_len: fn(Tiling) -> usize,
    mut scatter: impl FnMut(&Module, Grid, Pass, &mut wavesmith::Buffer<u64>) -> wavesmith::Result<()>,
) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    let (context, order) = (keys.context(), KeyOrder::of::<T>());
    let module = context.module(family::sort()?)?;
    let tiles = keys.len().div_ceil(tile_len(Tiling::of_module(&module)));
    let mut state = context.state(by_bits!(T, K, state_len::<K>(tiles)), 0)?;
    let grid = context.resident_grid(keys.len(), KEYS_PER_COUNTING_WORKGROUP);
    by_bits!(T, K, count_digits::<K, _>(&module, grid, order, &keys.span(), &mut state))?;
    find_starts(&module, Grid::workgroups(size_of::<T>()), &mut state)?;
    for byte in 0..size_of::<T>() as u64 {
        scatter(&module, Grid::workgroups(tiles), Pass { order, byte }, &mut state)?;
    }
    Ok(())
}

/// Elements that go back and forth between two arrays, so that the last pass writes `result`.
struct Relay<'a, T: Element> {
    input: View<'a, T>,
    spare: Array<T>,
    result: Array<T>,
    passes: usize,
}

impl<'a, T: Element> Relay<'a, T> {
    fn new(context: &Context, input: &View<'a, T>, passes: usize) -> Result<Self> {
        let spare = Array::unwritten(context, &[if passes > 1 { input.len() } else { 0 }])?;
        let result = Array::unwritten(context, input.shape())?;
        Ok(Self { input: input.clone(), spare, result, passes })
    }

    /// What a pass reads, and what it writes.
    fn step(&mut self, pass: Pass) -> (View<'_, T>, &mut Array<T>) {
        let (from, to) = match (self.passes - pass.byte as usize) % 2 {
            1 => (&self.spare, &mut self.result),
            _ => (&self.result, &mut self.spare),
        };
        (if pass.byte == 0 { self.input.view() } else { from.view() }, to)
    }
}
