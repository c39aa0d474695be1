//! From a panic to the stream's record. Nothing here traps: a trap kills the host process.

use super::link::{self, link_ir, operation};
use super::{work_item_id, workgroup_id};
use crate::abi::{Context, Fault, StreamRecord};

pub(super) const RELAXED: u32 = 0;
pub(super) const DEVICE: u32 = 2;
/// In place of a fault's kind: there is nothing left to record.
const RECORDED: u32 = u32::MAX;

#[unsafe(export_name = "__wavesmith_anchor")]
static ANCHOR: u32 = 0;

// A pointer loaded from the arguments is known to be global memory; one made from an integer is not.
link_ir!(
    "fault",
    r#"
define ptr @wavesmith.stream_record(ptr %context) {
  %record = load ptr addrspace(1), ptr %context
  %flat = addrspacecast ptr addrspace(1) %record to ptr
  ret ptr %flat
}
"#
);

unsafe extern "C" {
    #[link_name = "wavesmith.stream_record"]
    fn stream_record_of(context: *const Context) -> *mut StreamRecord;
    #[link_name = "wavesmith.pin"]
    safe fn pin(context: *const Context) -> *const Context;
}

#[inline]
pub(crate) fn stream_record() -> *mut StreamRecord {
    // SAFETY: the context is the kernel's first argument, and starts with the record's address.
    unsafe { stream_record_of(link::context()) }
}

#[inline]
pub(crate) fn stop_if_panicked() {
    // SAFETY: the host keeps the record alive, and `faulted` is only ever accessed atomically.
    let faulted = unsafe {
        link::atomic_32(operation::LOAD, &raw mut (*stream_record()).faulted, 0, 0, RELAXED, DEVICE)
    };
    if faulted != 0 {
        link::fault(Fault::ABORT, 0, 0, 0);
    }
}

#[unsafe(export_name = "wavesmith.record_fault")]
extern "C" fn record_fault(kind: u32, location: u64, first: u64, second: u64) {
    if kind != RECORDED {
        claim_fault(kind, location, first, second);
    }
}

/// Ends a panic once the stream has a fault.
#[inline]
pub(super) fn end_wave() -> ! {
    link::fault(RECORDED, 0, 0, 0)
}

/// Records a fault unless the stream has one, and then gives the record.
#[inline]
pub(super) fn claim_fault(
    kind: u32,
    location: u64,
    first: u64,
    second: u64,
) -> Option<*mut StreamRecord> {
    // Code that does not panic should not pay for these loads.
    let context = pin(link::context());
    // SAFETY: the host keeps the record alive, and only the winner of the exchange writes it.
    unsafe {
        let record = stream_record_of(context);
        let faulted =
            link::atomic_32(operation::EXCHANGE, &raw mut (*record).faulted, 1, 0, RELAXED, DEVICE);
        (faulted == 0).then(|| {
            (*record).fault = Fault {
                kind,
                tag: (*context).tag,
                workgroup: [workgroup_id(0), workgroup_id(1), workgroup_id(2)],
                work_item: 0,
                location,
                details: [first, second],
            };
            // Were it part of a wide store, every kernel would start by moving the id into place.
            let id = work_item_id(0) | work_item_id(1) << 10 | work_item_id(2) << 20;
            let field = &raw mut (*record).fault.work_item;
            link::atomic_32(operation::STORE, field, id, 0, RELAXED, DEVICE);
            record
        })
    }
}

/// The handler, and stand-ins for the functions of `core` that every index and slice can reach: the
/// link stage uses `wavesmith.replace.PATH` in place of `PATH`. A `#[track_caller]` function takes
/// the location last.
#[cfg(feature = "panic-handler")]
mod handler {
    use super::super::message;
    use super::{Fault, link};
    use core::fmt::Arguments;
    use core::panic::{Location, PanicInfo};

    fn fail(kind: u32, location: &Location<'_>, first: usize, second: usize) -> ! {
        link::fault(kind, core::ptr::from_ref(location) as u64, first as u64, second as u64)
    }

    #[panic_handler]
    fn panic(info: &PanicInfo<'_>) -> ! {
        match (info.location(), info.message().as_str()) {
            (Some(location), Some(message)) => {
                fail(Fault::PANIC, location, message.as_ptr() as usize, message.len())
            }
            (Some(location), None) => {
                // SAFETY: a `PanicMessage` is a reference to the arguments, which it gives no one.
                let message: &Arguments<'_> = unsafe { core::mem::transmute(info.message()) };
                message::site(*message, location)
            }
            (None, _) => link::fault(Fault::ABORT, 0, 0, 0),
        }
    }

    #[unsafe(export_name = "wavesmith.replace.core::panicking::panic_bounds_check")]
    fn bad_index(index: usize, len: usize, location: &Location<'_>) -> ! {
        fail(Fault::INDEX, location, index, len)
    }

    #[unsafe(export_name = "wavesmith.replace.core::slice::index::slice_index_fail")]
    fn bad_range(start: usize, end: usize, len: usize, location: &Location<'_>) -> ! {
        let (kind, first, second) = match start.max(end) {
            _ if end < start && start <= len => (Fault::RANGE_ORDER, start, end),
            bound => (Fault::RANGE, bound, len),
        };
        fail(kind, location, first, second)
    }

    /// `core` slices the text again to word this, and so would make each slicing recursive.
    #[unsafe(export_name = "wavesmith.replace.core::str::slice_error_fail")]
    fn bad_text_range(text: &str, start: usize, end: usize, location: &Location<'_>) -> ! {
        let shown = text.get(..text.floor_char_boundary(256)).unwrap_or_default();
        let rest = if shown.len() < text.len() { "[...]" } else { "" };
        let is_inside = start.max(end) <= text.len();
        let blames_start = start > text.len() || is_inside && !text.is_char_boundary(start);
        let (which, at) = if blames_start { ("start", start) } else { ("end", end) };
        let bytes = text.floor_char_boundary(at)..text.ceil_char_boundary(at);
        let character = text.get(bytes.clone()).and_then(|it| it.chars().next());
        let fail =
            |what: Arguments<'_>| message::site(format_args!("{what} `{shown}`{rest}"), location);
        match character {
            _ if is_inside && start > end => {
                fail(format_args!("begin > end ({start} > {end}) when slicing"))
            }
            Some(character) => fail(format_args!(
                "{which} byte index {at} is not a char boundary; it is inside {character:?} \
                 (bytes {bytes:?}) of"
            )),
            None => fail(format_args!("{which} byte index {at} is out of bounds of")),
        }
    }
}
