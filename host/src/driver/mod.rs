//! What a back end provides. Drivers check nothing: ordering, lifetimes and limits are kept above.

pub(crate) mod hip;
#[cfg(feature = "sim")]
pub(crate) mod sim;

use crate::{Arch, Backend, CodeObject, Properties, Result};
use std::{any::Any, borrow::Cow, ops::Range, sync::Arc, time::Duration};

/// A driver's name for a stream, an event or a graph.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Handle(pub(crate) usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MemoryKind {
    Device,
    Pinned,
    Managed,
}

/// Something that a driver made and has to destroy.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Object {
    Memory(u64, MemoryKind),
    Stream(Handle),
    Event(Handle),
    Graph(Handle),
}

/// What the host can wait for.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Device,
    Stream(Handle),
    Event(Handle),
}

/// Work that is queued on a stream.
pub(crate) enum Command<'a> {
    /// The ranges do not overlap. One of them may be on another device of the same back end.
    Copy {
        to: u64,
        from: u64,
        bytes: u64,
    },
    Fill {
        to: u64,
        pattern: Cow<'a, [u8]>,
        count: u64,
    },
    Launch {
        program: Cow<'a, Arc<dyn Program>>,
        kernel: usize,
        shape: Shape,
        arguments: Cow<'a, [u8]>,
    },
    Record(Handle),
    /// Waits for the event's latest recording so far.
    Wait(Handle),
    Replay(Handle),
}

impl Command<'_> {
    pub(crate) fn into_owned(self) -> Command<'static> {
        fn own<T: ToOwned + ?Sized>(value: Cow<'_, T>) -> Cow<'static, T> {
            Cow::Owned(value.into_owned())
        }
        match self {
            Self::Copy { to, from, bytes } => Command::Copy { to, from, bytes },
            Self::Fill { to, pattern, count } => Command::Fill { to, pattern: own(pattern), count },
            Self::Launch { program, kernel, shape, arguments } => {
                Command::Launch { program: own(program), kernel, shape, arguments: own(arguments) }
            }
            Self::Record(event) => Command::Record(event),
            Self::Wait(event) => Command::Wait(event),
            Self::Replay(graph) => Command::Replay(graph),
        }
    }
}

/// The size of a launch: not empty, and within every limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) workgroups: [u32; 3],
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) dynamic_lds_bytes: u32,
}

/// One device of one back end. Any thread may call it. No size is ever zero.
///
/// The `unsafe` methods share a contract: each handle is live and from this back end, and each
/// address range is allocated, and used by nothing that conflicts, until the work has run.
pub(crate) trait Driver: Any + Send + Sync {
    fn properties(&self) -> &Properties;

    /// Unlike [`Self::properties`], this and the next leave the architecture open.
    fn backend(&self) -> Backend {
        self.properties().backend
    }

    fn memory_bytes(&self) -> u64 {
        self.properties().memory_bytes
    }

    /// Takes one of these architectures, if it is a simulator that has not yet been asked for its own.
    fn prefer(&self, _: &[Arch]) {}

    /// Whether it catches accesses outside a live allocation. Such a driver has no work pending.
    fn checks_bounds(&self) -> bool {
        false
    }

    /// For a simulator, `None` while it is at work, and else a number that each launch raises.
    #[cfg(feature = "communicator")]
    fn activity(&self) -> Option<u64> {
        Some(0)
    }

    fn free_bytes(&self) -> Result<u64>;

    /// The address of pinned and managed memory is also a host pointer.
    fn allocate(&self, bytes: u64, kind: MemoryKind) -> Result<u64>;

    /// A stream that waits for no other by itself.
    fn create_stream(&self) -> Result<Handle>;

    fn create_event(&self, timed: bool) -> Result<Handle>;

    /// A graph that runs `commands` in order, or `None` if the back end has no graphs.
    unsafe fn create_graph(&self, commands: &[Command<'_>]) -> Result<Option<Handle>>;

    unsafe fn destroy(&self, object: Object) -> Result<()>;

    fn load(self: Arc<Self>, object: &Arc<CodeObject>) -> Result<Arc<dyn Program>>;

    unsafe fn submit(&self, stream: Handle, command: &Command<'_>) -> Result<()>;

    /// Copies to the host after the work on `stream`, or at once with none. Returns when done.
    unsafe fn read(&self, stream: Option<Handle>, from: u64, out: &mut [u8]) -> Result<()>;

    /// Copies from the host after the work on `stream`. Returns when done.
    unsafe fn write(&self, stream: Handle, to: u64, bytes: &[u8]) -> Result<()>;

    unsafe fn synchronize(&self, target: Target) -> Result<()>;

    unsafe fn is_complete(&self, event: Handle) -> Result<bool>;

    /// The time between two complete events, or zero if `end` came first.
    unsafe fn elapsed(&self, start: Handle, end: Handle) -> Result<Duration>;
}

/// A loaded code object. Dropping it unloads it, so none of its launches may be pending then.
pub(crate) trait Program: Send + Sync {
    /// The addresses of an exported static.
    fn global(&self, name: &str) -> Result<Range<u64>>;

    /// Queues the kernel of that index, with its explicit arguments at the metadata's offsets.
    unsafe fn launch(
        &self,
        stream: Handle,
        kernel: usize,
        shape: Shape,
        arguments: &[u8],
    ) -> Result<()>;
}

/// Destroys a driver's object when dropped.
pub(crate) struct Owned {
    driver: Arc<dyn Driver>,
    object: Object,
}

impl Owned {
    /// # Safety
    /// `driver` made `object`, nothing else destroys it, and it is out of use when this is dropped.
    pub(crate) unsafe fn new(driver: &Arc<dyn Driver>, object: Object) -> Self {
        Self { driver: driver.clone(), object }
    }

    /// A new event. One that is still pending may be destroyed.
    pub(crate) fn event(driver: &Arc<dyn Driver>, timed: bool) -> Result<(Handle, Self)> {
        let event = driver.create_event(timed)?;
        Ok((event, Self { driver: driver.clone(), object: Object::Event(event) }))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: promised to `new`. A failure leaves nothing to do and nobody to tell.
        let _ = unsafe { self.driver.destroy(self.object) };
    }
}
