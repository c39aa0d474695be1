//! A case's arrays and its call. The peer's script makes the same values.

use super::cases::Operation::{Add, Choose, Concatenate, Div, Greater, Select};
use super::cases::{Case, Operation, Strides};
use wavesmith_array::{Array, Cast, Context, Element, Float, Order, Result, View};

/// The result's elements, each times a weight that depends on its place: their sum, and that of their sizes.
pub(super) type Digest = [f64; 2];

pub(super) trait Outcome {
    fn digest(&self) -> Result<Digest>;
}

impl<T: Element + Cast> Outcome for Array<T> {
    fn digest(&self) -> Result<Digest> {
        let weights = Array::range(self.context(), 0, self.len() as u32, 1)?.rem(7)?.add(1)?;
        let terms = self.cast::<f64>()?.into_shape([self.len()])?.mul(&weights.cast()?)?;
        Ok([terms.sum()?, terms.abs()?.sum()?])
    }
}

pub(super) struct Work<T: Element> {
    case: Case,
    stored: [Array<T>; 2],
    row: Array<T>,
    mask: Array<bool>,
    indices: Array<i64>,
}

/// Whole numbers from 1 to `most`, in a scattered order.
fn scattered(gpu: &Context, len: usize, start: i64, most: i64) -> Result<Array<i64>> {
    Array::range(gpu, start, start + len as i64, 1)?.mul(1_000_003)?.shr(3)?.rem(most)?.add(1)
}

impl<T: Element + Float> Work<T> {
    /// The inputs are above 0 and below 4, and every type holds them exactly.
    pub(super) fn new(gpu: &Context, case: Case, is_sampled: bool) -> Result<Self> {
        let [rows, columns] = case.shape;
        let values = |shape: [usize; 2], start| match is_sampled {
            false => {
                let whole = scattered(gpu, shape[0] * shape[1], start, 251)?;
                whole.cast::<T>()?.div(64.cast::<T>())?.into_shape(shape)
            }
            // A sampled launch writes nothing, so these come from the host.
            true => {
                let period = Vec::from_iter((1..=251).map(|it| (it as f32 / 64.0).cast::<T>()));
                let len = shape[0] * shape[1];
                Array::from_slice(gpu, shape, &period.repeat(len.div_ceil(period.len()))[..len])
            }
        };
        let shape = match case.strides {
            Strides::Rows => [rows, columns],
            Strides::Columns => [columns, rows],
            Strides::Padded => [rows, columns + 1],
            Strides::Stepped => [rows, 2 * columns],
        };
        let len = case.shape[case.axis];
        // The simulator takes seconds to fill a large array, so there are none that go unused.
        let only_for = |users: &[Operation], shape| {
            if users.contains(&case.operation) { shape } else { [0, 0] }
        };
        let second = only_for(&[Add, Div, Greater, Choose, Concatenate], shape);
        Ok(Self {
            case,
            stored: [values(shape, 0)?, values(second, 12_345)?],
            row: values([1, columns], 99)?,
            mask: values(only_for(&[Choose, Select], case.shape), 777)?.greater(2.cast::<T>())?,
            indices: scattered(gpu, len, 0, len as i64)?.sub(1)?,
        })
    }

    fn input(&self, index: usize) -> Result<View<'_, T>> {
        let stored = self.stored[index].view();
        match self.case.strides {
            Strides::Rows => Ok(stored),
            Strides::Columns => Ok(stored.t()),
            Strides::Padded => stored.slice(1, 1..),
            Strides::Stepped => stored.step(1, 2),
        }
    }

    pub(super) fn run(&self) -> Result<Box<dyn Outcome>> {
        let (x, axis) = (self.input(0)?, self.case.axis);
        Ok(Box::new(match self.case.operation {
            Operation::Add => x.add(self.input(1)?),
            Operation::AddRow => x.add(&self.row),
            Operation::Scale => x.mul(3.cast::<T>()),
            Operation::Div => x.div(self.input(1)?),
            Operation::Clamp => x.clamp(T::ONE, 2.cast::<T>()),
            Operation::Greater => return Ok(Box::new(x.greater(self.input(1)?)?)),
            Operation::Choose => self.mask.choose(x, self.input(1)?),
            Operation::Cast if size_of::<T>() == 4 => {
                return Ok(Box::new(x.cast::<wavesmith_array::f16>()?));
            }
            Operation::Cast => return Ok(Box::new(x.cast::<f32>()?)),
            Operation::Sqrt => x.sqrt(),
            Operation::Exp => x.exp(),
            Operation::Ln => x.ln(),
            Operation::Tanh => x.tanh(),
            Operation::Sin => x.sin(),
            Operation::Erf => x.erf(),
            Operation::Copy => x.to_owned(),
            Operation::Sum => x.sum_axis(None),
            Operation::SumAxis => x.sum_axis(axis),
            Operation::MaxAxis => x.max_axis(axis),
            Operation::ArgmaxAxis => return Ok(Box::new(x.argmax_axis(axis)?)),
            Operation::MeanAxis => x.mean_axes(axis),
            Operation::VarianceAxis => x.variance_axes(axis, 1),
            Operation::ScanAxis => x.inclusive_scan_axis(axis),
            Operation::SortAxis => x.sorted_axis(axis, Order::Ascending),
            Operation::TopK => {
                x.top_k(axis, x.shape()[axis].min(8), Order::Descending).map(|it| it.0)
            }
            Operation::Take => x.take(axis, &self.indices),
            Operation::Select => x.select(&self.mask),
            Operation::Concatenate => Array::concatenate(axis, &[x, self.input(1)?]),
        }?))
    }
}
