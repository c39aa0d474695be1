//! Radix sort, for keys of each size, alone or with values of each size; short rows; top-k; searches.

#![no_std]
#![doc(hidden)]

use wavesmith_algorithms::sort::{self, Bits, KeyOrder, Pass, first, rows};
use wavesmith_algorithms::{kernel_id, strided_kernel};
use wavesmith_device::launch::KernelId;
use wavesmith_device::prelude::*;

/// See [`sort::count_digits`].
#[kernel(workgroup = sort::WORKGROUP, K = [u8, u16, u32, u64])]
pub fn count_digits<K: Bits>(order: KeyOrder, keys: &[K], state: &[Atomic<u64>]) {
    sort::count_digits(order, keys, state);
}

/// See [`sort::find_starts`].
#[kernel(workgroup = sort::WORKGROUP)]
pub fn find_starts(state: &[Atomic<u64>]) {
    sort::find_starts(state);
}

/// [`sort::scatter`] without values.
#[kernel(workgroup = sort::WORKGROUP, K = [u8, u16, u32, u64])]
pub fn scatter_keys<K: Bits>(pass: Pass, keys: &[K], new_keys: &[Slot<K>], state: &[Atomic<u64>]) {
    sort::scatter::<K, ()>(pass, (keys, new_keys), (&[], &[]), state);
}

/// See [`sort::scatter`].
#[kernel(workgroup = sort::WORKGROUP, K = [u8, u16, u32, u64], V = [u8, u16, u32, u64, Wide<u32>])]
pub fn scatter_pairs<K: Bits, V: Element + Pod>(
    pass: Pass,
    keys: &[K],
    new_keys: &[Slot<K>],
    values: &[V],
    new_values: &[Slot<V>],
    state: &[Atomic<u64>],
) {
    sort::scatter(pass, (keys, new_keys), (values, new_values), state);
}

macro_rules! row_sorts {
    ($($name:ident: $workgroup:expr),*) => {$(
        /// See [`rows::sort`].
        #[kernel(workgroup = $workgroup, K = [u8, u16, u32, u64])]
        pub fn $name<K: Bits>(
            order: KeyOrder,
            plan: rows::Rows,
            keys: &[K],
            sorted: &[Slot<K>],
            places: &[Slot<u64>],
        ) {
            rows::sort::<K, { $workgroup }>(order, plan, keys, (sorted, places));
        }
    )*};
}
row_sorts!(sort_short_rows: rows::SMALL, sort_rows: rows::LARGE);

strided_kernel!(first_1(first::Plan, ()) = first::run::<u8, u32>);
strided_kernel!(first_2(first::Plan, ()) = first::run::<u16, u32>);
strided_kernel!(first_4(first::Plan, ()) = first::run::<u32, u32>);
strided_kernel!(first_8(first::Plan, ()) = first::run::<u64, u64>);

/// [`first::run`] for keys of 1, 2, 4 and 8 bytes.
pub const FIRSTS: [KernelId; 4] =
    [kernel_id!(first_1), kernel_id!(first_2), kernel_id!(first_4), kernel_id!(first_8)];

/// See [`KeyOrder::place_among`].
#[kernel(workgroup = 256, K = [u8, u16, u32, u64])]
pub fn find_places<K: Bits>(
    order: KeyOrder,
    counts_equals: bool,
    sorted: &[K],
    keys: &[K],
    places: Disjoint<u64>,
) {
    for (index, place) in places {
        *place = order.place_among(sorted, keys[index], counts_equals) as u64;
    }
}
