//! Copying and filling, with any strides.

use crate::element::by_size;
use crate::storage::{Storage, Writable};
use crate::{Array, Element, Result};
use wavesmith::{Kernels, include_kernels};
use wavesmith_algorithms::launch::Operand;
use wavesmith_algorithms::{map, transpose};
use wavesmith_array_movement::{Identity, TRANSPOSES};

pub(crate) static KERNELS: Kernels = include_kernels!("wavesmith-array-movement");

impl<T: Element, S: Storage<T>> Array<T, S> {
    /// A contiguous copy.
    #[doc(alias("copy", "clone", "contiguous"))]
    pub fn to_owned(&self) -> Result<Array<T>> {
        let mut copy = Array::unwritten(self.context(), self.shape())?;
        copy.assign(self)?;
        Ok(copy)
    }

    /// Calls `function` with a contiguous view of the elements, copying them only if it must.
    pub(crate) fn with_contiguous<R>(
        &self,
        function: impl FnOnce(crate::View<'_, T>) -> Result<R>,
    ) -> Result<R> {
        if self.is_contiguous() { function(self.view()) } else { function(self.to_owned()?.view()) }
    }
}

impl<T: Element, S: Writable<T>> Array<T, S> {
    /// Overwrites it with another array, which is broadcast to its shape.
    #[doc(alias = "copy_from")]
    pub fn assign(&mut self, from: &Array<T, impl Storage<T>>) -> Result<()> {
        self.overwrite(from.operand("assign between", self.shape())?)
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.overwrite(Operand::constant(value))
    }

    /// Queues setting one element.
    pub fn set(&mut self, index: impl AsRef<[usize]>, value: T) -> Result<()> {
        let mut element = self.view_mut();
        element.layout = element.layout.element(index.as_ref())?;
        element.fill(value)
    }

    /// `from` holds `T`s in this array's shape.
    fn overwrite(&mut self, from: Operand<'_>) -> Result<()> {
        let (module, layout) = (self.context().module(&KERNELS)?, self.layout);
        let (shape, to) = (layout.shape(), self.operand_mut());
        // SAFETY: both hold elements of the kernel's size, and `to` is borrowed exclusively.
        Ok(unsafe {
            match transpose::Plan::new(shape, from, to) {
                Some(plan) => {
                    plan.launch(&module, TRANSPOSES[size_of::<T>().ilog2() as usize], from, to)
                }
                None => {
                    by_size!(T, U, map::launch::<Identity<U>, _>(&module, shape, &[from], to, ()))
                }
            }
        }?)
    }
}
