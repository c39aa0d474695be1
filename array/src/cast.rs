//! Casts.

use crate::element::{Class, Kind, by_bits};
use crate::map::Mapping;
use crate::operand::sealed::Value;
use crate::storage::Storage;
use crate::{Array, Cast, Element, Result, family};
use wavesmith_algorithms::map::MapKernel;
use wavesmith_array_cast::{Convert, Narrow, Widen};

impl<T: Element + Cast, S: Storage<T>> Array<T, S> {
    /// Converts between real numbers and `bool`s, as `as` does: a float becomes an integer by
    /// truncating and saturating, with 0 for NaN. Every value but zero is `true`. An 8-bit float
    /// saturates too.
    ///
    /// ```
    /// # use wavesmith_array::{Array, Context};
    /// let a = Array::from_slice(&Context::open()?, [3], &[-1.5_f32, 2.9, 300.0])?;
    /// assert_eq!(a.cast::<u8>()?.to_vec()?, [0, 2, 255]);
    /// assert_eq!(a.greater(0.0)?.cast::<u32>()?.sum()?, 2);
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    #[doc(alias = "astype")]
    pub fn cast<U: Element + Cast>(&self) -> Result<Array<U>> {
        self.converted()
    }
}

impl<T: Element, S: Storage<T>> Array<T, S> {
    /// [`Self::cast`], where the caller knows that neither type is complex.
    pub(crate) fn converted<U: Element>(&self) -> Result<Array<U>> {
        // SAFETY: these are the types of each kernel, and `Convert` is told when to give `bool`s.
        unsafe {
            match (T::KIND.class(), U::KIND.class(), T::KIND, U::KIND) {
                (Class::Plain(from), Class::Plain(to), ..) => {
                    let meanings = [from as u32, to as u32];
                    by_bits!(
                        T,
                        From,
                        by_bits!(U, To, self.recode::<Convert<From, To>, _>(meanings))
                    )
                }
                (Class::EightBit(from), _, _, Kind::F32) => self.recode::<Widen, _>(from as u32),
                (_, Class::EightBit(to), Kind::F32, _) => self.recode::<Narrow<f32>, _>(to as u32),
                (_, Class::EightBit(to), Kind::F64, _) => self.recode::<Narrow<f64>, _>(to as u32),
                // An integer that `f32` does not hold is past the greatest 8-bit float.
                _ => self.converted::<f32>()?.converted(),
            }
        }
    }

    /// # Safety
    /// `M` takes the bits of a `T` and gives those of a `U`.
    unsafe fn recode<M: MapKernel, U: Element>(
        &self,
        parameters: M::Parameters,
    ) -> Result<Array<U>> {
        let mapping = Mapping::<M> { kernels: family::cast()?, operation: "cast", parameters };
        // SAFETY: the caller's contract.
        unsafe { mapping.create(self.context(), &mut [&mut Value::of(self)]) }
    }
}
