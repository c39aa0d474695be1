//! Stream capture and graphs.

use crate::code::*;
use crate::runtime::{Handle, Runtime, abort, call, require};
use crate::work::Work;
use std::sync::Arc;

const RELAXED: i32 = 2;

/// The stricter modes, which forbid calls on other threads, are not modelled.
#[unsafe(no_mangle)]
extern "C" fn hipStreamBeginCapture(stream: Handle, mode: i32) -> Code {
    call("hipStreamBeginCapture", |hip| {
        require(mode == RELAXED, NOT_SUPPORTED)?;
        require(stream != 0, CAPTURE_UNSUPPORTED)?;
        require(hip.stream(stream)?.capture.replace(Vec::new()).is_none(), ILLEGAL_STATE)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamEndCapture(stream: Handle, graph: &mut Handle) -> Code {
    call("hipStreamEndCapture", |hip| {
        let captured = hip.stream(stream)?.capture.take().ok_or(ILLEGAL_STATE)?;
        *graph = hip.new_handle();
        hip.graphs.insert(*graph, captured.into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphInstantiate(
    executable: &mut Handle,
    graph: Handle,
    _failed_node: *mut Handle,
    _log: *mut u8,
    _log_bytes: usize,
) -> Code {
    call("hipGraphInstantiate", |hip| {
        let steps = hip.graphs.get(&graph).ok_or(INVALID_VALUE)?;
        let lost = usize::from(std::env::var_os("HIP_STAND_IN_BROKEN_GRAPHS").is_some());
        let copy = steps[..steps.len().saturating_sub(lost)].into();
        *executable = hip.new_handle();
        hip.graphs.insert(*executable, copy);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphLaunch(executable: Handle, stream: Handle) -> Code {
    call("hipGraphLaunch", |hip| {
        let graph = hip.graphs.get(&executable).ok_or(INVALID_VALUE)?.clone();
        hip.queue(stream, Work::Graph(graph))
    })
}

fn destroy(hip: &mut Runtime, graph: Handle) -> Result<(), Code> {
    let graph = hip.graphs.remove(&graph).unwrap_or_else(|| abort("a graph is destroyed twice"));
    if Arc::strong_count(&graph) > 1 {
        abort("a graph is destroyed while it is queued");
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphDestroy(graph: Handle) -> Code {
    call("hipGraphDestroy", |hip| destroy(hip, graph))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecDestroy(executable: Handle) -> Code {
    call("hipGraphExecDestroy", |hip| destroy(hip, executable))
}
