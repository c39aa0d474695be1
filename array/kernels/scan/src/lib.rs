//! Running sums and products. Signed integers use the unsigned kernels.

#![no_std]
#![doc(hidden)]

use wavesmith_algorithms::{kernel_id, scan, scan_along, strided_kernel};
use wavesmith_device::launch::KernelId;
use wavesmith_device::op::Operator;
use wavesmith_device::prelude::*;

/// See [`scan::scan`].
#[kernel(
    workgroup = scan::WORKGROUP,
    waves_per_eu = scan::WAVES_PER_EU,
    T = [u8, u16, u32, u64, f16, bf16, f32, f64]
)]
pub fn running_sum<T: Number>(x: &[T], out: &[Slot<T>], state: &[Atomic<u64>], is_exclusive: bool) {
    scan::scan(x, out, state, is_exclusive, T::Wide::ZERO.wrapping_neg(), Sum);
}

/// Unlike `op::Sum`, it keeps a sum of negative zeros negative.
#[derive(Clone, Copy)]
struct Sum;

impl<T: Number> Operator<T> for Sum {
    #[inline]
    fn combine(self, left: T, right: T) -> T {
        left.wrapping_add(right)
    }

    #[inline]
    fn identity(self) -> Option<T> {
        Some(T::ZERO.wrapping_neg())
    }
}

/// A number that is scanned along an axis.
pub trait Scanned {
    /// See [`scan_along::run`].
    const KERNEL: KernelId;
}

macro_rules! scanned {
    ($($name:ident: $type:ty),*) => {$(
        strided_kernel!($name(scan_along::Plan, ()) = scan_along::run::<$type>);

        impl Scanned for $type {
            const KERNEL: KernelId = kernel_id!($name);
        }
    )*};
}
scanned! {
    along_u8: u8, along_u16: u16, along_u32: u32, along_u64: u64,
    along_f16: f16, along_bf16: bf16, along_f32: f32, along_f64: f64
}
