//! Idiomatic loops and accesses, each beside the plain indexed code that gives the same result.
#![no_std]
#![allow(missing_docs, clippy::needless_range_loop, clippy::manual_memcpy)]

use wavesmith_device::prelude::*;

/// Where a kernel has barriers: nowhere, before the code, or at each value that the code gives.
pub const BARRIERS: [&str; 3] = ["no barrier", "a barrier before", "barriers inside"];

/// Code that reads `x` around `at`, `n` times if it likes, and hands each value to a digest.
pub type Code = fn(x: &[u32], at: usize, n: usize) -> u32;

/// Its kernels are called `NAME_FORM_BARRIERS`, where form 0 is the plain one.
pub struct Pair {
    pub name: &'static str,
    pub plain: Code,
    pub idiom: Code,
}

/// A hash of some values and their order.
struct Digest<const BARRIERS: usize>(u32);

impl<const BARRIERS: usize> Digest<BARRIERS> {
    fn new() -> Self {
        if BARRIERS == 1 {
            workgroup::barrier();
        }
        Self(1)
    }

    fn add(&mut self, value: u32) {
        if BARRIERS == 2 {
            workgroup::barrier();
        }
        self.0 = self.0.rotate_left(5) ^ value;
    }
}

/// Makes the kernels of each `name: { idiom } { plain }`, and lists them as `PAIRS`.
macro_rules! pairs {
    (|$x:ident, $at:ident, $n:ident, $out:ident| $($name:ident: $idiom:block $plain:block)*) => {
        pub const PAIRS: &[crate::Pair] =
            &[$(crate::Pair { name: stringify!($name), plain: $name::<0, 0>, idiom: $name::<1, 0> }),*];

        $(
            #[allow(unused_variables)]
            fn $name<const FORM: usize, const BARRIERS: usize>(
                $x: &[u32],
                $at: usize,
                $n: usize,
            ) -> u32 {
                let mut $out = crate::Digest::<BARRIERS>::new();
                if FORM == 0 $plain else $idiom
                $out.0
            }
        )*

        pub mod kernels {
            use wavesmith_device::prelude::*;
            $(
                #[kernel(workgroup = 64, FORM = [0, 1], BARRIERS = [0, 1, 2])]
                pub fn $name<const FORM: usize, const BARRIERS: usize>(
                    x: &[u32],
                    places: &[Slot<u32>],
                    n: u32,
                ) {
                    let place = &places[work_item::rank()];
                    place.set(super::$name::<FORM, BARRIERS>(x, place.get() as usize, n as usize));
                }
            )*
        }
    };
}

pub mod accesses;
pub mod adapters;
pub mod ranges;
