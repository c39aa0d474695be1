//! Queueing a command in order with the work that it conflicts with.

use crate::capturing::is_capturing;
use crate::driver::Command;
use crate::resource::Access;
use crate::{Result, Stream, capture};

impl Stream {
    /// Queues a command after the work that conflicts with it, or adds it to the graph that this
    /// thread is capturing.
    ///
    /// # Safety
    /// As for [`Self::run`].
    pub(crate) unsafe fn enqueue<'a>(
        &self,
        command: Command<'_>,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
    ) -> Result<()> {
        if is_capturing() {
            return capture::add(self, command, accesses);
        }
        let _no_replay = capture::exclude_replays(accesses.clone());
        // SAFETY: the caller's contract.
        unsafe { self.run(&[command], accesses) }
    }

    /// Queues commands after the work that conflicts with them.
    ///
    /// # Safety
    /// `accesses` are on this back end and cover all that the commands touch, and no conflicting
    /// work is queued during the call.
    pub(crate) unsafe fn run<'a>(
        &self,
        commands: &[Command<'_>],
        accesses: impl Iterator<Item = Access<'a>> + Clone,
    ) -> Result<()> {
        self.order(accesses.clone())?;
        // SAFETY: earlier conflicts are waited for, and later ones will wait for what is noted.
        let result =
            commands.iter().try_for_each(|command| unsafe { self.queue().submit(command) });
        // Even a failure may have queued a part.
        self.note(accesses);
        result
    }

    /// Makes what is queued next follow the work that conflicts with `accesses`.
    pub(crate) fn order<'a>(&self, mut accesses: impl Iterator<Item = Access<'a>>) -> Result<()> {
        accesses.try_for_each(|access| access.order_on(self.queue()))
    }

    /// Notes that what was just queued makes `accesses`.
    pub(crate) fn note<'a>(&self, accesses: impl Iterator<Item = Access<'a>>) {
        let tick = self.queue().tick();
        accesses.for_each(|access| access.note(self.queue(), tick));
    }
}
