//! LDS, the fast memory that a workgroup shares (shared memory, in HIP).

/// Declares LDS for one value of a type, and gives a `*mut` to it. It starts uninitialised.
///
/// Each declaration, in each instantiation of a generic function, has LDS of its own. Running one
/// declaration twice gives the same address.
///
/// ```
/// fn tile<T, const N: usize>() -> *mut [T; N] {
///     wavesmith_device::raw_lds!([T; N])
/// }
/// ```
#[macro_export]
macro_rules! raw_lds {
    ($type:ty) => {
        $crate::__expansion::declare_lds::<$type, _>(|| {})
    };
}
