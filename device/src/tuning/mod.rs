//! Control over the generated code. None of it changes what a kernel computes.

pub(crate) mod buffer;
mod schedule;

pub use buffer::ZeroPadded;
pub use schedule::{Work, priority, schedule, schedule_barrier};

use crate::arch;

/// Unrolls the loop that it is called in, wholly. The trip count must be a constant.
///
/// An array stays in registers only if every index into it is a constant, so a loop over one has
/// to be unrolled. The compiler does that by itself only for short loops. The builder warns if the
/// loop stays.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// fn sum(values: [f32; 64]) -> f32 {
///     let mut sum = 0.0;
///     for i in 0..64 {
///         tuning::unroll();
///         sum += values[i];
///     }
///     sum
/// }
/// ```
#[inline(always)]
#[doc(alias = "pragma unroll")]
pub fn unroll() {
    arch::unroll(0);
}

/// Unrolls the loop that it is called in `COUNT` times. A `COUNT` of 1 keeps it rolled.
#[inline(always)]
pub fn unroll_by<const COUNT: u32>() {
    const { assert!(COUNT > 0, "unroll at least once, or call `unroll()` to unroll wholly") };
    arch::unroll(COUNT);
}

/// Gives each kernel that calls it a literal build, as `#[kernel(literal)]` does.
///
/// Every operation of that kernel is then compiled on its own, which keeps LLVM's back end from
/// folding several into one instruction. The kernel is slower. NVIDIA builds are not affected.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// fn blend(from: u8, to: u8, share: u8) -> u32 {
///     tuning::literal();
///     u32::from(from) * u32::from(255 - share) + u32::from(to) * u32::from(share)
/// }
/// assert_eq!(blend(1, 2, 255), 510);
/// ```
#[inline(always)]
pub fn literal() {
    arch::literal();
}

/// Silences the warning of scratch in a loop for each kernel that calls it, as
/// `#[kernel(allow(scratch_in_loop))]` does. It is for kernels that a macro such as `map!` declares,
/// and for functions that need scratch by design.
#[inline(always)]
pub fn allow_scratch_in_loop() {
    arch::allow(0);
}

/// The same offset, of which the compiler knows nothing. In a loop, that keeps it from giving each
/// offset that is derived from this one registers of its own.
#[doc(hidden)]
#[inline]
pub fn opaque(offset: isize) -> isize {
    let [low, high] = [offset as i32, (offset as i64 >> 32) as i32];
    (i64::from(arch::opaque(high)) << 32 | i64::from(arch::opaque(low) as u32)) as isize
}

/// Calls `body` with each of `0..N`, unrolled.
#[inline]
pub fn repeat<const N: usize>(mut body: impl FnMut(usize)) {
    let mut index = 0;
    while index < N {
        unroll();
        body(index);
        index += 1;
    }
}

/// [`repeat`] for a count that is computed from generic parameters.
#[inline]
pub(crate) fn repeat_for(count: usize, mut body: impl FnMut(usize)) {
    let mut index = 0;
    while index < count {
        unroll();
        body(index);
        index += 1;
    }
}

/// `core::array::from_fn`, unrolled so that the array can live in registers.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// let squares: [usize; 4] = tuning::array(|i| i * i);
/// assert_eq!(squares, [0, 1, 4, 9]);
/// ```
#[inline]
pub fn array<T: Copy, const N: usize>(mut element: impl FnMut(usize) -> T) -> [T; N] {
    let mut array = [core::mem::MaybeUninit::uninit(); N];
    repeat::<N>(|index| array[index] = core::mem::MaybeUninit::new(element(index)));
    // SAFETY: every element was just written.
    unsafe { array.as_ptr().cast::<[T; N]>().read() }
}
