//! Stand-ins for the formatting of numbers, characters and strings. In a message the link stage
//! calls `wavesmith.message.for.PATH` in place of `PATH`, and always with a sink's formatter.

use super::{Sink, text, word};
use crate::abi::value;
use crate::printable::Encode;
use core::fmt::{Formatter, FormattingOptions, Result};

/// Sends the options for the value that follows, with the letter that names its trait in a format.
///
/// # Safety
/// As for [`Sink::of`].
#[inline]
unsafe fn begin<'a>(formatter: &'a mut Formatter<'_>, letter: u8) -> &'a mut Sink {
    let options = formatter.options();
    // SAFETY: the caller's contract.
    let sink = unsafe { Sink::of(formatter) };
    if letter != b' ' || options != FormattingOptions::new() {
        sink.mark(value::OPTIONS, letter.into());
        // SAFETY: the options are three integers with no padding.
        word(sink, unsafe { core::mem::transmute::<FormattingOptions, u64>(options) });
    }
    sink
}

macro_rules! scalars {
    ($($type:ident)*: $traits:tt) => { $(scalars!(@ $type $traits);)* };
    (@ $type:ident [$($trait:ident $letter:literal)*]) => {$(
        const _: () = {
            #[unsafe(export_name = concat!(
                "wavesmith.message.for.<", stringify!($type), " as core::fmt::", stringify!($trait), ">::fmt"
            ))]
            unsafe fn format(value: &$type, formatter: &mut Formatter<'_>) -> Result {
                // SAFETY: it is a stand-in.
                let sink = unsafe { begin(formatter, $letter) };
                value.encode(&mut |it| word(sink, it));
                Ok(())
            }
        };
    )*};
}

// An integer's `Debug` only chooses among these.
scalars!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize:
    [Display b' ' Binary b'b' Octal b'o' LowerHex b'x' UpperHex b'X' LowerExp b'e' UpperExp b'E']);
scalars!(f32 f64: [Display b' ' Debug b'?' LowerExp b'e' UpperExp b'E']);
scalars!(char: [Display b' ' Debug b'?']);
scalars!(bool: [Display b' ']);

#[unsafe(export_name = "wavesmith.message.for.<core::fmt::Formatter>::pad")]
unsafe fn pad(formatter: &mut Formatter<'_>, value: &str) -> Result {
    // SAFETY: it is a stand-in.
    text(unsafe { begin(formatter, b' ') }, value);
    Ok(())
}

#[unsafe(export_name = "wavesmith.message.for.<str as core::fmt::Debug>::fmt")]
unsafe fn quote(value: &str, formatter: &mut Formatter<'_>) -> Result {
    // SAFETY: it is a stand-in.
    text(unsafe { begin(formatter, b'?') }, value);
    Ok(())
}
