//! Statics in GPU memory that the host reads and writes; see [`statics!`](crate::statics!).

use crate::arch::{self, SymbolName};
use crate::memory::Slot;
use bytemuck::Pod;
use core::cell::UnsafeCell;
use core::ops::Deref;

/// Declares [`Constant`]s and [`Global`]s. Each loaded module has its own copy, which the host
/// reaches by `module.read(&NAME)` and `module.write(&NAME, &value)`. Their names must
/// differ throughout a kernel crate and its dependencies: the symbol is `static_NAME`.
///
/// ```
/// use wavesmith_device::prelude::*;
///
/// wavesmith_device::statics! {
///     /// The host sets it before a launch.
///     pub static LIMITS: Constant<[f32; 2]> = [0.0, 1.0];
///     /// The host reads it afterwards.
///     pub static OUTLIERS: Global<u32> = 0;
/// }
///
/// #[kernel(workgroup = 256)]
/// pub fn count_outliers(x: &[f32]) {
///     for _ in grid::stride(x.len()).filter(|&i| x[i] < LIMITS[0] || x[i] > LIMITS[1]) {
///         OUTLIERS.atomic().fetch_add(1, Relaxed);
///     }
/// }
/// ```
#[macro_export]
macro_rules! statics {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: $kind:ident<$type:ty> = $value:expr;)*) => {$(
        $crate::__export!(
            ::core::concat!("static_", ::core::stringify!($name)),
            $(#[$attribute])*
            $visibility static $name: $crate::statics::$kind<$type> = {
                let value = $value;
                let symbol = ::core::concat!("static_", ::core::stringify!($name));
                // SAFETY: this is that static.
                unsafe { $crate::statics::$kind::__new(symbol, value) }
            };
        );
    )*};
}

/// A static that kernels read and only the host writes. It dereferences to `T`, and a read at the
/// same address in every lane goes through the scalar cache.
///
/// Host code that dereferences it sees the initial value, never a GPU's.
#[doc(alias = "__constant__")]
#[repr(C)]
pub struct Constant<T>(UnsafeCell<T>, SymbolName);

/// A static that kernels read and write. It dereferences to a [`Slot`], in kernels only.
#[doc(alias = "__device__")]
#[repr(C)]
pub struct Global<T>(UnsafeCell<T>, SymbolName);

/// A [`Constant`] or a [`Global`], as a runtime sees it.
pub trait Static: Sealed {
    /// What it holds.
    type Value: Pod;

    /// Its name in the code object. Only the host knows it.
    fn symbol(&self) -> &'static str;
}

use sealed::Sealed;
mod sealed {
    pub trait Sealed {}
}

macro_rules! kinds {
    ($($kind:ident),*) => {$(
        impl<T: Pod> $kind<T> {
            /// # Safety
            /// The result must be a `static` that is exported as `symbol`.
            #[doc(hidden)]
            pub const unsafe fn __new(symbol: &'static str, value: T) -> Self {
                assert!(size_of::<T>() > 0, "a static in GPU memory cannot be zero-sized");
                Self(UnsafeCell::new(value), SymbolName::new(symbol))
            }
        }

        impl<T> Sealed for $kind<T> {}

        impl<T: Pod> Static for $kind<T> {
            type Value = T;

            #[inline]
            fn symbol(&self) -> &'static str {
                self.1.get()
            }
        }

        // SAFETY: the host's own copy is never written. On a GPU only slots are, which may race.
        unsafe impl<T: Pod + Sync> Sync for $kind<T> {}
    )*};
}
kinds!(Constant, Global);

impl<T: Pod> Deref for Constant<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the runtime writes it only between the module's launches.
        unsafe { &*arch::constant(self.0.get().cast()).cast() }
    }
}

impl<T: Pod> Deref for Global<T> {
    type Target = Slot<T>;

    #[inline]
    fn deref(&self) -> &Slot<T> {
        // SAFETY: a slot has the layout of a cell, and only a kernel gets this far.
        unsafe { &*arch::global(self.0.get().cast()).cast() }
    }
}
