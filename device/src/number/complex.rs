//! Complex numbers: the `num-complex` type, with the maths that it leaves to `std`.

use super::{Cast, Complex, Float, Number, already_wide};

impl<T: Float<Wide = T>> Number for Complex<T> {
    already_wide!();
    const ZERO: Self = Self::new(T::ZERO, T::ZERO);
    const ONE: Self = Self::new(T::ONE, T::ZERO);

    #[inline]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self::new(
            self.re.mul_add(factor.re, self.im.mul_add(-factor.im, addend.re)),
            self.re.mul_add(factor.im, self.im.mul_add(factor.re, addend.im)),
        )
    }

    /// Smith's division, which is right where the `/` operator's `|other|²` overflows.
    #[inline]
    fn wrapping_div(self, other: Self) -> Self {
        let turn = |z: Self| Self::new(z.im, -z.re);
        let (a, b) = match other.re.abs() < other.im.abs() {
            true => (turn(self), turn(other)),
            false => (self, other),
        };
        let slope = if b.im == T::ZERO { T::ZERO } else { b.im / b.re };
        let numerator = Self::new(a.im.mul_add(slope, a.re), a.re.mul_add(-slope, a.im));
        numerator.unscale(b.im.mul_add(slope, b.re))
    }

    #[inline]
    fn wrapping_neg(self) -> Self {
        -self
    }
}

/// Maths on [`Complex`] numbers, under the names that `num-complex` gives it where `std` is there.
///
/// ```
/// use wavesmith_device::prelude::*;
///
/// let z = Complex::new(3.0_f32, 4.0);
/// assert_eq!((z.norm(), z.sqrt(), z.conj().im), (5.0, Complex::new(2.0, 1.0), -4.0));
/// ```
pub trait ComplexFloat<T>: Sized {
    /// The point at `angle` on the unit circle.
    fn cis(angle: T) -> Self;
    /// The point at `angle` and at a distance `norm` from zero.
    fn from_polar(norm: T, angle: T) -> Self;
    /// The distance from zero.
    #[doc(alias("hipCabsf", "abs"))]
    fn norm(self) -> T;
    /// The angle, from -π to π.
    fn arg(self) -> T;
    /// e to the power `self`.
    fn exp(self) -> Self;
    /// The principal natural logarithm.
    fn ln(self) -> Self;
    /// The square root whose real part is not negative.
    fn sqrt(self) -> Self;
}

impl<T: Float> ComplexFloat<T> for Complex<T> {
    #[inline]
    fn cis(angle: T) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self::new(cos, sin)
    }

    #[inline]
    fn from_polar(norm: T, angle: T) -> Self {
        <Self as ComplexFloat<T>>::cis(angle).scale(norm)
    }

    #[inline]
    fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    #[inline]
    fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    #[inline]
    fn exp(self) -> Self {
        let z: Self = ComplexFloat::from_polar(self.re.exp(), self.im);
        // A real result stays real when it overflows.
        Self::new(z.re, if self.im == T::ZERO { self.im } else { z.im })
    }

    #[inline]
    fn ln(self) -> Self {
        Self::new(ComplexFloat::norm(self).ln(), ComplexFloat::arg(self))
    }

    #[inline]
    fn sqrt(self) -> Self {
        let half: T = 0.5.cast();
        let larger = self.re.abs().mul_add(half, ComplexFloat::norm(self) * half).sqrt();
        let smaller = if larger == T::ZERO { larger } else { self.im.abs() / (larger + larger) };
        let (re, im) = if self.re < T::ZERO { (smaller, larger) } else { (larger, smaller) };
        Self::new(re, im.copysign(self.im))
    }
}
