//! Work that is captured once and replayed many times.

use crate::capture::{self, Capture, Held};
use crate::capturing::refuse_capture;
use crate::driver::{Command, Handle, Object, Owned};
use crate::variables::switch;
use crate::{Error, Result, Stream};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::{fmt, mem};

/// Launches, copies and fills that are queued again with one call. [`Stream::capture`] makes one.
///
/// It keeps its buffers and modules alive without borrowing them, so they can be read and written
/// between replays, and each replay is ordered against that work like any other. Dropping it waits
/// for its last replay.
///
/// ```
/// let gpu = wavesmith::Device::open()?;
/// let (mut input, mut output) = (gpu.zeros::<u32>(2)?, gpu.zeros(2)?);
/// let stream = gpu.create_stream()?;
/// let (graph, ()) = stream.capture(|| stream.copy(&input, &mut output))?;
/// for round in 0..3 {
///     input.fill(round)?;
///     graph.replay()?;
///     assert_eq!(output.download()?, [round; 2]);
/// }
/// # Ok::<(), wavesmith::Error>(())
/// ```
#[doc(alias("hipGraph_t", "hipGraphExec_t"))]
pub struct Graph {
    native: Option<(Handle, Owned)>,
    commands: Vec<Command<'static>>,
    held: Vec<Held>,
    stream: Stream,
    /// A tick that follows the latest replay.
    replayed: AtomicU64,
}

impl Stream {
    /// Collects, without running them, the launches, copies and fills that `work` queues on this
    /// stream from this thread. Returns them as a graph, with what `work` returned.
    ///
    /// Memory is allocated at once, and zeroed memory is zeroed again by each replay. Uploads,
    /// waits, events and work on other streams are errors.
    ///
    /// With `WAVESMITH_SOFTWARE_GRAPHS=1`, each replay queues the commands one by one, and HIP's
    /// graphs are not used.
    #[doc(alias("hipStreamBeginCapture", "hipStreamEndCapture", "hipGraphInstantiate"))]
    pub fn capture<R, E: From<Error>>(
        &self,
        work: impl FnOnce() -> Result<R, E>,
    ) -> Result<(Graph, R), E> {
        refuse_capture("capture another")?;
        let is_in_software = switch("WAVESMITH_SOFTWARE_GRAPHS")?.unwrap_or(false);
        let (Capture { commands, held, .. }, result) = capture::collect(self, work);
        let (result, stream) = (result?, self.clone());
        let driver = self.queue().driver();
        // SAFETY: the graph holds all that the commands use, and waits before it is destroyed.
        let native = unsafe {
            let handle = if commands.is_empty() || is_in_software {
                None
            } else {
                driver.create_graph(&commands)?
            };
            handle.map(|handle| (handle, Owned::new(driver, Object::Graph(handle))))
        };
        Ok((Graph { native, commands, held, stream, replayed: AtomicU64::new(0) }, result))
    }
}

impl Graph {
    /// Queues the work on the stream that captured it, which is also where a panic is reported.
    #[doc(alias = "hipGraphLaunch")]
    pub fn replay(&self) -> Result<()> {
        refuse_capture("replay another")?;
        let native = self.native.as_ref().map(|(graph, _)| [Command::Replay(*graph)]);
        let commands = native.as_ref().map_or(&self.commands[..], |replay| replay);
        let _alone = self.stream.device().cache().replays.write();
        // SAFETY: these are the accesses that were captured, and the lock stands in for borrows.
        let result = unsafe { self.stream.run(commands, self.held.iter().map(Held::access)) };
        self.replayed.store(self.stream.queue().tick(), SeqCst);
        result
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if !self.stream.queue().drain(*self.replayed.get_mut()) {
            mem::forget(self.native.take());
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("commands", &self.commands.len()).finish_non_exhaustive()
    }
}
