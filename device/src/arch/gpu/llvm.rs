//! How [`crate::llvm!`] calls a function that the link stage or LLVM supplies.

#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(abi_unadjusted, link_llvm_intrinsics)]
macro_rules! __call_llvm {
    ($symbol:literal, ($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {{
        #[allow(improper_ctypes)]
        unsafe extern "unadjusted" {
            #[link_name = $symbol]
            fn function($($argument: $type),*) $(-> $result)?;
        }
        // SAFETY: the wrapper is unsafe.
        unsafe { function($($argument),*) }
    }};
}
