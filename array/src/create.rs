//! Making arrays, and turning them into buffers and back.

use crate::element::alignment;
use crate::layout::Layout;
use crate::storage::{Exclusive, Owned, Shared};
use crate::{Array, Context, Error, Refused, Result, Storable, View, ViewMut};
use wavesmith::{Buffer, Memory, MemoryMut};

/// The layout of `len` elements in row-major order.
fn layout_of(len: usize, shape: &[usize]) -> Result<Layout> {
    let layout = Layout::standard(shape)?;
    if layout.len() != len {
        let rule = "they must have the same number of elements";
        return Err(Error::mismatch("arrange data between", &[len], shape, rule));
    }
    Ok(layout)
}

/// The layout of all of `memory`, if arrays can use it.
fn layout_in<T: Storable>(memory: &impl Memory<T>, shape: &[usize]) -> Result<Layout> {
    let (slice, size) = (memory.region().for_reading().0, alignment::<T>());
    if slice.len > 0 && !slice.start.addr().is_multiple_of(size) {
        return Err(Error::Invalid(format!(
            "an array's elements must be aligned to {size} bytes, and those at {:p} are \
             not; copy them to a new buffer",
            slice.start
        )));
    }
    layout_of(slice.len, shape)
}

impl<T: Storable> Array<T> {
    /// An array of zeros.
    pub fn zeros(context: &Context, shape: impl AsRef<[usize]>) -> Result<Self> {
        if size_of::<T>() == alignment::<T>() {
            return Self::full(context, shape, T::zeroed());
        }
        let layout = Layout::standard(shape.as_ref())?;
        Ok(Self::from_parts(context, Owned(context.stream().zeros(layout.len())?), layout))
    }

    /// An array in which every element is `value`.
    #[doc(alias("from_elem", "ones"))]
    pub fn full(context: &Context, shape: impl AsRef<[usize]>, value: T) -> Result<Self> {
        let mut array = Self::unwritten(context, shape.as_ref())?;
        array.fill(value)?;
        Ok(array)
    }

    /// A copy of `elements`, taken in row-major order. It waits for the work queued so far.
    #[doc(alias("upload", "from_shape_vec"))]
    pub fn from_slice(
        context: &Context,
        shape: impl AsRef<[usize]>,
        elements: &[T],
    ) -> Result<Self> {
        let layout = layout_of(elements.len(), shape.as_ref())?;
        let mut array = Self::unwritten(context, layout.shape())?;
        context.stream().copy_from_host(elements, &mut array)?;
        Ok(array)
    }

    /// Takes over a buffer's elements in row-major order, with no copy. To keep the buffer even if
    /// the shape is wrong, use [`Self::try_from_buffer`].
    pub fn from_buffer(
        context: &Context,
        shape: impl AsRef<[usize]>,
        buffer: Buffer<T>,
    ) -> Result<Self> {
        Ok(Self::try_from_buffer(context, shape, buffer)?)
    }

    /// [`Self::from_buffer`], which gives the buffer back if it fails.
    pub fn try_from_buffer(
        context: &Context,
        shape: impl AsRef<[usize]>,
        buffer: Buffer<T>,
    ) -> Result<Self, Refused<Buffer<T>>> {
        match layout_in(&buffer, shape.as_ref()) {
            Ok(layout) => Ok(Self::from_parts(context, Owned(buffer), layout)),
            Err(error) => Err(Refused::new(error, buffer)),
        }
    }

    /// Its elements in row-major order, with no copy.
    pub fn into_buffer(self) -> Buffer<T> {
        let mut buffer = self.storage.0;
        // A filter's result may end before its memory does.
        buffer.truncate(self.layout.len());
        buffer
    }
}

impl<'a, T: Storable> View<'a, T> {
    /// Sees any kind of buffer as an array in row-major order.
    pub fn of_buffer(
        context: &Context,
        shape: impl AsRef<[usize]>,
        buffer: &'a (impl Memory<T> + Sync),
    ) -> Result<Self> {
        Ok(Self::from_parts(context, Shared(buffer), layout_in(buffer, shape.as_ref())?))
    }
}

impl<'a, T: Storable> ViewMut<'a, T> {
    /// [`View::of_buffer`], for writing.
    pub fn of_buffer_mut(
        context: &Context,
        shape: impl AsRef<[usize]>,
        buffer: &'a mut (impl MemoryMut<T> + Send + Sync),
    ) -> Result<Self> {
        let layout = layout_in(buffer, shape.as_ref())?;
        Ok(Self::from_parts(context, Exclusive(buffer), layout))
    }
}
