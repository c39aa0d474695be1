// The start of each reference library. It is no module of the generator.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use wavesmith_device::prelude::*;

/// Takes the number of a case, the two buffers and a work-item's id.
type Kernel = unsafe fn(usize, *const u8, *mut u8, usize);

/// Whether the work-item has seen something that Rust leaves open.
static OPEN: AtomicBool = AtomicBool::new(false);

/// Runs one work-item of a case, and gives its `Outcome`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evaluate(k: usize, case: usize, x: *const u8, y: *mut u8, id: usize) -> u8 {
    static QUIET: std::sync::Once = std::sync::Once::new();
    QUIET.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    let panicked = std::panic::catch_unwind(|| KERNELS[k](case, x, y, id)).is_err();
    if OPEN.swap(false, Ordering::Relaxed) { 2 } else { panicked as u8 }
}

fn open_if(condition: bool) {
    OPEN.fetch_or(condition, Ordering::Relaxed);
}

/// The only ways in which the cases can tell NaNs apart, or make a zero of either sign.
trait Watched: Sized {
    type Bits;
    fn watched_to_bits(self) -> Self::Bits;
    fn watched_is_sign_negative(self) -> bool;
    fn watched_copysign(self, sign: Self) -> Self;
    fn watched_min(self, other: Self) -> Self;
    fn watched_max(self, other: Self) -> Self;
}

macro_rules! watched {
    ($($type:ty: $bits:ty),*) => {$(
        impl Watched for $type {
            type Bits = $bits;

            fn watched_to_bits(self) -> $bits {
                open_if(self.is_nan());
                self.to_bits()
            }

            fn watched_is_sign_negative(self) -> bool {
                open_if(self.is_nan());
                self.is_sign_negative()
            }

            fn watched_copysign(self, sign: Self) -> Self {
                open_if(sign.is_nan() && !self.is_nan());
                self.copysign(sign)
            }

            fn watched_min(self, other: Self) -> Self {
                open_if(self == other && self.to_bits() != other.to_bits());
                self.min(other)
            }

            fn watched_max(self, other: Self) -> Self {
                open_if(self == other && self.to_bits() != other.to_bits());
                self.max(other)
            }
        }
    )*};
}
watched!(f16: u16, bf16: u16, f32: u32, f64: u64);

mod watched_Float {
    pub(crate) fn min<T: super::Watched>(a: T, b: T) -> T {
        a.watched_min(b)
    }

    pub(crate) fn max<T: super::Watched>(a: T, b: T) -> T {
        a.watched_max(b)
    }
}

/// Work-items run one after another here.
#[repr(transparent)]
struct Atomic<T>(Cell<T>);

macro_rules! updates {
    ($types:tt: $($name:ident |$a:ident, $b:ident| $new:expr;)*) => {$(
        updates!(@each $types $name $a $b $new);
    )*};
    (@each [$($type:ty),*] $name:ident $a:ident $b:ident $new:expr) => {$(
        impl Atomic<$type> {
            fn $name<Order>(&self, $b: $type, _: Order) -> $type {
                let $a = self.0.get();
                self.0.replace($new)
            }
        }
    )*};
}
updates! {
    [u32, i32, u64, i64, f32, f64]:
    fetch_add |a, b| a + b;
    fetch_min |a, b| a.min(b);
    fetch_max |a, b| a.max(b);
}
updates! {
    [u32, i32, u64, i64]:
    fetch_sub |a, b| a - b;
    fetch_and |a, b| a & b;
    fetch_or |a, b| a | b;
    fetch_xor |a, b| a ^ b;
}

impl<T: Copy> Atomic<T> {
    fn fetch_change<Order>(&self, _: Order, change: impl FnOnce(T) -> T) -> T {
        self.0.replace(change(self.0.get()))
    }
}
