//! The kernels, and checks that several operations make.

use wavesmith::{Kernels, Module};
use wavesmith_array::{Array, Context, Element, Error, Result};

static KERNELS: Kernels = wavesmith::include_kernels!("wavesmith-nn-kernels");

/// The longest side of a matrix, and the most positions of a cache.
pub(crate) const LONGEST: usize = 1 << 19;

pub(crate) fn module(context: &Context) -> Result<Module> {
    context.module(&KERNELS)
}

/// Returns [`Error::Invalid`] with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(wavesmith_array::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;

pub(crate) fn require_shape(what: &str, shape: &[usize], wanted: &[usize]) -> Result<()> {
    require!(shape == wanted, "{what} must have shape {wanted:?}, and not {shape:?}");
    Ok(())
}

/// An array for a kernel to fill.
pub(crate) fn fresh<T: Element>(context: &Context, shape: &[usize]) -> Result<Array<T>> {
    let buffer = context.stream().recycled(shape.iter().product()).map_err(Error::from)?;
    Array::from_buffer(context, shape, buffer)
}

#[test]
fn no_kernel_uses_scratch() {
    for arch in KERNELS.archs().unwrap() {
        for kernel in KERNELS.object_for(arch).unwrap().kernels() {
            assert_eq!(kernel.scratch_bytes, 0, "{} on {arch}", kernel.name);
        }
    }
}
