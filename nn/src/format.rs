//! The formats of weights.

use std::fmt;
use wavesmith_nn_device::blocks::Blocks;

/// How weights are stored. The quantised ones are GGUF's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `f32`
    F32,
    /// `f16`
    F16,
    /// `bf16`
    Bf16,
    /// 8.5 bits for each weight.
    Q8_0,
    /// 4.5 bits.
    Q4_0,
    /// 5 bits.
    Q4_1,
    /// 5.5 bits. A Q4_K file has it where a row is no multiple of 256.
    Q5_0,
    /// 6 bits. A Q5_K file has it where a row is no multiple of 256.
    Q5_1,
    /// Q4_K: 4.5 bits.
    Q4K,
    /// Q5_K: 5.5 bits.
    Q5K,
    /// Q6_K: 6.6 bits.
    Q6K,
}

/// Evaluates `$floats` with `$float` as the type of a format's elements, or `$blocks` with `$block` as its own.
macro_rules! by_format {
    ($format:expr, $float:ident => $floats:expr, $block:ident => $blocks:expr) => {
        by_format!(@arms $format, $float => $floats, $block => $blocks,
            [F32: f32, F16: wavesmith_array::f16, Bf16: wavesmith_array::bf16],
            [Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q4K, Q5K, Q6K])
    };
    (@arms $format:expr, $float:ident => $floats:expr, $block:ident => $blocks:expr,
        [$($plain:ident: $type:ty),*], [$($quantized:ident),*]) => {
        match $format {
            $($crate::Format::$plain => {
                #[allow(dead_code)]
                type $float = $type;
                $floats
            })*
            $($crate::Format::$quantized => {
                #[allow(dead_code)]
                type $block = wavesmith_nn_device::blocks::$quantized;
                $blocks
            })*
        }
    };
}
pub(crate) use by_format;

impl Format {
    /// What the length of a row must be a multiple of.
    pub fn row_unit(self) -> usize {
        by_format!(self, T => 8, F => <F as crate::gguf::Block>::LEN)
    }

    /// The bytes of a row in a file.
    pub fn row_bytes(self, columns: usize) -> usize {
        use crate::gguf::Block;
        by_format!(self, T => columns.saturating_mul(size_of::<T>()), F => (columns / F::LEN).saturating_mul(F::BYTES))
    }

    /// The bytes of a matrix on the GPU, which for a K format are up to 3% more than in a file.
    pub fn device_bytes(self, [rows, columns]: [usize; 2]) -> usize {
        by_format!(self, T => rows * self.row_bytes(columns), F => 16 * Blocks::<F>::len(rows, columns))
    }
}

/// GGUF's name for it.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase().replace('K', "_K"))
    }
}
