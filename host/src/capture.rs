//! Collecting the commands of a graph.
//!
//! They are handed to the driver only when the closure has returned, so nothing that the closure
//! does can leave a driver's stream half captured.

use crate::capturing::set_capturing;
use crate::driver::Command;
use crate::resource::{Access, Span};
use crate::{Error, Result, Stream};
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::collections::HashSet;
use std::sync::atomic::Ordering::SeqCst;
use std::{cell::RefCell, mem, sync::Arc, thread, time::Duration};

/// A replay uses buffers without borrowing them. So it is queued under the write lock, and other
/// work on any buffer that a graph holds under the read lock.
static REPLAYS: RwLock<()> = RwLock::new(());

thread_local! {
    // Without a destructor, so that it can still be asked while a thread's other locals are dropped.
    static CAPTURE: RefCell<mem::ManuallyDrop<Option<Capture>>> =
        const { RefCell::new(mem::ManuallyDrop::new(None)) };
}

pub(crate) struct Capture {
    stream: Stream,
    pub(crate) commands: Vec<Command<'static>>,
    pub(crate) held: Vec<Held>,
    /// The resource, addresses and direction of everything in `held`.
    seen: HashSet<(usize, std::ops::Range<u64>, bool)>,
}

/// An access that a graph makes. It keeps the resource alive, and marked as part of a graph.
pub(crate) struct Held {
    span: Span,
    writes: bool,
}

impl Held {
    fn new(Access { resource, addresses, writes }: Access<'_>) -> Self {
        resource.graphs.fetch_add(1, SeqCst);
        Self { span: Span { resource: resource.clone(), addresses: addresses.clone() }, writes }
    }

    pub(crate) fn access(&self) -> Access<'_> {
        let Self { span: Span { resource, addresses }, writes } = self;
        Access { resource, addresses, writes: *writes }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.span.resource.graphs.fetch_sub(1, SeqCst);
    }
}

/// Runs `work`, and gives what it queued on `stream` from this thread.
pub(crate) fn collect<R>(stream: &Stream, work: impl FnOnce() -> R) -> (Capture, R) {
    /// Ends the capture, even if `work` panics.
    struct Ending;
    impl Drop for Ending {
        fn drop(&mut self) {
            drop(end());
        }
    }
    fn end() -> Option<Capture> {
        set_capturing(false);
        CAPTURE.with_borrow_mut(|capture| capture.take())
    }

    let (commands, held, seen) = Default::default();
    let capture = Capture { stream: stream.clone(), commands, held, seen };
    CAPTURE.with_borrow_mut(|slot| **slot = Some(capture));
    set_capturing(true);
    let _ending = Ending;
    let result = work();
    (end().expect("only this call ends it"), result)
}

/// Adds a command to the graph that this thread is capturing.
pub(crate) fn add<'a>(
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

/// Keeps all other work on a graph's resources from being queued.
pub(crate) fn begin_replay(held: &[Held]) -> RwLockWriteGuard<'static, ()> {
    loop {
        let alone = REPLAYS.write();
        if held.iter().all(|it| it.span.resource.reservations.load(SeqCst) == 0) {
            return alone;
        }
        drop(alone);
        thread::sleep(Duration::from_micros(100));
    }
}

/// [`exclude_replays`] for a call that waits for other threads, whose own graphs must go on.
#[cfg(feature = "communicator")]
pub(crate) struct Reservation<'a>(Access<'a>);

#[cfg(feature = "communicator")]
impl<'a> Reservation<'a> {
    pub(crate) fn new(access: Access<'a>) -> Self {
        let _no_replay = exclude_replays(std::iter::once(access));
        access.resource.reservations.fetch_add(1, SeqCst);
        Self(access)
    }
}

#[cfg(feature = "communicator")]
impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.0.resource.reservations.fetch_sub(1, SeqCst);
    }
}
