//! The primitives that are alike on every GPU. The rest come from the vendor's module.

mod fault;
pub(super) mod float;
pub(crate) mod half;
mod half_types;
mod ids;
pub(super) mod link;
mod llvm;
mod memory;
#[cfg(feature = "panic-handler")]
mod message;
mod print;
mod record;
mod statics;

pub(crate) use super::vendor::*;
pub(crate) use fault::stop_if_panicked;
pub(crate) use float::{add_2, greater_bits};
pub(crate) use ids::*;
pub use link::lds as lds_bytes;
pub(crate) use link::{allow, literal, stack, unroll};
pub(crate) use memory::*;
pub(crate) use print::*;
pub use record::Record;
pub(crate) use record::TypeName;
pub(crate) use statics::*;

#[inline(always)]
pub(crate) fn allocate_lds<T>() -> *mut T {
    link::lds(const { size_of::<T>() }, const { align_of::<T>() }).cast()
}
