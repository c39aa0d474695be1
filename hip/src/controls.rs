//! What tests can ask of the stand-in beyond HIP. None of these counts as a call.

use crate::code::Code;
use crate::runtime::runtime;

/// Makes the `nth` call from now, counted from 1, fail with `code` and do nothing.
#[unsafe(no_mangle)]
extern "C" fn stand_in_fail(nth: u64, code: Code) {
    let mut hip = runtime();
    (hip.injection, hip.injected) = (Some((hip.calls + nth, code)), "");
}

/// Calls off a failure that is still to come, and gives the name of the call that did fail.
#[unsafe(no_mangle)]
extern "C" fn stand_in_failed_call(len: &mut usize) -> *const u8 {
    let mut hip = runtime();
    (hip.injection, *len) = (None, hip.injected.len());
    hip.injected.as_ptr()
}

/// How many allocations, streams, events, modules and graphs have not been released.
#[unsafe(no_mangle)]
extern "C" fn stand_in_live_objects() -> usize {
    let hip = runtime();
    let streams = hip.streams.values().filter(|stream| !stream.destroyed).count();
    let others = hip.allocations.len() + hip.events.len() + hip.modules.len() + hip.graphs.len();
    streams - hip.devices.len() + others
}

/// How much queued work has not run.
#[unsafe(no_mangle)]
extern "C" fn stand_in_pending_work() -> usize {
    runtime().streams.values().map(|stream| stream.pending.len()).sum()
}

/// Makes launches return after their checks, so that a benchmark sees only the caller's cost.
#[unsafe(no_mangle)]
extern "C" fn stand_in_discard_launches() {
    runtime().discard_launches = true;
}

/// How many times a stream has been made to wait for an event.
#[unsafe(no_mangle)]
extern "C" fn stand_in_waits() -> u64 {
    runtime().waits
}
