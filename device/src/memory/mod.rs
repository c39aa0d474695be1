//! Memory that work-items share, and ways to move data quickly.
//!
//! A [`Slot`] is for values that one work-item writes and others read after a barrier; an
//! [`Atomic`] is for values that many update at once. Both work in global memory and in LDS.

mod access;
mod atomic;
mod clipped;
mod fence;
mod realigned;
mod slot;
mod wide;

pub(crate) use crate::arch::Access;
pub use crate::arch::{Order, Scope};
pub(crate) use access::{gather, largest_piece, read, write};
pub use access::{load_array, load_nontemporal, store_array, store_nontemporal};
pub use atomic::{Atomic, AtomicFloat, AtomicInteger, AtomicValue};
pub use clipped::Clipped;
pub use core::sync::atomic::Ordering;
pub use fence::fence;
pub use slot::{InGlobal, InLds, Slot};
pub use wide::{Wide, split_wide, split_wide_mut};
