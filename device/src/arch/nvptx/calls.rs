//! [`crate::raw`] is AMD's alone.

macro_rules! call_raw {
    ($present:expr, $message:expr, $name:ident $(::<$($constant:ident),*>)? ($($argument:ident),*)) => {{
        $(let _ = $argument;)*
        $crate::arch::gpu::link::unsupported($message.as_ptr(), $message.len())
    }};
}
pub(crate) use call_raw;
