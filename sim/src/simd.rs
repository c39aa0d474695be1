//! Compiles hot loops twice, and picks the wider version where the CPU has it.

/// Whether functions compiled for AVX2 and its companions may be called.
#[inline]
pub(crate) fn is_wide() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        static IS_WIDE: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            has!("avx2") && has!("fma") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
        });
        *IS_WIDE
    }
    #[cfg(not(target_arch = "x86_64"))]
    true
}

/// Runs `work`, which should be marked `#[inline(always)]`, compiled for the wide instructions.
///
/// # Safety
/// [`is_wide`] must be true.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi2,lzcnt,popcnt"))]
#[inline(never)]
pub(crate) unsafe fn wide<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Runs `work`, which should be marked `#[inline(always)]`, with the best instructions there are.
#[inline(always)]
pub(crate) fn best<R>(work: impl FnOnce() -> R) -> R {
    // SAFETY: `is_wide` was just checked.
    if is_wide() { unsafe { wide(work) } } else { narrow(work) }
}

#[cold]
#[inline(never)]
fn narrow<R>(work: impl FnOnce() -> R) -> R {
    work()
}
