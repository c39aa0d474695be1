//! Sending messages through the stream's record.

use super::fault::{DEVICE, RELAXED, claim_fault, stream_record};
use super::link::{self, operation};
use crate::abi::{Fault, PANIC_WORDS, StreamRecord};
use crate::print::List;
use core::{fmt, panic::Location};

/// The words that follow the record.
#[inline]
fn words(record: *mut StreamRecord) -> *mut u64 {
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
    let record = stream_record();
    // SAFETY: the host keeps the record and its log alive, kernels access the counters only
    // atomically, and the addition gives this work-item its words for itself.
    unsafe {
        let add =
            |counter, count| link::atomic_64(operation::ADD, counter, count, 0, RELAXED, DEVICE);
        let len = 1 + count_words(values);
        let start = add(&raw mut (*record).log_len, len);
        let room = u64::from((*record).log_capacity).saturating_sub(start);
        let entry = words(record).wrapping_add(PANIC_WORDS + start as usize);
        if len <= room {
            entry.write(len | u64::from((*link::context()).tag) << 32);
            write(values, entry.add(1), len - 1);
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
    // The fault is claimed, so this only ends the wave.
    link::fault(Fault::ABORT, 0, 0, 0)
}
