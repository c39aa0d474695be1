//! The types that a kernel can take.

use super::{Held, Memory, MemoryUse, RawSlice};
use crate::Element;
use core::marker::PhantomData;

/// A type that a kernel can take, and what the host passes for it.
///
/// # Safety
/// `Raw` must have one layout on host and device. `to_raw` must declare the memory that the
/// kernel can reach, and every work-item must be able to hold the result of `from_raw` at once.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel parameter",
    note = "a kernel takes scalars, `bytemuck::Pod` structs, `&[T]`, and views such as `Disjoint<T>`",
    note = "give a struct `#[repr(C)]` and `#[derive(Clone, Copy, Pod, Zeroable)]`"
)]
pub unsafe trait Parameter {
    /// What the host passes.
    type Host<'a>;
    /// What travels to the GPU.
    type Raw;
    /// What the kernel receives: `Self`, borrowing from the launch.
    type Device<'a>;
    /// How tools that have only the code object should pass it.
    const KIND: ParameterKind;
    /// The type of the value, or of the elements that it points at.
    #[doc(hidden)]
    const HOLDS: Held = Held::of::<Self::Raw>();

    /// Runs on the host.
    fn to_raw<'a>(host: Self::Host<'a>) -> (Self::Raw, Option<MemoryUse<'a>>);

    /// Runs in each work-item.
    ///
    /// # Safety
    /// `raw` must come from [`Self::to_raw`] for this launch, and each work-item calls this once.
    unsafe fn from_raw(raw: &Self::Raw) -> Self::Device<'_>;
}

/// What the host passes for the kernel parameter `P`.
pub type Arg<'a, P> = <P as Parameter>::Host<'a>;

/// The shape of a [`Parameter::Raw`]. Those that point at memory carry their element's size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// Plain data.
    Value,
    /// A [`RawSlice`] that is only read.
    Slice(usize),
    /// A [`RawSlice`] that may be written.
    MutableSlice(usize),
    /// An address.
    Pointer(usize),
    /// Anything else that holds an address.
    View(usize),
}

// SAFETY: an element is plain data, and reaches no memory.
#[diagnostic::do_not_recommend]
unsafe impl<T: Element> Parameter for T {
    type Host<'a> = T;
    type Raw = T;
    type Device<'a> = T;
    const KIND: ParameterKind = ParameterKind::Value;

    #[inline]
    fn to_raw<'a>(host: Self::Host<'a>) -> (T, Option<MemoryUse<'a>>) {
        (host, None)
    }

    #[inline]
    unsafe fn from_raw(raw: &T) -> T {
        *raw
    }
}

/// Stands for `&[T]`, which cannot implement [`Parameter`] beside every [`Element`].
pub struct SliceOf<T>(PhantomData<T>);

// SAFETY: the memory is declared as read, and shared slices can be held by everyone.
#[diagnostic::do_not_recommend]
unsafe impl<T: Element> Parameter for SliceOf<T> {
    type Host<'a> = &'a dyn Memory<T>;
    type Raw = RawSlice<T>;
    type Device<'a> = &'a [T];
    const KIND: ParameterKind = ParameterKind::Slice(size_of::<T>());
    const HOLDS: Held = Held::of::<T>();

    #[inline]
    fn to_raw<'a>(host: Self::Host<'a>) -> (RawSlice<T>, Option<MemoryUse<'a>>) {
        host.region().for_reading()
    }

    #[inline]
    unsafe fn from_raw(raw: &RawSlice<T>) -> &[T] {
        // SAFETY: `Memory` promises valid elements that nothing writes during the launch. Those are
        // not at null, and saying so saves a test in every `get`.
        unsafe {
            core::hint::assert_unchecked(!raw.start.is_null());
            core::slice::from_raw_parts(raw.start, raw.len)
        }
    }
}

/// Stands for the raw pointer `P`. The host passes a device address, and the runtime cannot
/// track what it points at.
pub struct Pointer<P>(PhantomData<P>);

macro_rules! pointer_parameter {
    ($pointer:ty) => {
        // SAFETY: only `unsafe` code can follow a raw pointer.
        unsafe impl<T: 'static> Parameter for Pointer<$pointer> {
            type Host<'a> = $pointer;
            type Raw = $pointer;
            type Device<'a> = $pointer;
            const KIND: ParameterKind = ParameterKind::Pointer(size_of::<T>());
            const HOLDS: Held = Held::of::<T>();

            #[inline]
            fn to_raw<'a>(host: Self::Host<'a>) -> ($pointer, Option<MemoryUse<'a>>) {
                (host, None)
            }

            #[inline]
            unsafe fn from_raw(raw: &$pointer) -> $pointer {
                *raw
            }
        }
    };
}
pointer_parameter!(*const T);
pointer_parameter!(*mut T);
