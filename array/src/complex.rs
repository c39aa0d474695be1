//! The parts of complex numbers.

use crate::layout::Layout;
use crate::storage::Storage;
use crate::{Array, Complex, Element, Float, Result};
use bytemuck::Pod;

/// ```
/// # use wavesmith_array::{Array, Complex, Context};
/// let z = Array::full(&Context::open()?, [1], Complex::new(3.0_f32, 4.0))?;
/// assert_eq!((z.conj()?.im()?.to_vec()?, z.norm()?.to_vec()?), (vec![-4.0], vec![5.0]));
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element + Float, S: Storage<Complex<T>>> Array<Complex<T>, S>
where
    Complex<T>: Element + Pod,
{
    /// A copy of the real parts.
    #[doc(alias = "real")]
    pub fn re(&self) -> Result<Array<T>> {
        self.with_part(0, |part| part.to_owned())
    }

    /// A copy of the imaginary parts.
    #[doc(alias = "imag")]
    pub fn im(&self) -> Result<Array<T>> {
        self.with_part(1, |part| part.to_owned())
    }

    /// The conjugates.
    pub fn conj(&self) -> Result<Array<Complex<T>>> {
        let mut copy = self.to_owned()?;
        copy.with_part_mut(1, |mut im| im.mul_assign(-T::ONE))?;
        Ok(copy)
    }

    /// The distances from zero.
    #[doc(alias = "abs")]
    pub fn norm(&self) -> Result<Array<T>> {
        self.with_part::<T, _>(0, |re| self.with_part(1, |im| re.hypot(im)))
    }

    /// The angles from the real axis, from -π to π.
    #[doc(alias = "angle")]
    pub fn arg(&self) -> Result<Array<T>> {
        self.with_part::<T, _>(1, |im| self.with_part(0, |re| im.atan2(re)))
    }
}

impl<T: Element + Float> Array<Complex<T>>
where
    Complex<T>: Element + Pod,
{
    /// The numbers with these parts, which are broadcast to one shape.
    pub fn from_re_im(
        re: &Array<T, impl Storage<T>>,
        im: &Array<T, impl Storage<T>>,
    ) -> Result<Self> {
        let layout = Layout::common("pair", re.shape(), im.shape())?;
        let mut numbers = Self::unwritten(re.context(), layout.shape())?;
        numbers.with_part_mut(0, |mut part| part.assign(re))?;
        numbers.with_part_mut(1, |mut part| part.assign(im))?;
        Ok(numbers)
    }
}
