use super::{InGlobal, Order, Ordering, Slot};
use crate::arch::{self, Grain, Operation};
use bytemuck::Pod;
use private::Sealed;

mod private {
    use crate::arch::Operation;

    pub trait Sealed {
        const ATOMIC_ADD: Operation;
        const ATOMIC_MIN: Operation;
        const ATOMIC_MAX: Operation;

        fn into_atomic_bits(self) -> u64;
        fn from_atomic_bits(bits: u64) -> Self;
    }
}

/// A type that an [`Atomic`] can hold: an integer or a float of 32 or 64 bits.
#[diagnostic::on_unimplemented(
    message = "GPUs have no atomics for `{Self}`",
    note = "use an integer or a float of 32 or 64 bits, or `Slot<{Self}>` for plain stores"
)]
pub trait AtomicValue: Pod + Send + Sync + Sealed {}

/// An integer that an [`Atomic`] can hold.
pub trait AtomicInteger: AtomicValue {}

/// A float that an [`Atomic`] can hold.
pub trait AtomicFloat: AtomicValue {}

macro_rules! values {
    ($kind:ident, $add:ident, $min:ident, $max:ident: $($type:ty as $bits:ty),*) => {$(
        impl AtomicValue for $type {}
        impl $kind for $type {}

        impl Sealed for $type {
            const ATOMIC_ADD: Operation = Operation::$add;
            const ATOMIC_MIN: Operation = Operation::$min;
            const ATOMIC_MAX: Operation = Operation::$max;

            #[inline]
            fn into_atomic_bits(self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }

            #[inline]
            fn from_atomic_bits(bits: u64) -> Self {
                Self::from_ne_bytes((bits as $bits).to_ne_bytes())
            }
        }
    )*};
}
values!(AtomicInteger, Add, UnsignedMin, UnsignedMax: u32 as u32, u64 as u64);
values!(AtomicInteger, Add, SignedMin, SignedMax: i32 as u32, i64 as u64);
#[cfg(target_pointer_width = "64")]
values!(AtomicInteger, Add, UnsignedMin, UnsignedMax: usize as u64);
values!(AtomicFloat, FloatAdd, FloatMin, FloatMax: f32 as u32, f64 as u64);

/// A number that many work-items update at once. It works like the atomics of `core`, but each
/// [`Order`] has a scope, which is the device unless you name another.
///
/// For a kernel parameter `&[Atomic<T>]`, the host passes `&mut buffer`. In LDS, call
/// [`Slot::atomic`]. Every `fetch_` method gives the old value, and is faster if that goes unused.
///
/// # Coarse-grained memory
/// The plain methods are right on every kind of memory. Before gfx942 and gfx12 that makes a
/// compare-exchange loop of all but loads, stores, exchanges and integer additions, because the
/// instructions can be lost on their way to the host's memory. The `_coarse_grained` methods use the
/// instruction wherever there is one, as HIP C++ does. They are for device buffers and statics: on
/// managed or pinned memory an update may be lost, which the simulator reports.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// #[kernel(workgroup = 256)]
/// pub fn histogram(bytes: &[u8], counts: &[Atomic<u32>]) {
///     for i in grid::stride(bytes.len()) {
///         counts[usize::from(bytes[i])].fetch_add(1, Relaxed);
///     }
/// }
/// ```
#[repr(transparent)]
pub struct Atomic<T, Space = InGlobal>(Slot<T, Space>);

// SAFETY: every access is atomic.
unsafe impl<T: AtomicValue> Sync for Atomic<T> {}

impl<T: AtomicValue> Atomic<T> {
    /// An atomic for a `static`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self(Slot::new(value))
    }
}

impl<T: AtomicValue, Space> Atomic<T, Space> {
    #[inline]
    fn apply(&self, operation: Operation, grain: Grain, value: T, expected: T, order: Order) -> T {
        let (value, expected) = (value.into_atomic_bits(), expected.into_atomic_bits());
        // SAFETY: a reference is valid and aligned.
        let old = unsafe { arch::atomic(operation, grain, self.as_ptr(), value, expected, order) };
        T::from_atomic_bits(old)
    }

    #[inline]
    fn update(&self, operation: Operation, value: T, order: impl Into<Order>) -> T {
        self.apply(operation, Grain::Any, value, T::zeroed(), order.into())
    }

    /// The address of the value.
    #[inline]
    pub fn as_ptr(&self) -> *mut T {
        self.0.as_ptr()
    }

    /// Reads the value.
    ///
    /// # Panics
    /// If the ordering is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn load(&self, order: impl Into<Order>) -> T {
        let order = order.into();
        let releases = matches!(order.ordering, Ordering::Release | Ordering::AcqRel);
        assert!(!releases, "a load cannot release; use `Acquire`");
        self.update(Operation::Load, T::zeroed(), order)
    }

    /// Writes the value.
    ///
    /// # Panics
    /// If the ordering is `Acquire` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn store(&self, value: T, order: impl Into<Order>) {
        let order = order.into();
        let acquires = matches!(order.ordering, Ordering::Acquire | Ordering::AcqRel);
        assert!(!acquires, "a store cannot acquire; use `Release`");
        self.update(Operation::Store, value, order);
    }

    /// Writes the value, and gives the old one.
    #[inline]
    #[doc(alias = "atomicExch")]
    pub fn swap(&self, value: T, order: impl Into<Order>) -> T {
        self.update(Operation::Swap, value, order)
    }

    /// Writes `new` if the value has the bits of `current`. Gives the old value, as `Ok` if so.
    #[inline]
    #[doc(alias = "atomicCAS")]
    pub fn compare_exchange(&self, current: T, new: T, order: impl Into<Order>) -> Result<T, T> {
        let old = self.apply(Operation::CompareExchange, Grain::Any, new, current, order.into());
        if old.into_atomic_bits() == current.into_atomic_bits() { Ok(old) } else { Err(old) }
    }

    /// Replaces the value by `change` of it, trying again if another work-item got in between.
    #[inline]
    pub fn fetch_change(&self, order: impl Into<Order>, mut change: impl FnMut(T) -> T) -> T {
        let order = order.into();
        let mut seen = self.load((Ordering::Relaxed, order.scope));
        loop {
            match self.compare_exchange(seen, change(seen), order) {
                Ok(old) => return old,
                Err(now) => seen = now,
            }
        }
    }

    /// Adds. Integers wrap. For floats, [`Self::fetch_add_coarse_grained`] can be faster.
    #[inline]
    #[doc(alias = "atomicAdd")]
    pub fn fetch_add(&self, value: T, order: impl Into<Order>) -> T {
        self.update(T::ATOMIC_ADD, value, order)
    }

    /// Keeps the lesser value. Like `f32::min`, it ignores NaN.
    #[inline]
    #[doc(alias = "atomicMin")]
    pub fn fetch_min(&self, value: T, order: impl Into<Order>) -> T {
        self.update(T::ATOMIC_MIN, value, order)
    }

    /// Keeps the greater value. Like `f32::max`, it ignores NaN.
    #[inline]
    #[doc(alias = "atomicMax")]
    pub fn fetch_max(&self, value: T, order: impl Into<Order>) -> T {
        self.update(T::ATOMIC_MAX, value, order)
    }
}

impl<T: AtomicInteger, Space> Atomic<T, Space> {
    /// Subtracts, wrapping.
    #[inline]
    #[doc(alias = "atomicSub")]
    pub fn fetch_sub(&self, value: T, order: impl Into<Order>) -> T {
        self.update(Operation::Sub, value, order)
    }

    /// Bitwise and.
    #[inline]
    #[doc(alias = "atomicAnd")]
    pub fn fetch_and(&self, value: T, order: impl Into<Order>) -> T {
        self.update(Operation::And, value, order)
    }

    /// Bitwise or.
    #[inline]
    #[doc(alias = "atomicOr")]
    pub fn fetch_or(&self, value: T, order: impl Into<Order>) -> T {
        self.update(Operation::Or, value, order)
    }

    /// Bitwise exclusive or.
    #[inline]
    #[doc(alias = "atomicXor")]
    pub fn fetch_xor(&self, value: T, order: impl Into<Order>) -> T {
        self.update(Operation::Xor, value, order)
    }
}

impl<T: AtomicValue> Atomic<T> {
    #[inline]
    fn update_coarse_grained(&self, operation: Operation, value: T, order: impl Into<Order>) -> T {
        self.apply(operation, Grain::Coarse, value, T::zeroed(), order.into())
    }

    /// [`Self::fetch_add`] for [coarse-grained memory](Self#coarse-grained-memory). Some GPUs
    /// flush denormals in it.
    #[inline]
    #[doc(alias = "unsafeAtomicAdd")]
    pub fn fetch_add_coarse_grained(&self, value: T, order: impl Into<Order>) -> T {
        self.update_coarse_grained(T::ATOMIC_ADD, value, order)
    }

    /// [`Self::fetch_min`] for [coarse-grained memory](Self#coarse-grained-memory).
    #[inline]
    pub fn fetch_min_coarse_grained(&self, value: T, order: impl Into<Order>) -> T {
        self.update_coarse_grained(T::ATOMIC_MIN, value, order)
    }

    /// [`Self::fetch_max`] for [coarse-grained memory](Self#coarse-grained-memory).
    #[inline]
    pub fn fetch_max_coarse_grained(&self, value: T, order: impl Into<Order>) -> T {
        self.update_coarse_grained(T::ATOMIC_MAX, value, order)
    }
}

impl<T: AtomicInteger> Atomic<T> {
    /// [`Self::fetch_sub`] for [coarse-grained memory](Self#coarse-grained-memory).
    #[inline]
    pub fn fetch_sub_coarse_grained(&self, value: T, order: impl Into<Order>) -> T {
        self.update_coarse_grained(Operation::Sub, value, order)
    }

    /// [`Self::fetch_and`] for [coarse-grained memory](Self#coarse-grained-memory).
    #[inline]
    pub fn fetch_and_coarse_grained(&self, value: T, order: impl Into<Order>) -> T {
        self.update_coarse_grained(Operation::And, value, order)
    }

    /// [`Self::fetch_or`] for [coarse-grained memory](Self#coarse-grained-memory).
    #[inline]
    pub fn fetch_or_coarse_grained(&self, value: T, order: impl Into<Order>) -> T {
        self.update_coarse_grained(Operation::Or, value, order)
    }

    /// [`Self::fetch_xor`] for [coarse-grained memory](Self#coarse-grained-memory).
    #[inline]
    pub fn fetch_xor_coarse_grained(&self, value: T, order: impl Into<Order>) -> T {
        self.update_coarse_grained(Operation::Xor, value, order)
    }
}
