//! The kernels of `wavesmith-array` that only move data, and the check of a gather's indices. Types of one size share them.

#![no_std]
#![doc(hidden)]

use core::marker::PhantomData;
use wavesmith_algorithms::map::{Batch, Map};
use wavesmith_algorithms::view::ArrayView;
use wavesmith_algorithms::{indexed, kernel_id, map_kernels, strided_kernel, transpose};
use wavesmith_device::launch::KernelId;
use wavesmith_device::prelude::*;

/// Any element of 16 bytes.
pub type Sixteen = Wide<u32>;

/// Gives each element as it is.
pub struct Identity<T>(PhantomData<T>);

impl<T: Element> Map for Identity<T> {
    type Inputs = (T,);
    type Output = T;
    type Parameters = ();

    #[inline]
    fn apply(batch: Batch<(T,)>, (): ()) -> Wide<T> {
        batch.map(|(element,)| element)
    }
}

map_kernels! {
    copy_1 = Identity<u8>,
    copy_2 = Identity<u16>,
    copy_4 = Identity<u32>,
    copy_8 = Identity<u64>,
    copy_16 = Identity<Sixteen>,
}

macro_rules! transposes {
    ($($name:ident: $type:ty),*) => {
        $(strided_kernel!($name(transpose::Plan, ()) = transpose::run::<$type>);)*

        /// The transposes of elements of 1, 2, 4, 8 and 16 bytes.
        pub const TRANSPOSES: [KernelId; 5] = [$(kernel_id!($name)),*];
    };
}
transposes! {
    transpose_1: u8, transpose_2: u16, transpose_4: u32, transpose_8: u64, transpose_16: Sixteen
}

macro_rules! transfers {
    ($($name:ident: $type:ty),*) => {
        $(strided_kernel!($name(indexed::Plan, ()) = indexed::copy::<$type>);)*

        /// The gathers and scatters of words of 1, 2, 4, 8 and 16 bytes.
        pub const TRANSFERS: [KernelId; 5] = [$(kernel_id!($name)),*];
    };
}
transfers! {
    transfer_1: u8, transfer_2: u16, transfer_4: u32, transfer_8: u64, transfer_16: u128
}

/// The indices that repay a workgroup of `find_outside`.
pub const INDICES_EACH: usize = 512;

/// Sets `found` to 1 if any index is `limit` or more.
#[kernel(workgroup = 256, U = [u8, u16, u32, u64])]
pub fn find_outside<U: Real>(indices: ArrayView<U>, limit: u64, found: &[Atomic<u32>]) {
    let index = |position| indices.get_flat(position).map_or(0, |index| index.cast::<u64>());
    let is_outside = |found: bool, position| found | (index(position) >= limit);
    if grid::stride(indices.len()).fold(false, is_outside) {
        found[0].store(1, Relaxed);
    }
}
