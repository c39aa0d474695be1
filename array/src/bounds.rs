//! Checking indices on the GPU, beside the work that uses them.

use crate::element::by_bits;
use crate::layout::Layout;
use crate::{Context, Error, Integer, Result, View, family};
use wavesmith::{HostBuffer, Module};
use wavesmith_array_movement::{INDICES_EACH, find_outside};

/// A context's means of checking. On a stream of its own, it waits only for what writes the indices.
pub(crate) struct Checker {
    module: Module,
    found: HostBuffer<u32>,
}

impl Checker {
    fn new(context: &Context) -> Result<Self> {
        let (device, module) = (context.device(), context.module(family::movement()?)?);
        Ok(Self { module: module.on(&device.create_stream()?), found: device.pinned(1)? })
    }
}

/// Waits to learn whether every index is within an axis of an array. `meanwhile` is called before
/// that is known.
pub(crate) fn check<I: Integer, R>(
    indices: &View<'_, I>,
    (array, axis): (&Layout, usize),
    meanwhile: impl FnOnce() -> Result<R>,
) -> Result<R> {
    if indices.is_empty() {
        return meanwhile();
    }
    let (context, len) = (indices.context(), array.shape()[axis] as u64);
    let mut checker = context.checker().lock();
    let Checker { module, found } = match &mut *checker {
        Some(checker) => checker,
        none => none.insert(Checker::new(context)?),
    };
    found.as_mut_slice()?.fill(0);
    // As bits, a negative index is above the greatest of its type.
    let limit = len.min(I::GREATEST.cast::<u64>().saturating_add(1));
    let grid = context.resident_grid(indices.len(), INDICES_EACH);
    by_bits!(I, U, {
        indices.with_part::<U, _>(0, |bits| {
            Ok(find_outside::<U, _>(&*module, grid, &bits, limit, found)?)
        })
    })?;
    let result = meanwhile();
    if found.as_slice()? == [0] {
        return result;
    }
    let is_outside = |index: &I| *index < I::ZERO || index.cast::<u64>() >= len;
    let first = indices.to_vec()?.into_iter().find(is_outside).expect("the kernel found one");
    let index = format!("the index {first:?} along axis {axis}");
    Err(Error::OutOfBounds { index, shape: array.shape().into() })
}
