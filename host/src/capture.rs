//! Collecting the commands of a graph.
//!
//! They are handed to the driver only when the closure has returned, so nothing that the closure
//! does can leave a driver's stream half captured.

use crate::capturing::set_capturing;
use crate::driver::Command;
use crate::resource::{Access, Span};
use crate::{Error, Result, Stream};
use parking_lot::RwLockReadGuard;
use smallvec::SmallVec;
use std::collections::HashSet;
use std::sync::atomic::Ordering::SeqCst;
use std::{cell::RefCell, mem, sync::Arc};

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

/// Keeps graphs from being replayed on each GPU where one holds any of these resources.
pub(crate) fn exclude_replays<'a>(
    accesses: impl Iterator<Item = Access<'a>>,
) -> SmallVec<[RwLockReadGuard<'a, ()>; 2]> {
    let mut guards = SmallVec::new();
    for access in accesses.filter(|access| access.resource.graphs.load(SeqCst) > 0) {
        let lock = &access.resource.home.device().cache().replays;
        if !guards.iter().any(|held| std::ptr::eq(RwLockReadGuard::rwlock(held), lock)) {
            guards.push(lock.read_recursive());
        }
    }
    guards
}
