//! Declaring filters and searches.

use wavesmith_device::launch::{Grid, Launcher, Memory, MemoryMut};
use wavesmith_device::launch::{Held, MemoryUse, Parameter, ParameterKind};
use wavesmith_device::prelude::*;

/// A kernel parameter: a test's parameters and a byte, as `()` alone would be refused.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Given<P>(pub P, u8);

// SAFETY: it is `repr(C)` plain data, and reaches no memory.
unsafe impl<P: Pod> Parameter for Given<P> {
    type Host<'a> = P;
    type Raw = Self;
    type Device<'a> = Self;
    const KIND: ParameterKind = ParameterKind::Value;
    const HOLDS: Held = Held::of::<P>();

    fn to_raw<'a>(parameters: Self::Host<'a>) -> (Self, Option<MemoryUse<'a>>) {
        (Self(parameters, 0), None)
    }

    #[inline]
    unsafe fn from_raw(raw: &Self) -> Self {
        *raw
    }
}

/// A test of one element, declared with [`filter!`](crate::filter!) or [`search!`](crate::search!).
pub trait Predicate {
    /// What it tests.
    type Element: Element;
    /// What is the same for every element.
    type Parameters: Pod;

    /// Whether the element passes.
    fn test(element: Self::Element, parameters: Self::Parameters) -> bool;
}

/// A [`Predicate`] that has been compiled into a filter.
#[diagnostic::on_unimplemented(note = "declare it with `wavesmith_algorithms::filter!`")]
pub trait FilterKernel: Predicate {
    /// Queues the kernel, which calls [`filter`](super::filter).
    fn launch<L: Launcher>(
        launcher: &L,
        grid: Grid,
        x: &dyn Memory<Self::Element>,
        parameters: Self::Parameters,
        out: &mut dyn MemoryMut<Self::Element>,
        count: &mut dyn MemoryMut<u64>,
        state: &mut dyn MemoryMut<u64>,
    ) -> Result<(), L::Error>;
}

/// A [`Predicate`] that has been compiled into a search.
#[diagnostic::on_unimplemented(note = "declare it with `wavesmith_algorithms::search!`")]
pub trait SearchKernel: Predicate {
    /// Queues the kernel, which calls [`search_coarse_grained`](super::search_coarse_grained).
    fn launch<L: Launcher>(
        launcher: &L,
        grid: Grid,
        x: &dyn Memory<Self::Element>,
        parameters: Self::Parameters,
        first: &mut dyn MemoryMut<u64>,
    ) -> Result<(), L::Error>;
}

/// Compiles a test of a number into a kernel that keeps the elements which pass it.
///
/// It declares a unit struct, which the host hands to `wavesmith_array::Array::filter`. A `;` in
/// the signature introduces an argument that is the same for every element, of any `Pod` type.
///
/// ```
/// # use wavesmith_algorithms::filter;
/// filter!(pub Odd: fn(u32) -> bool = |n| n % 2 == 1);
/// filter!(pub Between: fn(f32; [f32; 2]) -> bool = |x, [low, high]| low <= x && x < high);
/// ```
#[macro_export]
macro_rules! filter {
    ($(#[$attribute:meta])* $visibility:vis $name:ident: $($definition:tt)*) => {
        $crate::predicate! {
            { $(#[$attribute])* $visibility $name: $($definition)* }

            #[kernel(
                crate = $crate::__device,
                workgroup = $crate::select::WORKGROUP,
                waves_per_eu = $crate::select::WAVES_PER_EU
            )]
            #[allow(non_snake_case)]
            fn $name(
                x: &[__Element],
                parameters: Given<__Parameters>,
                out: &[Slot<__Element>],
                count: &[Slot<u64>],
                state: &[Atomic<u64>],
            ) {
                let test = |x| __Predicate::test(x, parameters.0);
                $crate::select::filter(x, out, &count[0], state, test);
            }

            impl $crate::select::FilterKernel for __Predicate {
                fn launch<L: Launcher>(
                    launcher: &L,
                    grid: Grid,
                    x: &dyn Memory<__Element>,
                    parameters: __Parameters,
                    out: &mut dyn MemoryMut<__Element>,
                    count: &mut dyn MemoryMut<u64>,
                    state: &mut dyn MemoryMut<u64>,
                ) -> ::core::result::Result<(), L::Error> {
                    $name(launcher, grid, x, parameters, out, count, state)
                }
            }
        }
    };
}

/// Compiles a test of an element into a kernel that finds the first which passes it.
///
/// It is written like [`filter!`](crate::filter!), and the host hands it to
/// `wavesmith_array::Array::search`.
///
/// ```
/// # use wavesmith_algorithms::search;
/// search!(pub FirstTrue: fn(bool) -> bool = |flag| flag);
/// search!(pub FirstEqual: fn(i64; i64) -> bool = |x, wanted| x == wanted);
/// ```
#[macro_export]
macro_rules! search {
    ($(#[$attribute:meta])* $visibility:vis $name:ident: $($definition:tt)*) => {
        $crate::predicate! {
            { $(#[$attribute])* $visibility $name: $($definition)* }

            #[kernel(crate = $crate::__device, workgroup = $crate::select::WORKGROUP)]
            #[allow(non_snake_case)]
            fn $name(x: &[__Element], parameters: Given<__Parameters>, first: &[Atomic<u64>]) {
                let test = |x| __Predicate::test(x, parameters.0);
                $crate::select::search_coarse_grained(x, &first[0], test);
            }

            impl $crate::select::SearchKernel for __Predicate {
                fn launch<L: Launcher>(
                    launcher: &L,
                    grid: Grid,
                    x: &dyn Memory<__Element>,
                    parameters: __Parameters,
                    first: &mut dyn MemoryMut<u64>,
                ) -> ::core::result::Result<(), L::Error> {
                    $name(launcher, grid, x, parameters, first)
                }
            }
        }
    };
}

/// Declares a [`Predicate`], and items that know it as `__Predicate`.
#[doc(hidden)]
#[macro_export]
macro_rules! predicate {
    (
        {
            $(#[$attribute:meta])*
            $visibility:vis $name:ident: fn($element:ty $(; $parameters:ty)?) -> bool
                = $function:expr $(;)?
        }
        $($items:tt)*
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy)]
        $visibility struct $name;

        impl $crate::select::Predicate for $name {
            type Element = $element;
            #[allow(unused_parens)]
            type Parameters = ($($parameters)?);

            #[inline]
            fn test(element: $element, _parameters: Self::Parameters) -> bool {
                let inputs = (element,);
                $crate::call!($function, inputs: ($element) $(, _parameters: $parameters)?)
            }
        }

        const _: () = {
            // The kernel has the name of the type, and hides it in the inner block.
            type __Predicate = $name;
            type __Element = $element;
            type __Parameters = <$name as $crate::select::Predicate>::Parameters;
            #[allow(unused_imports)]
            const _: () = {
                use $crate::__device::kernel;
                use $crate::__device::launch::{Grid, Launcher, Memory, MemoryMut};
                use $crate::__device::memory::{Atomic, Slot};
                use $crate::select::{Given, Predicate as _};
                $($items)*
            };
        };
    };
}
