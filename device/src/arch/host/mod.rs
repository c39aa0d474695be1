//! The host has no work-items. These let kernel crates type-check there.

/// Declares primitives that panic when host code calls them.
macro_rules! gpu_only {
    ($(fn $name:ident $(<$generic:ident>)? ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        $(pub(crate) fn $name $(<$generic>)? ($(_: $argument),*) $(-> $result)? {
            not_on_a_gpu()
        })*
    };
}

mod collective;

pub use collective::lds_bytes;
pub(crate) use collective::*;

pub(crate) fn not_on_a_gpu() -> ! {
    panic!("this function of `wavesmith-device` runs only in a kernel; launch one that calls it")
}

gpu_only! {
    fn work_item_id(usize) -> u32;
    fn workgroup_id(usize) -> u32;
    fn workgroup_size(usize) -> u32;
    fn workgroup_count(usize) -> u32;
    fn grid_dimensions() -> u32;
    fn barrier();
    fn allocate_lds<T>() -> *mut T;
    fn stop_if_panicked();
}

mod calls;
mod float;
pub(crate) mod half;
pub(crate) mod matrix;
#[path = "../plain.rs"]
mod plain;
mod print;
mod record;
pub(crate) mod staging;
mod statics;

pub(crate) use super::plain_integer_dot as integer_dot;
pub(crate) use calls::call_raw;
pub(crate) use float::{add_2, approximate, greater_bits};
pub(crate) use plain::*;
pub(crate) use print::*;
pub(crate) use record::TypeName;
pub(crate) use statics::*;

#[inline(always)]
pub(crate) fn unroll(_: u32) {}

#[inline(always)]
pub(crate) fn literal() {}

pub(crate) fn opaque(word: i32) -> i32 {
    word
}

pub(crate) fn stack(_: usize) {}

pub(crate) fn allow(_: u32) {}
