//! Copying and filling, with any strides.

use crate::element::{alignment, by_size};
use crate::storage::{Storage, Writable};
use crate::{Array, Context, Result, Storable, family};
use wavesmith_algorithms::indexed::Transfer;
use wavesmith_algorithms::launch::Operand;
use wavesmith_algorithms::{map, transpose};
use wavesmith_array_movement::{Identity, TRANSFERS, TRANSPOSES};

impl<T: Storable, S: Storage<T>> Array<T, S> {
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

    /// Calls `function` with the elements in another shape of as many, copying them only if it must.
    pub(crate) fn with_shape<R>(
        &self,
        shape: &[usize],
        function: impl FnOnce(crate::View<'_, T>) -> Result<R>,
    ) -> Result<R> {
        match self.view().reshape(shape) {
            Ok(view) => function(view),
            Err(_) => function(self.to_owned()?.reshape(shape)?),
        }
    }
}

impl<T: Storable, S: Writable<T>> Array<T, S> {
    /// Overwrites it with another array, which is broadcast to its shape.
    #[doc(alias = "copy_from")]
    pub fn assign(&mut self, from: &Array<T, impl Storage<T>>) -> Result<()> {
        self.overwrite(from.operand("assign between", self.shape())?)
    }

    /// Sets every element to `value`. Unless that has 1, 2, 4, 8 or 16 bytes, it is uploaded, which waits.
    pub fn fill(&mut self, value: T) -> Result<()> {
        if size_of::<T>() != alignment::<T>() {
            return self.assign(&Array::from_slice(self.context(), [], &[value])?);
        }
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
        let (context, layout) = (self.context().clone(), self.layout);
        let (shape, to) = (layout.shape(), self.operand_mut());
        if size_of::<T>() != alignment::<T>() {
            if layout.len() == 0 {
                return Ok(());
            }
            // SAFETY: both hold `T`s, and `to` is borrowed exclusively.
            return unsafe { context.transfer(&Transfer::new(shape, (from, 0), (to, 0), None)) };
        }
        let module = context.module(family::movement()?)?;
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

impl Context {
    /// Copies in the widest words that it can.
    ///
    /// # Safety
    /// Its operands are as [`Transfer::launch`] requires.
    pub(crate) unsafe fn transfer(&self, transfer: &Transfer<'_>) -> Result<()> {
        let (module, word) = (self.module(family::movement()?)?, transfer.widest_word);
        // SAFETY: the caller's contract.
        Ok(unsafe { transfer.copy(&module, TRANSFERS[word.ilog2() as usize]) }?)
    }
}
