//! Products of weights and activations.

use crate::activations::FEW_ROWS;
use crate::format::by_format;
use crate::support::{fresh, module, require, require_shape};
use crate::weights::Stored;
use crate::{Activation, Activations, Result, Weights};
use wavesmith::Grid;
use wavesmith_array::storage::{Storage, Writable};
use wavesmith_array::{Array, bf16, f16};
use wavesmith_nn_device::blocks::GROUP;
use wavesmith_nn_device::product::Split;
use wavesmith_nn_kernels::weights::{
    Ending, expand, finish, multiply_blocks, multiply_floats, multiply_norm,
};

/// What becomes of each sum of a product, once any bias is added.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Finish {
    /// It is stored.
    #[default]
    Store,
    /// It is added to the output, as for a residual connection.
    Add,
    /// It multiplies the output.
    Multiply,
    /// Its activation is stored.
    Activate(Activation),
    /// The rows of the weights alternate between a gate and what it lets through. The activation of each
    /// even sum times the next sum is stored, so there are half as many results.
    Gate(Activation),
}

/// The options of [`Weights::multiply_with`].
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Product<'a> {
    /// What becomes of each sum.
    pub finish: Finish,
    /// A value for each row of the weights.
    pub bias: Option<&'a Array<f32>>,
    /// If set, the output may be wider than the results, which start at this column.
    pub column: Option<usize>,
}

impl<'a> Product<'a> {
    /// With no bias, into the whole output.
    pub fn new(finish: Finish) -> Self {
        Self { finish, ..Self::default() }
    }

    /// The same with this bias, or with `None`.
    pub fn bias(self, bias: impl Into<Option<&'a Array<f32>>>) -> Self {
        Self { bias: bias.into(), ..self }
    }

    /// The same into the columns from this one on.
    pub fn at(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }

    /// For `count` rows of `sums` each, if they fit an output of this shape.
    fn ending(&self, [count, sums]: [usize; 2], out: &[usize]) -> Result<Ending> {
        let (kind, activation) = match self.finish {
            Finish::Store => (Ending::STORE, 0),
            Finish::Add => (Ending::ADD, 0),
            Finish::Multiply => (Ending::MULTIPLY, 0),
            Finish::Activate(activation) => (Ending::ACTIVATE, activation as u32),
            Finish::Gate(activation) => (Ending::GATE, activation as u32),
        };
        let ending = Ending { kind, activation, width: 0, first: 0 };
        let (results, first) = (sums >> ending.sum_bits(), self.column.unwrap_or(0));
        require!(
            results << ending.sum_bits() == sums,
            "a gate takes an even number of rows, and not {sums}"
        );
        self.bias.map_or(Ok(()), |bias| require_shape("the bias", bias.shape(), &[sums]))?;
        let spare = out
            .last()
            .filter(|_| self.column.is_some())
            .map_or(0, |&width| width.min(u32::MAX as usize));
        let width = first.saturating_add(results).max(spare);
        require_shape("the product's output", out, &[count, width])?;
        Ok(Ending { width: width as u32, first: first as u32, ..ending })
    }
}

impl Weights {
    /// Queues `out = x × selfᵀ`.
    #[doc(alias("linear", "matvec", "gemv"))]
    pub fn multiply(
        &self,
        x: &mut Activations,
        out: &mut Array<f32, impl Writable<f32>>,
    ) -> Result<()> {
        self.multiply_with(x, Product::default(), out)
    }

    /// Queues the same with a bias, an activation or a sum fused in. `out` is contiguous.
    ///
    /// Up to 8 rows take one launch and allocate nothing. They meet float weights as they are, and quantised
    /// ones rounded to 8 bits. More rows go to the matrix cores: in the weights' type, or both in `bf16` if those
    /// are quantised. Sums are `f32` or exact.
    pub fn multiply_with(
        &self,
        x: &mut Activations,
        product: Product<'_>,
        out: &mut Array<f32, impl Writable<f32>>,
    ) -> Result<()> {
        let ([rows, columns], count) = (self.shape(), x.values().shape()[0]);
        require_shape("the product's input", x.values().shape(), &[count, columns])?;
        let (ending, module) =
            (product.ending([count, rows], out.shape())?, module(self.context())?);
        let none = Array::zeros(self.context(), [0])?;
        let (bias, out) = (product.bias.unwrap_or(&none), &mut out.as_buffer_mut()?);
        if count > FEW_ROWS {
            let grid = Grid::covering((rows >> ending.sum_bits(), count.min(u16::MAX.into())));
            return Ok(finish(&module, grid, ending, rows, &self.sums(x.values())?, bias, out)?);
        }
        let grid = |split: Split| Grid::workgroups((split.workgroups(), count));
        Ok(by_format!(
            self.format(),
            T => {
                let (split, x) = (Split::of_floats(rows, columns), &x.values().as_buffer_of()?);
                multiply_floats::<T, _>(&module, grid(split), split, ending, &*self.as_buffer_of()?, x, bias, out)
            },
            F => {
                let (split, x) = (Split::of_blocks(rows, columns), &x.digits()?);
                multiply_blocks::<F, _>(&module, grid(split), split, ending, &*self.as_buffer_of()?, x, bias, out)
            }
        )?)
    }

    /// Queues [`Self::multiply_with`] of the RMS norm of `x`, as [`Activations::set_rms_norm`] has it. For up to 8
    /// rows and float weights that is one launch. Otherwise the norm passes through `spare`, which has the shape of `x`.
    pub fn multiply_rms_norm(
        &self,
        (x, weight, epsilon): (&Array<f32, impl Storage<f32>>, &Array<f32>, f32),
        spare: &mut Activations,
        product: Product<'_>,
        out: &mut Array<f32, impl Writable<f32>>,
    ) -> Result<()> {
        let ([rows, columns], count) = (self.shape(), spare.values().shape()[0]);
        if count > FEW_ROWS || matches!(self.stored(), Stored::Blocks(_)) {
            spare.set_rms_norm(x, weight, epsilon)?;
            return self.multiply_with(spare, product, out);
        }
        require_shape("the product's input", x.shape(), &[count, columns])?;
        require_shape("a norm's weight", weight.shape(), &[columns])?;
        let (ending, module) =
            (product.ending([count, rows], out.shape())?, module(self.context())?);
        let (split, none) = (Split::of_floats(rows, columns), Array::zeros(self.context(), [0])?);
        let (grid, bias) =
            (Grid::workgroups((split.workgroups(), count)), product.bias.unwrap_or(&none));
        let (x, gain, out) =
            (&x.as_buffer_of()?, &weight.as_buffer_of()?, &mut out.as_buffer_mut()?);
        Ok(by_format!(
            self.format(),
            T => multiply_norm::<T, _>(&module, grid, split, ending, &*self.as_buffer_of()?, x, gain, epsilon, bias, out),
            F => Ok(())
        )?)
    }

    /// The product by the array library's multiply.
    fn sums(&self, x: &Array<f32>) -> Result<Array<f32>> {
        match self.stored() {
            Stored::F32(weights) => x.matmul(&weights.t()),
            Stored::F16(weights) => x.cast::<f16>()?.matmul_wide(&weights.t()),
            Stored::Bf16(weights) => x.cast::<bf16>()?.matmul_wide(&weights.t()),
            Stored::Blocks(blocks) => {
                let ([rows, columns], module) = (self.shape(), module(self.context())?);
                let mut weights = fresh::<bf16>(self.context(), &self.shape())?;
                let grid = Grid::covering((columns / GROUP * 8, rows.div_ceil(16)));
                by_format!(self.format(), T => Ok(()), F => {
                    expand::<F, _>(&module, grid, blocks, rows, columns, &mut weights.as_buffer_of_mut()?)
                })?;
                x.cast::<bf16>()?.matmul_wide(&weights.t())
            }
        }
    }
}
