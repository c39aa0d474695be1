//! Operations, types, shapes and strides that are drawn from a seed.

use fastrand::Rng;
use std::fmt;

macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub(super) enum $name {
            $($variant),+
        }

        impl $name {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),+];
        }
    };
}

named! {
    /// Those up to `Copy` are one launch that streams its operands.
    Operation {
        Add, AddRow, Scale, Div, Clamp, Greater, Choose, Cast, Sqrt, Exp, Ln, Tanh, Sin, Erf, Copy,
        Sum, SumAxis, MaxAxis, ArgmaxAxis, MeanAxis, VarianceAxis, ScanAxis, SortAxis, TopK,
        Take, Select, Concatenate,
    }
}
named!(Type { F16, Bf16, F32, F64 });
named! {
    /// How a matrix lies in memory: by rows, by columns, in rows that are longer by one, or in every other element.
    Strides { Rows, Columns, Padded, Stepped }
}

#[derive(Clone, Copy)]
pub(super) struct Case {
    pub(super) operation: Operation,
    pub(super) element: Type,
    pub(super) shape: [usize; 2],
    pub(super) strides: Strides,
    pub(super) axis: usize,
}

/// The peer reads this name, such as `maxaxis-bf16-300x900-rows-1`.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { operation, element, shape: [rows, columns], strides, axis } = self;
        f.pad(
            &format!("{operation:?}-{element:?}-{rows}x{columns}-{strides:?}-{axis}")
                .to_lowercase(),
        )
    }
}

/// From a thousand elements to 2^28, with each side from 2 up. Half of them lie by rows.
pub(super) fn random(seed: u64) -> impl Iterator<Item = Case> {
    fn any<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
        all[rng.usize(..all.len())]
    }
    let mut rng = Rng::with_seed(seed);
    std::iter::repeat_with(move || {
        let bits = 10.0 + 18.0 * rng.f64();
        let (row_bits, unit) = (1.0 + (bits - 2.0) * rng.f64(), any(&mut rng, &[1, 8]));
        let side = |bits: f64| (bits.exp2() as usize / unit * unit).max(2);
        Case {
            operation: any(&mut rng, Operation::ALL),
            element: any(&mut rng, Type::ALL),
            shape: [side(row_bits), side(bits - row_bits)],
            strides: if rng.bool() { Strides::Rows } else { any(&mut rng, &Strides::ALL[1..]) },
            axis: rng.usize(..2),
        }
    })
}

/// Each streaming operation on each type, too large for any cache.
pub(super) fn streaming() -> impl Iterator<Item = Case> {
    Operation::ALL[..=Operation::Copy as usize].iter().flat_map(|&operation| {
        let (shape, strides) = ([1 << 13, 1 << 14], Strides::Rows);
        Type::ALL.iter().map(move |&element| Case { operation, element, shape, strides, axis: 1 })
    })
}
