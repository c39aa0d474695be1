//! Sending messages through the stream's record.

use super::fault::{DEVICE, RELAXED, claim_fault, end_wave, stream_record};
use super::link::{self, operation};
use crate::abi::value::{self, header};
use crate::abi::{Fault, PANIC_WORDS, StreamRecord};
use crate::printable::List;
use core::{fmt, panic::Location};

/// The words that follow the record.
#[inline]
pub(super) fn words(record: *mut StreamRecord) -> *mut u64 {
    record.wrapping_add(1).cast()
}

/// Writes as many of the values' words as there is room for.
///
/// # Safety
/// `room` words from `start` on must be the caller's to write.
#[inline]
unsafe fn write(values: &impl List, start: *mut u64, room: u64) {
    let mut len = 0;
    values.encode_all(&mut |word| {
        if len < room {
            // SAFETY: the caller's contract.
            unsafe { start.add(len as usize).write(word) };
        }
        len += 1;
    });
}

#[inline]
fn count_words(values: &impl List) -> u64 {
    let mut len = 0;
    values.encode_all(&mut |_| len += 1);
    len
}

// Any use of the `fmt::Arguments` would keep the values that it points at in scratch.
#[inline]
pub(crate) fn print(_: fmt::Arguments<'_>, values: &impl List) {
    // SAFETY: `log` gives the words to write.
    log(count_words(values), |start, room| unsafe { write(values, start, room) });
}

/// Runs `core::fmt` twice: to measure the text, and to write it into the log.
#[inline]
pub(crate) fn print_text(text: fmt::Arguments<'_>) {
    let len = Bytes { start: core::ptr::null_mut(), room: 0, len: 0 }.fill(text);
    log(1 + len.div_ceil(8) as u64, |start, room| {
        // SAFETY: `log` gives the words to write, which have room for a header and `len` bytes.
        unsafe {
            // If the text is shorter this time, the words after it say nothing.
            (1..room).for_each(|at| start.add(at as usize).write(header(value::TEXT, 0)));
            let written = Bytes { start: start.add(1).cast(), room: len, len: 0 }.fill(text);
            start.write(header(value::TEXT, written.min(len) as u32));
        }
    });
}

/// Counts bytes, and stores the first `room` of them at `start`.
struct Bytes {
    start: *mut u8,
    room: usize,
    len: usize,
}

impl Bytes {
    fn fill(mut self, text: fmt::Arguments<'_>) -> usize {
        // An `impl` that fails has still written its part.
        _ = fmt::write(&mut self, text);
        self.len
    }
}

impl fmt::Write for Bytes {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for (at, byte) in (self.len..self.room).zip(text.bytes()) {
            // SAFETY: `print_text` has `room` bytes from `start` on.
            unsafe { self.start.add(at).write(byte) };
        }
        self.len += text.len();
        Ok(())
    }
}

/// Takes an entry of the log for so many words, and lets `fill` write them if they fit.
#[inline]
fn log(count: u64, fill: impl FnOnce(*mut u64, u64)) {
    let record = stream_record();
    // SAFETY: the host keeps the record and its log alive, kernels access the counters only
    // atomically, and the addition gives this work-item its words for itself.
    unsafe {
        let add =
            |counter, count| link::atomic_64(operation::ADD, counter, count, 0, RELAXED, DEVICE);
        let len = 1 + count;
        let start = add(&raw mut (*record).log_len, len);
        let room = u64::from((*record).log_capacity).saturating_sub(start);
        let entry = words(record).wrapping_add(PANIC_WORDS + start as usize);
        if len <= room {
            entry.write(len | u64::from((*link::context()).tag) << 32);
            fill(entry.add(1), count);
        } else {
            add(&raw mut (*record).dropped, 1);
            if room > 0 {
                entry.write(0);
            }
        }
    }
}

#[inline]
pub(crate) fn panic(_: fmt::Arguments<'_>, values: &impl List, location: &Location<'_>) -> ! {
    let location = core::ptr::from_ref(location) as u64;
    if let Some(record) = claim_fault(Fault::FORMATTED, location, count_words(values), 0) {
        // SAFETY: the words belong to whoever claims the fault.
        unsafe { write(values, words(record), PANIC_WORDS as u64) };
    }
    end_wave()
}
