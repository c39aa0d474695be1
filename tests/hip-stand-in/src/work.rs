//! Queued work, which runs as late as it may.

use crate::code::*;
use crate::modules::Launch;
use crate::runtime::{CURRENT_DEVICE, Handle, Release, Runtime, abort, require};
use std::sync::{Arc, OnceLock};
use std::{collections::VecDeque, time::Instant};
use wavesmith_sim::Error;

#[derive(Clone)]
pub(crate) enum Work {
    Copy { to: u64, from: u64, bytes: u64 },
    Fill { to: u64, pattern: Vec<u8>, count: u64 },
    Launch(Launch),
    Stamp(Arc<OnceLock<Instant>>),
    Wait(Point),
    Graph(Arc<[Work]>),
}

impl Work {
    pub(crate) fn launches_from(&self, module: Handle) -> bool {
        match self {
            Self::Launch(launch) => launch.module == module,
            Self::Graph(graph) => graph.iter().any(|work| work.launches_from(module)),
            _ => false,
        }
    }
}

/// The moment when a stream has run that much work.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(crate) stream: Handle,
    count: usize,
}

pub(crate) struct Stream {
    pub(crate) device: usize,
    pub(crate) pending: VecDeque<Work>,
    pub(crate) capture: Option<Vec<Work>>,
    pub(crate) destroyed: bool,
    /// What a fault of the runtime does behind the next work that is queued.
    pub(crate) after_next: Option<Work>,
    done: usize,
}

impl Stream {
    pub(crate) fn new(device: usize) -> Self {
        Self {
            device,
            pending: VecDeque::new(),
            capture: None,
            destroyed: false,
            after_next: None,
            done: 0,
        }
    }
}

impl Runtime {
    fn key(handle: Handle) -> Handle {
        if handle == 0 { CURRENT_DEVICE.get() } else { handle }
    }

    pub(crate) fn stream(&mut self, handle: Handle) -> Result<&mut Stream, Code> {
        let code = if self.release < Release::Seven { INVALID_VALUE } else { CONTEXT_IS_DESTROYED };
        self.streams.get_mut(&Self::key(handle)).filter(|stream| !stream.destroyed).ok_or(code)
    }

    pub(crate) fn queue(&mut self, stream: Handle, work: Work) -> Result<(), Code> {
        let stream = self.stream(stream)?;
        match &mut stream.capture {
            Some(captured) => captured.push(work),
            None => stream.pending.extend([work].into_iter().chain(stream.after_next.take())),
        }
        Ok(())
    }

    /// The end of what is queued on a stream that is not being captured.
    pub(crate) fn end_of(&mut self, handle: Handle) -> Result<Point, Code> {
        let stream = self.stream(handle)?;
        require(stream.capture.is_none(), CAPTURE_UNSUPPORTED)?;
        Ok(Point { stream: Self::key(handle), count: stream.done + stream.pending.len() })
    }

    /// Runs the work before `point`, and of other streams only what that waits for.
    pub(crate) fn run_to(&mut self, point: Point) {
        // A chain of waits can be as long as there are streams.
        let mut goals = vec![point];
        while let Some(&goal) = goals.last() {
            let Some(stream) = self.streams.get_mut(&goal.stream).filter(|it| it.done < goal.count)
            else {
                goals.pop();
                continue;
            };
            let (device, work) = (stream.device, stream.pending.pop_front());
            stream.done += 1;
            match work {
                Some(Work::Wait(earlier)) => goals.push(earlier),
                work => work.iter().for_each(|work| self.run(device, work)),
            }
        }
    }

    /// Runs all of a device's work, the newest stream first.
    pub(crate) fn finish_device(&mut self, device: usize) {
        let streams = self.streams.iter().rev().filter(|(_, stream)| stream.device == device);
        let end =
            |(&stream, it): (&Handle, &Stream)| Point { stream, count: it.done + it.pending.len() };
        streams.map(end).collect::<Vec<_>>().into_iter().for_each(|point| self.run_to(point));
        self.streams.retain(|_, stream| !stream.destroyed || !stream.pending.is_empty());
    }

    fn run(&mut self, device: usize, work: &Work) {
        let gpu = &self.devices[device].gpu;
        let result = match work {
            _ if self.sticky.is_some() => return,
            Work::Copy { to, from, bytes } => gpu.copy(*to, *from, *bytes),
            Work::Fill { to, pattern, count } => gpu.fill(*to, pattern, *count),
            Work::Launch(launch) => launch.run(self),
            Work::Stamp(time) => time.set(Instant::now()).or(Ok(())),
            Work::Wait(point) => return self.run_to(*point),
            Work::Graph(graph) => return graph.iter().for_each(|work| self.run(device, work)),
        };
        match result {
            Ok(()) => {}
            Err(Error::Fault(finding)) if self.release == Release::Seven => {
                eprintln!("HIP stand-in: {finding}");
                self.sticky = Some(finding.address.map_or(LAUNCH_FAILURE, |_| ILLEGAL_ADDRESS));
            }
            Err(error) => abort(error),
        }
    }
}
