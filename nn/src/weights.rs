//! Matrices of weights.

use crate::format::by_format;
use crate::support::{LONGEST, module, require, require_shape};
use crate::{Format, Result, gguf};
use std::fmt;
use wavesmith::{Buffer, Grid, Memory};
use wavesmith_array::storage::Storage;
use wavesmith_array::{Array, Context, Storable};
use wavesmith_device::memory::Wide;
use wavesmith_nn_kernels::weights::{embed_blocks, embed_floats};

/// A matrix on the GPU, with a row for each output. It multiplies [`Activations`](crate::Activations), or is
/// a table of embeddings.
pub struct Weights {
    format: Format,
    shape: [usize; 2],
    stored: Stored,
}

pub(crate) enum Stored {
    F32(Array<f32>),
    F16(Array<wavesmith_array::f16>),
    Bf16(Array<wavesmith_array::bf16>),
    Blocks(Array<Wide<u32>>),
}

/// Evaluates `$body` with `$array` as what is stored.
macro_rules! by_storage {
    ($stored:expr, $array:ident => $body:expr) => {
        match $stored {
            Stored::F32($array) => $body,
            Stored::F16($array) => $body,
            Stored::Bf16($array) => $body,
            Stored::Blocks($array) => $body,
        }
    };
}

impl Weights {
    /// Uploads a matrix of `[rows, columns]` from its rows, as a safetensors or GGUF file has them. Each
    /// side is from 1 to 2^19, and `columns` is a multiple of [`Format::row_unit`].
    pub fn new(context: &Context, format: Format, shape: [usize; 2], bytes: &[u8]) -> Result<Self> {
        let ([rows, columns], unit) = (shape, format.row_unit());
        require!(
            shape.iter().all(|len| (1..=LONGEST).contains(len)) && columns.is_multiple_of(unit),
            "weights in {format} cannot have shape {shape:?}: each side must be from 1 to {LONGEST}, \
             and a row a multiple of {unit}; pad them with zeros"
        );
        let (wanted, given) = (rows * format.row_bytes(columns), bytes.len());
        require!(
            given == wanted,
            "weights in {format} of shape {shape:?} take {wanted} bytes, and not {given}"
        );
        let floats = || -> Result<Stored> {
            Ok(match format {
                Format::F32 => Stored::F32(upload(context, shape, bytes)?),
                Format::F16 => Stored::F16(upload(context, shape, bytes)?),
                _ => Stored::Bf16(upload(context, shape, bytes)?),
            })
        };
        let stored = by_format!(format, T => floats()?, F => {
            let chunks = gguf::repack::<F>(bytes, shape);
            Stored::Blocks(Array::from_slice(context, [chunks.len()], &chunks)?)
        });
        Ok(Self { format, shape, stored })
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Its rows and its columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The context that its operations run in.
    pub fn context(&self) -> &Context {
        by_storage!(&self.stored, array => array.context())
    }

    pub(crate) fn stored(&self) -> &Stored {
        &self.stored
    }

    /// Its memory, for a kernel of your own. Floats are in row-major order: ask for their type, or for `Wide`s
    /// of it. For quantised weights ask for `Wide<u32>`, and give that to `wavesmith_nn_device::blocks::Blocks`.
    pub fn as_buffer_of<U: Storable + bytemuck::Pod>(&self) -> Result<Box<dyn Memory<U> + '_>> {
        Ok(by_storage!(&self.stored, array => Box::new(array.as_buffer_of()?)))
    }

    /// Queues copying the row of each token to a row of `out`. A token past the last row is an error at the next wait.
    #[doc(alias("embedding", "get_rows"))]
    pub fn embed(
        &self,
        tokens: &Array<u32, impl Storage<u32>>,
        out: &mut Array<f32>,
    ) -> Result<()> {
        let ([rows, columns], module) = (self.shape, module(self.context())?);
        require_shape("the embeddings", out.shape(), &[tokens.len(), columns])?;
        let (grid, tokens) = (Grid::workgroups(tokens.len()), &tokens.as_buffer()?);
        Ok(by_format!(
            self.format,
            T => embed_floats::<T, _>(&module, grid, &*self.as_buffer_of()?, rows, columns, tokens, out),
            F => {
                let (blocks, out) = (&*self.as_buffer_of()?, &mut out.as_buffer_of_mut()?);
                embed_blocks::<F, _>(&module, grid, blocks, rows, columns, tokens, out)
            }
        )?)
    }
}

/// The bytes need not be aligned.
fn upload<T: Storable + bytemuck::Pod>(
    context: &Context,
    shape: [usize; 2],
    bytes: &[u8],
) -> Result<Array<T>> {
    let buffer: Buffer<T> = context.stream().recycled(shape[0] * shape[1])?;
    let mut array = Array::from_buffer(context, shape, buffer)?;
    context.stream().copy_from_host(bytes, &mut array.as_buffer_of_mut::<u8>()?)?;
    Ok(array)
}

impl fmt::Debug for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Weights({}, {:?})", self.format, self.shape)
    }
}
