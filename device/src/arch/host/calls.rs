//! On the host, [`crate::raw`] and [`crate::llvm!`] only type-check.

macro_rules! call_raw {
    ($present:expr, $message:expr, $name:ident $(::<$($constant:ident),*>)? ($($argument:ident),*)) => {{
        $(let _ = $argument;)*
        $crate::arch::not_on_a_gpu()
    }};
}
pub(crate) use call_raw;

#[doc(hidden)]
#[macro_export]
macro_rules! __call_llvm {
    ($symbol:literal, ($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {{
        $(let _ = $argument;)*
        ::core::panic!("`{}` runs only in a kernel; launch one that calls it", $symbol)
    }};
}
