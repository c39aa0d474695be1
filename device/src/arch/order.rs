//! Whom an atomic or a fence synchronises with, and how.

use core::sync::atomic::Ordering;

/// The work-items that an atomic or a fence synchronises with. A wider scope costs more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Scope {
    /// The calling wave.
    Wave,
    /// The calling workgroup.
    Workgroup,
    /// Everything that runs on this GPU.
    Device,
    /// The host and other GPUs too.
    System,
}

/// An [`Ordering`] and a [`Scope`]. Write `(Acquire, Scope::System)`, or just `Acquire` for
/// [`Scope::Device`]. One that is not a constant costs as much as the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Order {
    pub(crate) ordering: Ordering,
    pub(crate) scope: Scope,
}

impl From<Ordering> for Order {
    #[inline]
    fn from(ordering: Ordering) -> Self {
        Self { ordering, scope: Scope::Device }
    }
}

impl From<(Ordering, Scope)> for Order {
    #[inline]
    fn from((ordering, scope): (Ordering, Scope)) -> Self {
        Self { ordering, scope }
    }
}
