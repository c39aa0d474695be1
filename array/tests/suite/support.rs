//! Devices, random arrays and comparisons.

use fastrand::Rng;
use ndarray::{ArrayD, Axis, Slice};
use wavesmith_array::{Array, Complex, Context, Element, View, ViewMut, bf16, f16};
pub(crate) use wavesmith_tests::on_hardware;

/// How many random cases to run: `sample`, or four times that in a full run or on a real GPU.
pub(crate) fn cases(sample: usize) -> usize {
    if on_hardware() || std::env::var_os("WAVESMITH_TEST_FULL").is_some() {
        4 * sample
    } else {
        sample
    }
}

pub(crate) fn on_each_device(test: impl Fn(&Context, &mut Rng)) {
    wavesmith_tests::on_each_device(&Context::archs().unwrap(), |device, rng| {
        test(&Context::new(&device.default_stream()), rng);
    });
}

/// An element that tests can draw and compare.
pub(crate) trait Sample: Element {
    /// Any value, often a small or a special one.
    fn any(rng: &mut Rng) -> Self;

    /// Equality of bits, except that every NaN is the same.
    fn same(self, other: Self) -> bool {
        self == other
    }
}

impl Sample for bool {
    fn any(rng: &mut Rng) -> Self {
        rng.bool()
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn any(rng: &mut Rng) -> Self {
                match rng.u8(..8) {
                    0 => [Self::MIN, Self::MAX][rng.usize(..2)],
                    1..4 => rng.i8(-5..=5) as Self,
                    _ => rng.u64(..) as Self,
                }
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64);

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn any(rng: &mut Rng) -> Self {
                let special = [0.0, -0.0, 1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
                match rng.u8(..8) {
                    0 => wavesmith_array::Cast::cast(special[rng.usize(..special.len())]),
                    1 => bytemuck::pod_read_unaligned(&rng.u64(..).to_le_bytes()[..size_of::<Self>()]),
                    _ => wavesmith_array::Cast::cast(rng.f64() * 20.0 - 10.0),
                }
            }

            fn same(self, other: Self) -> bool {
                self.to_bits() == other.to_bits() || self.is_nan() && other.is_nan()
            }
        }
    )*};
}
floats!(f16, bf16, f32, f64);

impl<T: Sample> Sample for Complex<T>
where
    Self: Element,
{
    fn any(rng: &mut Rng) -> Self {
        Self::new(T::any(rng), T::any(rng))
    }

    fn same(self, other: Self) -> bool {
        self.re.same(other.re) && self.im.same(other.im)
    }
}

/// Calls a generic function for each of the listed types.
macro_rules! for_types {
    ($test:ident $arguments:tt for $($type:ty),*) => {{ $($test::<$type> $arguments;)* }};
}
pub(crate) use for_types;

/// A shape with up to four axes and `most` elements. Lengths favour multiples of a chunk.
pub(crate) fn any_shape(rng: &mut Rng, most: usize) -> Vec<usize> {
    let (mut shape, mut left) = (Vec::new(), most);
    for _ in 0..[0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4][rng.usize(..12)] {
        let len = match rng.u8(..24) {
            0 => 0,
            1..6 => rng.usize(1..=left.min(5)),
            6..16 if left >= 16 => 16 * rng.usize(1..=(left / 16).isqrt()),
            _ => rng.usize(1..=left),
        };
        left /= len.max(1);
        shape.insert(0, len);
    }
    if rng.u8(..4) == 0 {
        rng.shuffle(&mut shape);
    }
    shape
}

/// Values on the host, and the same on the device as a random view of a larger array.
pub(crate) struct Case<T: Element> {
    pub(crate) host: ArrayD<T>,
    /// The larger array, on the device.
    pub(crate) base: Array<T>,
    /// The larger array as it was made.
    original: ArrayD<T>,
    order: Vec<usize>,
    /// The start, end and step along each axis, once they are in `order`.
    cuts: Vec<(usize, usize, isize)>,
}

impl<T: Element> Case<T> {
    /// Half of all cases are contiguous, and the rest are offset, stepped, reversed or permuted.
    pub(crate) fn new(
        context: &Context,
        rng: &mut Rng,
        shape: &[usize],
        mut element: impl FnMut(&mut Rng) -> T,
    ) -> Self {
        let (is_plain, mut order) = (rng.bool(), Vec::from_iter(0..shape.len()));
        if !is_plain && rng.u8(..3) == 0 {
            rng.shuffle(&mut order);
        }
        let (mut base_shape, mut cuts) = (shape.to_vec(), Vec::new());
        for (&len, &base_axis) in shape.iter().zip(&order) {
            let mut pick = |choices: &[isize]| {
                if is_plain { choices[0] } else { choices[rng.usize(..choices.len())] }
            };
            let (start, step) = (pick(&[0, 0, 1, 3]) as usize, pick(&[1, 1, 1, 1, 1, -1, 2, -2]));
            let end = start + len * step.unsigned_abs();
            base_shape[base_axis] = end + pick(&[0, 0, 1]) as usize;
            cuts.push((start, end, step));
        }
        let original = ArrayD::from_shape_simple_fn(base_shape, || element(rng));
        let base = Array::from_ndarray(context, &original).unwrap();
        let mut case = Self { host: original.clone(), base, original, order, cuts };
        case.host = case.cut(&mut case.original.clone()).to_owned();
        case
    }

    fn cut<'a>(&self, base: &'a mut ArrayD<T>) -> ndarray::ArrayViewMutD<'a, T> {
        let mut view = base.view_mut().permuted_axes(self.order.clone());
        for (axis, &(start, end, step)) in self.cuts.iter().enumerate() {
            view.slice_axis_inplace(Axis(axis), Slice::from(start..end).step_by(step));
        }
        view
    }

    pub(crate) fn view(&self) -> View<'_, T> {
        let whole = self.base.permute(&self.order).unwrap();
        self.cuts.iter().enumerate().fold(whole, |view, (axis, &(start, end, step))| {
            view.slice(axis, start..end).unwrap().step(axis, step).unwrap()
        })
    }

    pub(crate) fn view_mut(&mut self) -> ViewMut<'_, T> {
        let whole = self.base.view_mut().into_permute(&self.order).unwrap();
        self.cuts.iter().enumerate().fold(whole, |view, (axis, &(start, end, step))| {
            view.into_slice(axis, start..end).unwrap().into_step(axis, step).unwrap()
        })
    }

    /// Checks that the view now holds `expected`, and that the elements around it are untouched.
    #[track_caller]
    pub(crate) fn assert_became(&self, expected: &ArrayD<T>, what: &str)
    where
        T: Sample,
    {
        let mut base = self.original.clone();
        self.cut(&mut base).assign(expected);
        assert_same(&self.base, &base, &format!("{what} into strides {:?}", self.view().strides()));
    }
}

/// Checks the shape and every element.
#[track_caller]
pub(crate) fn assert_same<T: Sample>(actual: &Array<T>, expected: &ArrayD<T>, what: &str) {
    assert_all(actual, expected, what, T::same);
}

/// Like [`assert_same`], with another test of `(actual, expected)`.
#[track_caller]
pub(crate) fn assert_all<T: Element, E: Copy + std::fmt::Debug>(
    actual: &Array<T>,
    expected: &ArrayD<E>,
    what: &str,
    agree: impl Fn(T, E) -> bool,
) {
    let (name, shape) = (std::any::type_name::<T>(), expected.shape());
    assert_eq!(actual.shape(), shape, "{what} of {name}");
    let actual = actual.to_vec().unwrap_or_else(|error| panic!("{what} of {name}: {error}"));
    for (index, (&got, &wanted)) in actual.iter().zip(expected).enumerate() {
        assert!(
            agree(got, wanted),
            "{what} of {name} {shape:?} at {index}: {got:?}, not {wanted:?}"
        );
    }
}

/// Often `shape` itself, or else that with leading axes dropped and others cut to length 1.
pub(crate) fn broadcastable(rng: &mut Rng, shape: &[usize]) -> Vec<usize> {
    if rng.u8(..3) == 0 {
        return shape.into();
    }
    let kept = &shape[rng.usize(..=shape.len()) / 2..];
    kept.iter().map(|&len| if rng.u8(..3) == 0 { 1 } else { len }).collect()
}

/// Checks that it is an error with these words.
#[track_caller]
pub(crate) fn assert_says(result: wavesmith_array::Result<impl std::fmt::Debug>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

/// [`any_shape`] with an axis at least, and one of its axes.
pub(crate) fn shape_and_axis(rng: &mut Rng, most: usize) -> (Vec<usize>, usize) {
    let shape = std::iter::repeat_with(|| any_shape(rng, most)).find(|it| !it.is_empty()).unwrap();
    let axis = rng.usize(..shape.len());
    (shape, axis)
}
