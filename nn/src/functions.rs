//! Functions that give a new array.

use crate::activations::grid_of_rows;
use crate::support::{LONGEST, fresh, module, require_shape};
use crate::{Activation, Result};
use wavesmith::Grid;
use wavesmith_array::Array;
use wavesmith_array::storage::Storage;
use wavesmith_nn_kernels::rows;

/// `exp(x)` over its sum along the last axis, with no overflow on the way. `x` is contiguous.
///
/// ```
/// # use wavesmith_nn::array::{Array, Context};
/// let x = Array::from_slice(&Context::open()?, [3], &[500.0, f32::NEG_INFINITY, 500.0])?;
/// assert_eq!(wavesmith_nn::softmax(&x)?.to_vec()?, [0.5, 0.0, 0.5]);
/// # Ok::<(), wavesmith_nn::Error>(())
/// ```
pub fn softmax(x: &Array<f32, impl Storage<f32>>) -> Result<Array<f32>> {
    let (mut out, len) = (fresh(x.context(), x.shape())?, x.shape().last().copied().unwrap_or(1));
    if !x.is_empty() {
        let grid = grid_of_rows((x.len() / len).min(LONGEST), len.div_ceil(4));
        rows::softmax(&module(x.context())?, grid, len, &x.as_buffer()?, &mut out)?;
    }
    Ok(out)
}

/// `activation(gate) × up`, for contiguous arrays of one shape. [`Finish::Gate`](crate::Finish::Gate) fuses
/// it into a product.
#[doc(alias("swiglu", "geglu"))]
pub fn gate(
    activation: Activation,
    gate: &Array<f32, impl Storage<f32>>,
    up: &Array<f32, impl Storage<f32>>,
) -> Result<Array<f32>> {
    require_shape("what a gate lets through", up.shape(), gate.shape())?;
    let (mut out, grid) = (fresh(gate.context(), gate.shape())?, Grid::striding(gate.len()));
    let module = module(gate.context())?;
    rows::gate(&module, grid, activation as u32, &gate.as_buffer()?, &up.as_buffer()?, &mut out)?;
    Ok(out)
}
