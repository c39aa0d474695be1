//! Work that is captured once and replayed many times.
//!
//! Commands are collected here and handed to the driver only when the closure has returned, so
//! nothing that the closure does can leave a driver's stream half captured.

use crate::driver::{Command, Handle, Object, Owned};
use crate::order::{Access, Span};
use crate::{Error, Result, Stream};
use parking_lot::{RwLock, RwLockReadGuard};
use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::{cell::RefCell, fmt, mem, sync::Arc};

/// A replay uses buffers without borrowing them. So it is queued under the write lock, and other
/// work on any buffer that a graph holds under the read lock.
static REPLAYS: RwLock<()> = RwLock::new(());

thread_local! {
    // Without a destructor, so that it can still be asked while a thread's other locals are dropped.
    static CAPTURE: RefCell<mem::ManuallyDrop<Option<Capture>>> =
        const { RefCell::new(mem::ManuallyDrop::new(None)) };
}

struct Capture {
    stream: Stream,
    commands: Vec<Command<'static>>,
    held: Vec<Held>,
    /// The resource, addresses and direction of everything in `held`.
    seen: HashSet<(usize, std::ops::Range<u64>, bool)>,
}

/// An access that a graph makes. It keeps the resource alive, and marked as part of a graph.
struct Held {
    span: Span,
    writes: bool,
}

impl Held {
    fn new(Access { resource, addresses, writes }: Access<'_>) -> Self {
        resource.graphs.fetch_add(1, SeqCst);
        Self { span: Span { resource: resource.clone(), addresses: addresses.clone() }, writes }
    }

    fn access(&self) -> Access<'_> {
        let Self { span: Span { resource, addresses }, writes } = self;
        Access { resource, addresses, writes: *writes }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.span.resource.graphs.fetch_sub(1, SeqCst);
    }
}

pub(crate) fn is_capturing() -> bool {
    CAPTURE.with_borrow(|capture| capture.is_some())
}

/// An error if this thread is capturing, since a graph cannot `action`.
pub(crate) fn refuse_capture(action: &str) -> Result<()> {
    if is_capturing() {
        let message = format!("cannot {action} while capturing a graph; do it before or after");
        return Err(Error::Invalid(message));
    }
    Ok(())
}

/// Adds a command to the graph that this thread is capturing.
pub(crate) fn capture<'a>(
    stream: &Stream,
    command: Command<'_>,
    accesses: impl Iterator<Item = Access<'a>> + Clone,
) -> Result<()> {
    CAPTURE.with_borrow_mut(|capture| {
        let Some(capture) = capture.as_mut().filter(|capture| capture.stream == *stream) else {
            return Err(Error::Invalid(
                "cannot queue work on one stream while capturing another; \
                 name the captured stream, as in `module.on(&stream)`"
                    .into(),
            ));
        };
        if accesses.clone().any(|access| access.resource.home.device() != stream.device()) {
            let message = "a graph cannot copy between devices; copy before or after the replay";
            return Err(Error::Invalid(message.into()));
        }
        capture.commands.push(command.into_owned());
        let key = |a: &Access<'_>| (Arc::as_ptr(a.resource).addr(), a.addresses.clone(), a.writes);
        capture.held.extend(accesses.filter(|a| capture.seen.insert(key(a))).map(Held::new));
        Ok(())
    })
}

/// Keeps graphs from being replayed, if any of them holds one of these resources.
pub(crate) fn exclude_replays<'a>(
    mut accesses: impl Iterator<Item = Access<'a>>,
) -> Option<RwLockReadGuard<'static, ()>> {
    accesses.any(|access| access.resource.graphs.load(SeqCst) > 0).then(|| REPLAYS.read_recursive())
}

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
    #[doc(alias("hipStreamBeginCapture", "hipStreamEndCapture", "hipGraphInstantiate"))]
    pub fn capture<R, E: From<Error>>(
        &self,
        work: impl FnOnce() -> Result<R, E>,
    ) -> Result<(Graph, R), E> {
        /// Ends the capture, even if `work` panics.
        struct Ending;
        impl Drop for Ending {
            fn drop(&mut self) {
                drop(end());
            }
        }
        fn end() -> Option<Capture> {
            CAPTURE.with_borrow_mut(|capture| capture.take())
        }

        refuse_capture("capture another")?;
        let (commands, held, seen) = Default::default();
        let capture = Capture { stream: self.clone(), commands, held, seen };
        CAPTURE.with_borrow_mut(|slot| **slot = Some(capture));
        let _ending = Ending;
        let result = work()?;
        let Capture { stream, commands, held, .. } = end().expect("only this call ends it");
        let driver = self.queue().driver();
        // SAFETY: the graph holds all that the commands use, and waits before it is destroyed.
        let native = unsafe {
            let handle = if commands.is_empty() { None } else { driver.create_graph(&commands)? };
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
        let _alone = REPLAYS.write();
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
