//! Printing and panicking in a function that host code shares with kernels.

use core::ffi::{c_int, c_void};
use core::fmt::{self, Write};

// Linking `std` would give kernel crates its float methods on the host, and not on the GPU.
unsafe extern "C" {
    safe fn putchar(byte: c_int) -> c_int;
    fn fflush(stream: *mut c_void) -> c_int;
}

struct Stdout;

impl Write for Stdout {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().all(|byte| putchar(byte.into()) >= 0).then_some(()).ok_or(fmt::Error)
    }
}

pub(crate) fn print<Values>(text: fmt::Arguments<'_>, _: &Values) {
    print_text(text);
}

pub(crate) fn print_text(text: fmt::Arguments<'_>) {
    if Stdout.write_fmt(text).is_ok() {
        // SAFETY: null stands for every stream.
        unsafe { fflush(core::ptr::null_mut()) };
    }
}

#[track_caller]
pub(crate) fn panic<Values>(
    text: fmt::Arguments<'_>,
    _: &Values,
    _: &core::panic::Location<'_>,
) -> ! {
    core::panic!("{text}")
}
