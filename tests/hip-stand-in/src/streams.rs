//! Streams and events.

use crate::code::*;
use crate::runtime::{CURRENT_DEVICE, Handle, abort, call, require};
use crate::work::{Point, Stream, Work};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

const NON_BLOCKING: u32 = 1;
const DISABLE_TIMING: u32 = 2;

pub(crate) struct Event {
    device: usize,
    timed: bool,
    point: Option<Point>,
    time: Arc<OnceLock<Instant>>,
    polled: bool,
}

/// Streams that synchronise with the null stream are not modelled.
#[unsafe(no_mangle)]
extern "C" fn hipStreamCreateWithFlags(out: &mut Handle, flags: u32) -> Code {
    call("hipStreamCreateWithFlags", |hip| {
        require(flags == NON_BLOCKING, NOT_SUPPORTED)?;
        *out = hip.new_handle();
        hip.streams.insert(*out, Stream::new(CURRENT_DEVICE.get()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamDestroy(stream: Handle) -> Code {
    call("hipStreamDestroy", |hip| {
        require(stream != 0, INVALID_HANDLE)?;
        let stream = hip.stream(stream).unwrap_or_else(|_| abort("a stream is destroyed twice"));
        (stream.destroyed, stream.capture) = (true, None);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamSynchronize(stream: Handle) -> Code {
    call("hipStreamSynchronize", |hip| hip.end_of(stream).map(|end| hip.run_to(end)))
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Code {
    call("hipStreamWaitEvent", |hip| {
        require(flags == 0, INVALID_VALUE)?;
        let point = hip.events.get(&event).ok_or(INVALID_HANDLE)?.point;
        let Some(point) = point else { return Ok(()) };
        hip.waits += 1;
        hip.share_freed_blocks(point.stream, stream);
        hip.queue(stream, Work::Wait(point))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventCreateWithFlags(out: &mut Handle, flags: u32) -> Code {
    call("hipEventCreateWithFlags", |hip| {
        let (device, timed) = (CURRENT_DEVICE.get(), flags & DISABLE_TIMING == 0);
        *out = hip.new_handle();
        let event = Event { device, timed, point: None, time: Arc::default(), polled: false };
        hip.events.insert(*out, event);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventDestroy(event: Handle) -> Code {
    call("hipEventDestroy", |hip| {
        hip.events.remove(&event).unwrap_or_else(|| abort("an event is destroyed twice"));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventRecord(event: Handle, stream: Handle) -> Code {
    call("hipEventRecord", |hip| {
        let (device, time) = (hip.stream(stream)?.device, Arc::default());
        require(hip.events.get(&event).is_some_and(|it| it.device == device), INVALID_HANDLE)?;
        hip.queue(stream, Work::Stamp(Arc::clone(&time)))?;
        let point = Some(hip.end_of(stream)?);
        hip.events.entry(event).and_modify(|it| *it = Event { point, time, polled: false, ..*it });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventSynchronize(event: Handle) -> Code {
    call("hipEventSynchronize", |hip| {
        hip.events.get(&event).ok_or(INVALID_HANDLE)?.point.inspect(|point| hip.run_to(*point));
        Ok(())
    })
}

/// Pending work is not ready when first asked, and runs when asked again, so that polling ends.
#[unsafe(no_mangle)]
extern "C" fn hipEventQuery(event: Handle) -> Code {
    call("hipEventQuery", |hip| {
        let event = hip.events.get_mut(&event).ok_or(INVALID_HANDLE)?;
        let Some(point) = event.point.filter(|_| event.time.get().is_none()) else { return Ok(()) };
        require(std::mem::replace(&mut event.polled, true), NOT_READY).map(|()| hip.run_to(point))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventElapsedTime(millis: &mut f32, start: Handle, end: Handle) -> Code {
    call("hipEventElapsedTime", |hip| {
        let timed = |event| hip.events.get(&event).filter(|it| it.timed).ok_or(INVALID_HANDLE);
        let (start, end) = (timed(start)?, timed(end)?);
        require(start.device == end.device, INVALID_HANDLE)?;
        let (&start, &end) = start.time.get().zip(end.time.get()).ok_or(NOT_READY)?;
        *millis = 1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32());
        Ok(())
    })
}
