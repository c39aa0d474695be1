//! Products and counts, which are left in a wide type, and means and variances.

use core::marker::PhantomData;
use wavesmith_algorithms::reduce::{Ending, Keep, Reduce};
use wavesmith_algorithms::reduce_kernels;
use wavesmith_device::op::Operator;
use wavesmith_device::prelude::*;

/// The product.
pub struct Product<T>(PhantomData<T>);

impl<T: Number> Reduce for Product<T> {
    type Inputs = (T,);
    type State = T::Wide;
    type Parameters = ();

    #[inline]
    fn identity() -> T::Wide {
        Number::ONE
    }

    #[inline]
    fn include(product: T::Wide, (element,): (T,), _: usize, (): ()) -> T::Wide {
        product.wrapping_mul(element.widen())
    }

    #[inline]
    fn operator() -> impl Operator<T::Wide> {
        op::Product
    }
}

/// How many are true.
pub struct Count;

impl Reduce for Count {
    type Inputs = (bool,);
    type State = u64;
    type Parameters = ();
    const MAX_WIDTH: usize = 8;

    #[inline]
    fn identity() -> u64 {
        0
    }

    #[inline]
    fn include(count: u64, (is_true,): (bool,), _: usize, (): ()) -> u64 {
        count + u64::from(is_true)
    }

    #[inline]
    fn operator() -> impl Operator<u64> {
        op::Sum
    }
}

/// The sum, to be divided by its parameter.
pub struct Mean<T>(PhantomData<T>);

impl<T: Float> Reduce for Mean<T> {
    type Inputs = (T,);
    type State = T::Wide;
    type Parameters = f64;
    const MAX_WIDTH: usize = 8;

    #[inline]
    fn identity() -> T::Wide {
        Number::ZERO
    }

    #[inline]
    fn include(sum: T::Wide, (element,): (T,), _: usize, _: f64) -> T::Wide {
        sum + element.widen()
    }

    #[inline]
    fn operator() -> impl Operator<T::Wide> {
        op::Sum
    }
}

/// What becomes of a sum of squares.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spread {
    /// What it is divided by.
    pub divisor: f64,
    /// 1 for a standard deviation, 0 for a variance.
    pub takes_root: u64,
}

/// A state is a count, a pivot, and the sums of the distances from the pivot and of their squares. The
/// pivot is near the elements, so a large mean costs no accuracy.
pub struct Variance<T>(PhantomData<T>);

/// The count, the mean's distance from the pivot, and the squares of the distances from the mean.
#[inline]
fn centred<W: Float>([count, _, sum, squares]: [W; 4]) -> [W; 3] {
    let offset = sum / count.max(W::ONE);
    [count, offset, squares - sum * offset]
}

impl<T: Float<Wide: Float>> Reduce for Variance<T> {
    type Inputs = (T,);
    type State = [T::Wide; 4];
    type Parameters = Spread;

    #[inline]
    fn identity() -> Self::State {
        [Number::ZERO; 4]
    }

    #[inline]
    fn include(
        [count, pivot, sum, squares]: Self::State,
        (element,): (T,),
        _: usize,
        _: Spread,
    ) -> Self::State {
        let pivot = if count == Number::ZERO { element.widen() } else { pivot };
        let distance = element.widen() - pivot;
        [count + Number::ONE, pivot, sum + distance, distance.mul_add(distance, squares)]
    }

    #[inline]
    fn operator() -> impl Operator<Self::State> {
        // The update of Chan, Golub and LeVeque, about the pivot of the state with more elements.
        |a: Self::State, b: Self::State| {
            let pick = |first: Self::State, second: Self::State| -> Self::State {
                tuning::array(|index| if a[0] >= b[0] { first[index] } else { second[index] })
            };
            let (a, b, zero) = (pick(a, b), pick(b, a), Number::ZERO);
            let ([m, a_offset, a_squares], [n, b_offset, b_squares]) = (centred(a), centred(b));
            let gap = if n == zero { zero } else { (b[1] - a[1]) + (b_offset - a_offset) };
            let share = n / (m + n).max(Number::ONE);
            let offset = a_offset + gap * share;
            // The new pivot is the mean, rounded.
            let pivot = a[1] + offset;
            let (count, rest) = (m + n, offset - (pivot - a[1]));
            let squares = a_squares + b_squares + gap * gap * m * share;
            [count, pivot, rest * count, squares + rest * rest * count]
        }
    }
}

/// Divides, and stores the result in the type of the elements.
pub struct Divided;

impl<T: Float<Wide: Float>> Ending<Mean<T>> for Divided {
    const KEEPS_STATE: bool = false;

    #[inline]
    unsafe fn store(sum: T::Wide, output: *mut u8, position: usize, count: f64) {
        // SAFETY: the caller's promise.
        unsafe { output.cast::<T>().add(position).write(T::narrow(sum / count.cast())) }
    }
}

impl<T: Float<Wide: Float>> Ending<Variance<T>> for Divided {
    const KEEPS_STATE: bool = false;

    #[inline]
    unsafe fn store(state: [T::Wide; 4], output: *mut u8, position: usize, spread: Spread) {
        let variance = centred(state)[2].max_or_nan(Number::ZERO) / spread.divisor.cast();
        let result = if spread.takes_root != 0 { variance.sqrt() } else { variance };
        // SAFETY: the caller's promise.
        unsafe { output.cast::<T>().add(position).write(T::narrow(result)) }
    }
}

reduce_kernels! {
    Divided:
    mean_f16 = Mean<f16>, mean_bf16 = Mean<bf16>, mean_f32 = Mean<f32>, mean_f64 = Mean<f64>,
    variance_f16 = Variance<f16>, variance_bf16 = Variance<bf16>,
    variance_f32 = Variance<f32>, variance_f64 = Variance<f64>,
}

reduce_kernels! {
    Keep:
    count = Count,
    product_u8 = Product<u8>, product_u16 = Product<u16>,
    product_u32 = Product<u32>, product_u64 = Product<u64>,
    product_f16 = Product<f16>, product_bf16 = Product<bf16>,
    product_f32 = Product<f32>, product_f64 = Product<f64>,
    product_c32 = Product<Complex<f32>>, product_c64 = Product<Complex<f64>>,
}
