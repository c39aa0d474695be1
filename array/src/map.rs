//! Launching element-wise kernels: the library's own, and users'.

use crate::operand::sealed::AnyValue;
use crate::operand::{Split, common_layout};
use crate::storage::Writable;
use crate::{Array, Context, Element, Operands, Result};
use wavesmith::Kernels;
use wavesmith_algorithms::launch::Operand;
use wavesmith_algorithms::map::{self, MapKernel};

/// One launch of the kernel `M`, but for its operands.
pub(crate) struct Mapping<M: MapKernel> {
    pub(crate) kernels: &'static Kernels,
    /// What errors say was tried, as a verb.
    pub(crate) operation: &'static str,
    pub(crate) parameters: M::Parameters,
}

impl<M: MapKernel> Mapping<M> {
    /// Maps into a new array.
    ///
    /// # Safety
    /// There is a value for each of `M::Inputs`, whose elements are valid as that type. What `M`
    /// gives is valid as `T`.
    pub(crate) unsafe fn create<T: Element>(
        self,
        context: &Context,
        inputs: &mut [&mut dyn AnyValue],
    ) -> Result<Array<T>> {
        let mut output = Array::unwritten(context, common_layout(self.operation, inputs)?.shape())?;
        // SAFETY: the caller's contract.
        unsafe { self.write(&mut output, false, inputs)? };
        Ok(output)
    }

    /// Maps into `output`, which is also the first input if `is_in_place`.
    ///
    /// # Safety
    /// As for [`Self::create`].
    pub(crate) unsafe fn write<T: Element>(
        self,
        output: &mut Array<T, impl Writable<T>>,
        is_in_place: bool,
        inputs: &mut [&mut dyn AnyValue],
    ) -> Result<()> {
        let (module, layout) = (output.context().module(self.kernels)?, output.layout);
        // The kernel reads well along either axis, but not along both.
        let has_rows = is_in_place || inputs.iter().any(|input| input.lies_by_rows(layout.len()));
        if layout.is_contiguous() && has_rows {
            inputs.iter_mut().try_for_each(|input| input.straighten())?;
        }
        let (shape, output) = (layout.shape(), output.operand_mut());
        let others = inputs.iter().map(|input| input.operand(self.operation, shape));
        let inputs: Vec<Operand<'_>> =
            is_in_place.then_some(Ok(output)).into_iter().chain(others).collect::<Result<_>>()?;
        // SAFETY: the types are the caller's contract. The output is borrowed exclusively, so the
        // only input that overlaps it is itself.
        Ok(unsafe { map::launch::<M, _>(&module, shape, &inputs, output, self.parameters) }?)
    }
}

const OPERATION: &str = "map over";

impl Context {
    /// Applies a function of your own at every position of one to four inputs, which are broadcast
    /// to one shape. `parameters` is `()` if the function takes none.
    ///
    /// ```
    /// use wavesmith_array::{Array, Result};
    ///
    /// // In the kernel crate:
    /// wavesmith_algorithms::map!(pub Axpy: fn(f32, f32; f32) -> f32 = |x, y, a| a * x + y);
    ///
    /// // In the program, where `kernels` comes from `include_kernels!`:
    /// fn run(kernels: &'static wavesmith::Kernels, x: &Array<f32>) -> Result<Array<f32>> {
    ///     let mut y = x.context().map(kernels, Axpy, (x, 1.0), 2.0)?;
    ///     y.map_in_place(kernels, Axpy, (x,), 0.5)?;
    ///     Ok(y)
    /// }
    /// ```
    pub fn map<M: MapKernel<Output: Element>>(
        &self,
        kernels: &'static Kernels,
        _function: M,
        inputs: impl Operands<M::Inputs>,
        parameters: M::Parameters,
    ) -> Result<Array<M::Output>> {
        let mapping = Mapping::<M> { kernels, operation: OPERATION, parameters };
        // SAFETY: the types are those of `M`.
        inputs.with(|inputs| unsafe { mapping.create(self, inputs) })
    }
}

impl<T: Element, S: Writable<T>> Array<T, S> {
    /// [`Context::map`] into this array. The inputs are broadcast to its shape.
    pub fn assign_map<M: MapKernel<Output = T>>(
        &mut self,
        kernels: &'static Kernels,
        _function: M,
        inputs: impl Operands<M::Inputs>,
        parameters: M::Parameters,
    ) -> Result<()> {
        let mapping = Mapping::<M> { kernels, operation: OPERATION, parameters };
        // SAFETY: the types are those of `M`.
        inputs.with(|inputs| unsafe { mapping.write(self, false, inputs) })
    }

    /// [`Context::map`] with this array as both the first input and the output. `others` is a
    /// tuple of the remaining inputs, or `()`.
    pub fn map_in_place<M: MapKernel<Output = T, Inputs: Split<First = T>>>(
        &mut self,
        kernels: &'static Kernels,
        _function: M,
        others: impl Operands<<M::Inputs as Split>::Others>,
        parameters: M::Parameters,
    ) -> Result<()> {
        let mapping = Mapping::<M> { kernels, operation: OPERATION, parameters };
        // SAFETY: the types are those of `M`.
        others.with(|others| unsafe { mapping.write(self, true, others) })
    }
}
