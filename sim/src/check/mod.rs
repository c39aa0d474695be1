//! The sanitizer. The executor tells a [`Checker`] what a wave is about to do; the checker keeps
//! its own state, and never changes what the kernel computes.

mod arrivals;
mod barrier;
mod clock;
mod findings;
mod instruction;
mod memory;
mod order;
mod race;
mod shadow;
mod waits;

pub(crate) use findings::Findings;
pub(crate) use memory::Contents;

use crate::code::note::Note;
use crate::dispatch::{Dispatch, Site};
use clock::{Clock, Horizon};
use shadow::{GlobalShadow, LdsShadow, Written};
use std::collections::HashMap;
use waits::Waits;

/// The state that all workgroups of a launch share.
pub(crate) struct Sanitizer<'a> {
    dispatch: &'a Dispatch<'a>,
    /// Whether order must be read from the machine code, for lack of the builder's record.
    is_foreign: bool,
    /// Whether a workgroup could learn anything from another. If not, releases need no record.
    may_acquire: bool,
    horizon: Horizon,
    shadow: GlobalShadow,
    released: order::Released,
}

impl<'a> Sanitizer<'a> {
    pub(crate) fn new(dispatch: &'a Dispatch<'a>) -> Self {
        Self {
            dispatch,
            is_foreign: dispatch.program.object.manifest().is_none(),
            may_acquire: dispatch.entry.0.notes(&dispatch.program.object).may_acquire,
            horizon: Horizon::new(dispatch.group_count()),
            shadow: GlobalShadow::default(),
            released: order::Released::default(),
        }
    }

    /// Drops it, on so many threads if that takes long.
    pub(crate) fn free(self, threads: usize) {
        self.shadow.free(threads);
    }
}

/// The state of one resident workgroup.
#[derive(Default)]
pub(crate) struct GroupChecks {
    waves: Vec<WaveChecks>,
    lds: LdsShadow,
    lds_written: Written,
    /// What has been released to the workgroup through each atomic.
    released: HashMap<order::Key, Clock>,
    barrier: barrier::Barrier,
    /// The loads into LDS that were still in flight when their waves reached the last barrier.
    unawaited: Vec<arrivals::Arrival>,
}

#[derive(Default)]
struct WaveChecks {
    order: order::Order,
    waits: Waits,
    /// The scratch bytes that any lane has written. Spills make a finer record wrong.
    scratch_written: Written,
    /// The lanes that were on at the last write of each register that `v_readlane` reads.
    last_writes: Vec<(u16, u64)>,
    /// Whether its scalar loads may see what this launch wrote.
    invalidated_scalar_cache: bool,
    /// Its signal to the barrier, if it has not waited since.
    signal: Option<Site>,
}

impl GroupChecks {
    /// Forgets the last workgroup, keeping its allocations.
    pub(crate) fn start(&mut self, waves: usize) {
        self.waves.resize_with(waves, WaveChecks::default);
        for (index, wave) in self.waves.iter_mut().enumerate() {
            wave.order = order::Order::new(index as u8);
            wave.waits.clear();
            wave.scratch_written.clear();
            wave.last_writes.clear();
            (wave.invalidated_scalar_cache, wave.signal) = (false, None);
        }
        self.lds.retain(|_| false);
        self.lds_written.clear();
        self.released.clear();
        self.unawaited.clear();
        self.barrier = barrier::Barrier::default();
    }
}

/// The sanitizer as one wave sees it for one turn.
pub(crate) struct Checker<'w, 'a> {
    sanitizer: &'a Sanitizer<'a>,
    group: &'w mut GroupChecks,
    findings: &'w mut Findings,
    /// The wave, and the instruction in hand.
    site: Site,
    note: &'a Note,
}

impl<'w, 'a> Checker<'w, 'a> {
    pub(crate) fn new(
        sanitizer: &'a Sanitizer<'a>,
        group: &'w mut GroupChecks,
        findings: &'w mut Findings,
        site: Site,
    ) -> Self {
        Self { sanitizer, group, findings, site, note: Note::NONE }
    }

    #[inline(always)]
    fn wave(&mut self) -> &mut WaveChecks {
        &mut self.group.waves[usize::from(self.site.wave)]
    }
}
