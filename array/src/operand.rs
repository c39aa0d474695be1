//! The operands of element-wise operations, and how they are brought to one shape.

use crate::layout::Layout;
use crate::storage::Storage;
use crate::{Array, Context, Element, Result, Storable, View};
use sealed::{AnyValue, Value};
use wavesmith_algorithms::launch;

/// Below this many elements, a launch costs more than reading across the rows does.
const WORTH_TRANSPOSING: usize = 1 << 20;
/// With shorter rows, neighbours in a column are read while their line of memory is still near.
const SHORTEST_ROW: usize = 8;

/// What can stand beside an array in an operation: a `T`, an `&Array<T>`, or a view.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a `{T}` nor an array of them",
    note = "pass an array by reference, and convert other element types with `cast`"
)]
pub trait Operand<T: Storable> {
    #[doc(hidden)]
    fn value(&self) -> Value<'_, T>;
}

impl<T: Storable> Operand<T> for T {
    fn value(&self) -> Value<'_, T> {
        Value::Scalar(*self)
    }
}

impl<T: Storable, S: Storage<T>> Operand<T> for &Array<T, S> {
    fn value(&self) -> Value<'_, T> {
        Value::of(self)
    }
}

impl<T: Storable> Operand<T> for View<'_, T> {
    fn value(&self) -> Value<'_, T> {
        Value::of(self)
    }
}

/// The inputs of a map or a reduction whose function takes the elements `I`: a tuple with an
/// [`Operand`] for each, or one array by itself.
#[diagnostic::on_unimplemented(message = "`{Self}` are not the inputs of a function of `{I}`")]
pub trait Operands<I>: sealed::Tuple<I> {}

impl<I, O: sealed::Tuple<I>> Operands<I> for O {}

pub(crate) mod sealed {
    use crate::{Array, Context, Result, Storable, View};
    use wavesmith_algorithms::launch;

    pub enum Value<'a, T: Storable> {
        Scalar(T),
        Borrowed(View<'a, T>),
        Copied(Array<T>),
    }

    /// A [`Value`] without its element type.
    pub trait AnyValue {
        fn shape(&self) -> &[usize];
        /// Puts a scalar in memory.
        fn store(&mut self, context: &Context) -> Result<()>;
        /// Whether it has `len` different elements, which are neighbours along the last axis.
        fn lies_by_rows(&self, len: usize) -> bool;
        /// Replaces a large transposed view with a copy that can be read along its rows.
        fn straighten(&mut self) -> Result<()>;
        /// It, broadcast to `shape`.
        fn operand(&self, operation: &'static str, shape: &[usize]) -> Result<launch::Operand<'_>>;
    }

    pub trait Tuple<I> {
        fn with<R>(&self, function: impl FnOnce(&mut [&mut dyn AnyValue]) -> R) -> R;
    }
}

impl<'a, T: Storable> Value<'a, T> {
    pub(crate) fn of(array: &'a Array<T, impl Storage<T>>) -> Self {
        Self::Borrowed(array.view())
    }

    /// It in memory.
    pub(crate) fn stored(&mut self, context: &Context) -> Result<View<'_, T>> {
        match self {
            Self::Scalar(scalar) => {
                *self = Self::Copied(Array::full(context, [], *scalar)?);
                self.stored(context)
            }
            Self::Borrowed(view) => Ok(view.view()),
            Self::Copied(array) => Ok(array.view()),
        }
    }
}

impl<T: Storable> AnyValue for Value<'_, T> {
    fn shape(&self) -> &[usize] {
        match self {
            Self::Scalar(_) => &[],
            Self::Borrowed(view) => view.shape(),
            Self::Copied(array) => array.shape(),
        }
    }

    fn store(&mut self, context: &Context) -> Result<()> {
        self.stored(context).map(drop)
    }

    fn lies_by_rows(&self, len: usize) -> bool {
        matches!(self, Self::Borrowed(view)
            if view.strides().last() == Some(&1) && view.layout.span().len() >= len)
    }

    fn straighten(&mut self) -> Result<()> {
        if let Self::Borrowed(view) = self
            && let ([outer @ .., last], Some(SHORTEST_ROW..)) =
                (view.strides(), view.shape().last())
            && last.unsigned_abs() > 1
            && outer.contains(&1)
            && view.len() >= WORTH_TRANSPOSING
        {
            *self = Self::Copied(view.to_owned()?);
        }
        Ok(())
    }

    fn operand(&self, operation: &'static str, shape: &[usize]) -> Result<launch::Operand<'_>> {
        match self {
            Self::Scalar(scalar) => Ok(launch::Operand::constant(*scalar)),
            Self::Borrowed(view) => view.operand(operation, shape),
            Self::Copied(array) => array.operand(operation, shape),
        }
    }
}

/// The standard layout of the shape that all the values broadcast to.
pub(crate) fn common_layout(
    operation: &'static str,
    values: &[&mut dyn AnyValue],
) -> Result<Layout> {
    let widen = |all: Layout, shape| Layout::common(operation, all.shape(), shape);
    values.iter().map(|value| value.shape()).try_fold(Layout::standard(&[])?, widen)
}

impl<T: Element, S: Storage<T>> sealed::Tuple<(T,)> for &Array<T, S> {
    fn with<R>(&self, function: impl FnOnce(&mut [&mut dyn AnyValue]) -> R) -> R {
        function(&mut [&mut self.value()])
    }
}

macro_rules! tuple {
    ($($element:ident $operand:ident $field:tt),*) => {
        impl<$($element: Element, $operand: Operand<$element>),*> sealed::Tuple<($($element,)*)>
            for ($($operand,)*)
        {
            fn with<R>(&self, function: impl FnOnce(&mut [&mut dyn AnyValue]) -> R) -> R {
                function(&mut [$(&mut self.$field.value()),*])
            }
        }
    };
}
tuple!();
tuple!(A W 0);
tuple!(A W 0, B X 1);
tuple!(A W 0, B X 1, C Y 2);
tuple!(A W 0, B X 1, C Y 2, D Z 3);

/// A tuple of elements, seen as its first and the others.
#[doc(hidden)]
pub trait Split {
    type First;
    type Others;
}

macro_rules! split {
    ($($other:ident)*) => {
        impl<A $(, $other)*> Split for (A, $($other),*) {
            type First = A;
            type Others = ($($other,)*);
        }
    };
}
split!();
split!(B);
split!(B C);
split!(B C D);
