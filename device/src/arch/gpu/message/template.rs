//! The steps of `fmt::write`. The link stage reads each format, and calls these in its place.

use super::Sink;
use core::fmt::{self, Formatter, FormattingOptions};
use core::mem::transmute;
use core::ptr::NonNull;

/// Declared as `core::fmt::rt::Argument` is.
#[allow(dead_code)]
enum Argument {
    Value { value: NonNull<()>, format: unsafe fn(NonNull<()>, &mut Formatter<'_>) -> fmt::Result },
    Count(u16),
}

/// # Safety
/// The bytes must be a piece of a format.
#[unsafe(export_name = "wavesmith.message.piece")]
unsafe fn piece(sink: &mut Sink, template: *const u8, start: usize, len: usize) {
    // SAFETY: the caller's contract.
    sink.constant_text(unsafe {
        str::from_utf8_unchecked(core::slice::from_raw_parts(template.add(start), len))
    });
}

/// # Safety
/// There must be an argument of that number, as the format says.
#[unsafe(export_name = "wavesmith.message.count")]
unsafe fn count(arguments: *const Argument, index: usize) -> u16 {
    // SAFETY: the caller's contract.
    match unsafe { &*arguments.add(index) } {
        Argument::Count(count) => *count,
        Argument::Value { .. } => 0,
    }
}

/// # Safety
/// As for [`count`], and the options must be those in the format.
#[unsafe(export_name = "wavesmith.message.argument")]
unsafe fn argument(
    sink: &mut Sink,
    arguments: *const Argument,
    index: usize,
    flags: u32,
    width: u16,
    precision: u16,
) {
    let options = u64::from(flags) | u64::from(width) << 32 | u64::from(precision) << 48;
    // SAFETY: the caller's contract, and `format_args!` pairs each value with its function.
    unsafe {
        let options = transmute::<u64, FormattingOptions>(options);
        if let Argument::Value { value, format } = *arguments.add(index)
            && format(value, &mut Formatter::new(sink, options)).is_err()
        {
            super::cut();
        }
    }
}
