use super::{Order, Ordering};
use crate::arch;

/// Orders this work-item's memory accesses, as `core::sync::atomic::fence` does, within a scope.
///
/// ```
/// # use wavesmith_device::{memory, prelude::*};
/// fn publish(data: &Slot<f32>, ready: &Atomic<u32>) {
///     data.set(1.5);
///     memory::fence((Release, Scope::Device));
///     ready.store(1, Relaxed);
/// }
/// ```
///
/// # Panics
/// If the ordering is `Relaxed`.
#[inline]
#[track_caller]
#[doc(alias("__threadfence", "__threadfence_block", "__threadfence_system"))]
pub fn fence(order: impl Into<Order>) {
    let order = order.into();
    assert!(order.ordering != Ordering::Relaxed, "a fence cannot be `Relaxed`");
    arch::fence(order);
}
