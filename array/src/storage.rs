//! The ways in which an [`Array`](crate::Array) can hold its elements.
//!
//! A function takes any array as `&Array<T, impl Storage<T>>`, and any that it can write as
//! `&mut Array<T, impl Writable<T>>`.

use crate::Storable;
use wavesmith::{Buffer, Memory, MemoryMut};

/// Any of the types in this module.
pub trait Storage<T: Storable>: sealed::Holds<T> {
    /// The storage of a view that borrows this for `'a`. A view of a [`View`](crate::View) borrows
    /// what that borrows, so calls can be chained.
    type Lent<'a>: Storage<T>
    where
        Self: 'a;

    #[doc(hidden)]
    fn lend(&self) -> Self::Lent<'_>;
}

/// Storage through which elements can be written.
#[diagnostic::on_unimplemented(
    message = "this view is borrowed for reading only",
    note = "take one that can be written with `view_mut`, or copy it with `to_owned`"
)]
pub trait Writable<T: Storable>: Storage<T> + sealed::HoldsExclusively<T> {}

/// The array owns its elements, which are contiguous in row-major order.
pub struct Owned<T: Storable>(pub(crate) Buffer<T>);

/// The array borrows elements for reading.
#[derive(Clone, Copy)]
pub struct Shared<'a, T>(pub(crate) &'a (dyn Memory<T> + Sync));

/// The array borrows elements for writing.
pub struct Exclusive<'a, T>(pub(crate) &'a mut (dyn MemoryMut<T> + Send + Sync));

pub(crate) mod sealed {
    use wavesmith::{Memory, MemoryMut};

    pub trait Holds<T> {
        fn memory(&self) -> &(dyn Memory<T> + Sync);
    }

    pub trait HoldsExclusively<T> {
        fn memory_mut(&mut self) -> &mut (dyn MemoryMut<T> + Send + Sync);
    }
}

macro_rules! writable {
    ($($storage:ty $(where $deref:tt)?),*) => {$(
        impl<T: Storable> sealed::Holds<T> for $storage {
            fn memory(&self) -> &(dyn Memory<T> + Sync) {
                &$($deref)? self.0
            }
        }

        impl<T: Storable> sealed::HoldsExclusively<T> for $storage {
            fn memory_mut(&mut self) -> &mut (dyn MemoryMut<T> + Send + Sync) {
                &mut $($deref)? self.0
            }
        }

        impl<T: Storable> Storage<T> for $storage {
            type Lent<'a> = Shared<'a, T> where Self: 'a;

            fn lend(&self) -> Shared<'_, T> {
                Shared(&$($deref)? self.0)
            }
        }

        impl<T: Storable> Writable<T> for $storage {}
    )*};
}
writable!(Owned<T>, Exclusive<'_, T> where *);

impl<T: Storable> sealed::Holds<T> for Shared<'_, T> {
    fn memory(&self) -> &(dyn Memory<T> + Sync) {
        self.0
    }
}

impl<T: Storable> Storage<T> for Shared<'_, T> {
    type Lent<'a>
        = Self
    where
        Self: 'a;

    fn lend(&self) -> Self {
        *self
    }
}
