//! How [`crate::raw`] reaches the GPU.

/// Calls a function of `core::arch::amdgpu` if the GPU has it, and else fails the build. LLVM
/// would accept some that it lacks, and give an arbitrary value.
macro_rules! call_raw {
    ($present:expr, $message:expr, $($call:tt)*) => {{
        if !$present {
            $crate::arch::gpu::link::unsupported($message.as_ptr(), $message.len());
        }
        #[allow(unused_unsafe)]
        // SAFETY: the wrapper is unsafe where this is, and has its contract.
        unsafe { core::arch::amdgpu::$($call)* }
    }};
}
pub(crate) use call_raw;
