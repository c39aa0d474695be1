//! The message of one of `core`'s own panics, sent as values for the host to format.
//!
//! The link stage inlines the `Debug` and `Display` code of each such message into the panic, with
//! our stand-ins for the parts of `core::fmt` that make text. Only the stream's first panic runs it.

mod builders;
mod leaves;
mod template;

use super::fault::{claim_fault, end_wave};
use super::print::words;
use crate::abi::value::{self, header};
use crate::abi::{Fault, PANIC_WORDS, StreamRecord};
use crate::printable::Encode;
use core::fmt::{self, Formatter, FormattingOptions, Write};
use core::panic::Location;

/// The words of a message. The rest of the panic's words hold copies of the arrays that it shows.
const MESSAGE_WORDS: usize = PANIC_WORDS - 256;

unsafe extern "C" {
    /// From here on only one work-item runs, and it may use the bytes at `spare`.
    #[link_name = "wavesmith.message.begins"]
    safe fn begins(spare: *mut u64);
}

unsafe extern "Rust" {
    /// Becomes [`send`] if it survives inlining.
    #[link_name = "wavesmith.message.site"]
    pub(super) safe fn site(message: fmt::Arguments<'_>, location: &Location<'_>) -> !;
    /// Becomes [`Sink::push`] last of all, which keeps the code small until then.
    #[link_name = "wavesmith.message.word"]
    safe fn word(sink: &mut Sink, word: u64);
    /// Becomes [`Sink::constant_text`] or [`Sink::copied_text`].
    #[link_name = "wavesmith.message.text"]
    safe fn text(sink: &mut Sink, text: &str);
}

#[unsafe(export_name = "wavesmith.message.send")]
fn send(message: fmt::Arguments<'_>, location: &Location<'_>) -> ! {
    let location = core::ptr::from_ref(location) as u64;
    if let Some(record) = claim_fault(Fault::FORMATTED, location, 0, 1) {
        begins(words(record).wrapping_add(MESSAGE_WORDS));
        let is_cut = fmt::write(&mut Sink { record, len: 0 }, message).is_err();
        // SAFETY: the fault belongs to whoever claims it.
        unsafe { (*record).fault.details[1] = is_cut.into() };
    }
    end_wave()
}

/// Ends a message where the link stage could not follow it.
#[unsafe(export_name = "wavesmith.message.cut")]
fn cut() -> ! {
    end_wave()
}

/// For the panics within `core::fmt` itself.
#[unsafe(export_name = "wavesmith.message.omit")]
fn omit(_: fmt::Arguments<'_>, location: &Location<'_>) -> ! {
    super::link::fault(Fault::PANIC, core::ptr::from_ref(location) as u64, 0, 0)
}

/// The record of a fault that this work-item has claimed.
struct Sink {
    record: *mut StreamRecord,
    len: usize,
}

impl Sink {
    /// # Safety
    /// The formatter must write to a sink, as all do that the link stage hands to a stand-in.
    #[inline]
    unsafe fn of<'a>(formatter: &'a mut Formatter<'_>) -> &'a mut Self {
        // One compiler lays the same fields out in the same way.
        struct Fields<'a> {
            _options: FormattingOptions,
            output: &'a mut (dyn Write + 'a),
        }
        // SAFETY: `Fields` is declared as `Formatter` is, and the rest is the caller's contract.
        unsafe { &mut *(&raw mut *(*(&raw mut *formatter).cast::<Fields<'a>>()).output).cast() }
    }

    #[unsafe(export_name = "wavesmith.message.push")]
    fn push(&mut self, word: u64) {
        if self.len == MESSAGE_WORDS {
            end_wave();
        }
        // SAFETY: the fault and its words belong to whoever claims it.
        unsafe {
            words(self.record).add(self.len).write(word);
            self.len += 1;
            (*self.record).fault.details[0] = self.len as u64;
        }
    }

    #[inline]
    fn mark(&mut self, kind: u16, count: u32) {
        word(self, header(kind, count));
    }

    #[unsafe(export_name = "wavesmith.message.constant_text")]
    fn constant_text(&mut self, text: &str) {
        self.mark(value::CONSTANT_TEXT, text.len() as u32);
        word(self, text.as_ptr() as u64);
    }

    #[unsafe(export_name = "wavesmith.message.copied_text")]
    fn copied_text(&mut self, text: &str) {
        text.encode(&mut |it| word(self, it));
    }
}

impl Write for Sink {
    // The link stage knows a sink's vtable by this name.
    #[unsafe(export_name = "wavesmith.message.write_str")]
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        text(self, piece);
        Ok(())
    }

    fn write_char(&mut self, character: char) -> fmt::Result {
        character.encode(&mut |it| word(self, it));
        Ok(())
    }
}
