//! The ways in which a [`Buffer`](super::Buffer) can hold its elements.
//!
//! A function takes any of them as `&Buffer<T, impl Storage>` or `&mut Buffer<T, impl Writable>`.

use std::marker::PhantomData;

mod sealed {
    pub trait Sealed {}
}

/// Any of the types in this module.
pub trait Storage: sealed::Sealed {}

/// Storage through which elements can be written.
#[diagnostic::on_unimplemented(
    message = "this buffer is borrowed for reading only",
    note = "take a part that can be written with `slice_mut`"
)]
pub trait Writable: Storage {}

/// The buffer owns device memory.
pub struct Owned(());

/// The buffer owns pinned or managed memory.
pub struct Host(());

/// The buffer borrows another for reading.
pub struct Shared<'a>(PhantomData<&'a ()>);

/// The buffer borrows another for writing.
pub struct Exclusive<'a>(PhantomData<&'a mut ()>);

impl sealed::Sealed for Owned {}
impl sealed::Sealed for Host {}
impl sealed::Sealed for Shared<'_> {}
impl sealed::Sealed for Exclusive<'_> {}

impl<S: sealed::Sealed> Storage for S {}

impl Writable for Owned {}
impl Writable for Host {}
impl Writable for Exclusive<'_> {}
