//! The inputs of products, and the norms that make them.

use crate::Result;
use crate::support::{LONGEST, module, require, require_shape};
use wavesmith::{Grid, Memory, MemoryMut};
use wavesmith_array::storage::Storage;
use wavesmith_array::{Array, Context, ViewMut};
use wavesmith_device::memory::Wide;
use wavesmith_nn_device::Digits;
use wavesmith_nn_device::blocks::GROUP;
use wavesmith_nn_kernels::rows::{layer_norm, quantize, rms_norm};

/// Up to so many rows are multiplied one at a time.
pub(crate) const FEW_ROWS: usize = 8;

/// Rows of `f32`, ready to be multiplied by [`Weights`](crate::Weights).
///
/// With up to 8 rows, it also keeps them rounded to 8 bits, as quantised weights need. What writes the
/// rows rounds them in the same pass if it can.
#[derive(Debug)]
pub struct Activations {
    values: Array<f32>,
    /// Empty if no product could use them.
    digits: Array<u32>,
    /// Whether what wrote the rows rounded them. If not, each product does, so that a graph has that launch.
    has_digits: bool,
}

/// A workgroup for each row, with a work-item for each of `items` if it can.
pub(crate) fn grid_of_rows(rows: usize, items: usize) -> Grid {
    Grid::workgroups(rows).with_workgroup(items.next_multiple_of(64).min(1024))
}

impl Activations {
    /// Zeros of `[rows, columns]`. Each side is from 1 to 2^19, and `columns` is a multiple of 8.
    pub fn new(context: &Context, shape: [usize; 2]) -> Result<Self> {
        let [rows, columns] = shape;
        require!(
            shape.iter().all(|len| (1..=LONGEST).contains(len)) && columns.is_multiple_of(8),
            "activations cannot have shape {shape:?}: each side must be from 1 to {LONGEST}, and a row \
             a multiple of 8; pad them with zeros"
        );
        let groups = if rows <= FEW_ROWS && columns.is_multiple_of(GROUP) {
            rows * columns / GROUP
        } else {
            0
        };
        let digits = Array::zeros(context, [groups * Digits::WORDS])?;
        Ok(Self { values: Array::zeros(context, shape)?, digits, has_digits: false })
    }

    /// The rows.
    pub fn values(&self) -> &Array<f32> {
        &self.values
    }

    /// The rows, for writing. Each product with quantised weights then rounds them first.
    pub fn values_mut(&mut self) -> ViewMut<'_, f32> {
        self.has_digits = false;
        self.values.view_mut()
    }

    /// Queues setting each row to `weight × x / √(mean(x²) + epsilon)`.
    pub fn set_rms_norm(
        &mut self,
        x: &Array<f32, impl Storage<f32>>,
        weight: &Array<f32>,
        epsilon: f32,
    ) -> Result<()> {
        let (module, grid) = (module(self.values.context())?, self.grid_for(x.shape(), &[weight])?);
        let (x, weight) = (&x.as_buffer_of()?, &weight.as_buffer_of()?);
        self.write(true, |out, digits| rms_norm(&module, grid, x, weight, epsilon, out, digits))
    }

    /// Queues setting each row to `weight × (x - mean(x)) / √(variance(x) + epsilon) + bias`.
    pub fn set_layer_norm(
        &mut self,
        x: &Array<f32, impl Storage<f32>>,
        [weight, bias]: [&Array<f32>; 2],
        epsilon: f32,
    ) -> Result<()> {
        let (module, grid) =
            (module(self.values.context())?, self.grid_for(x.shape(), &[weight, bias])?);
        let (x, weight, bias) =
            (&x.as_buffer_of()?, &weight.as_buffer_of()?, &bias.as_buffer_of()?);
        self.write(true, |out, digits| {
            layer_norm(&module, grid, x, weight, bias, epsilon, out, digits)
        })
    }

    fn grid_for(&self, input: &[usize], vectors: &[&Array<f32>]) -> Result<Grid> {
        let shape = self.values.shape();
        require_shape("a norm's input", input, shape)?;
        vectors
            .iter()
            .try_for_each(|it| require_shape("a norm's weight or bias", it.shape(), &shape[1..]))?;
        Ok(grid_of_rows(shape[0], shape[1] / 4))
    }

    /// Gives `launch` the values and their digits to fill, but no digits unless it `rounds`.
    pub(crate) fn write(
        &mut self,
        rounds: bool,
        launch: impl FnOnce(
            &mut dyn MemoryMut<Wide<f32>>,
            &mut dyn MemoryMut<u32>,
        ) -> wavesmith::Result<()>,
    ) -> Result<()> {
        let len = if rounds { self.digits.len() } else { 0 };
        launch(
            &mut self.values.as_buffer_of_mut()?,
            &mut self.digits.slice_mut(0, ..len)?.as_buffer_mut()?,
        )?;
        self.has_digits = rounds;
        Ok(())
    }

    /// The rows as `Digits`, for a kernel of your own. It is an error with more than 8 rows, or unless a row
    /// is a multiple of 32.
    pub fn digits(&mut self) -> Result<impl Memory<Digits>> {
        let shape = self.values.shape();
        require!(
            !self.digits.is_empty(),
            "activations of shape {shape:?} have no digits: those take up to {FEW_ROWS} rows of a multiple of {GROUP}"
        );
        if !self.has_digits {
            let (module, grid) =
                (module(self.values.context())?, Grid::covering(self.values.len() / 4));
            quantize(&module, grid, &self.values.as_buffer_of()?, &mut self.digits)?;
        }
        self.digits.as_buffer_of()
    }
}
