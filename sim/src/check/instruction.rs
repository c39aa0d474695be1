//! The checks on each instruction: waits, fences, cache control and reads of inactive lanes.

use super::Checker;
use super::waits::InFlight;
use crate::FindingKind;
use crate::code::note::{Bits, Cache, Note};
use wavesmith_object::{Family, Scope};

impl<'a> Checker<'_, 'a> {
    /// Before every instruction.
    #[inline(always)]
    pub(crate) fn instruction(&mut self, note: &'a Note, pc: u32, exec: u64) {
        (self.note, self.site.pc) = (note, pc);
        let waits = &self.wave().waits;
        if let Some(&used) = note.uses.iter().find(|&&used| waits.is_pending(used)) {
            self.missing_wait(used, exec);
        }
        if note.is_eventful {
            self.events(exec);
        }
    }

    #[cold]
    fn missing_wait(&mut self, used: Bits, exec: u64) {
        let site = self.site.in_lane(exec.trailing_zeros() % 64);
        let other = self.wave().waits.producer(used).map(|pc| crate::dispatch::Site { pc, ..site });
        self.findings.add(true, FindingKind::MissingWait, site, &|event| {
            event.other = other;
            event.message = "a register is used while a load into it may still be in flight; \
                             wait for the load's counter first"
                .into();
        });
    }

    #[inline(never)]
    fn events(&mut self, exec: u64) {
        let (note, pc) = (self.note, self.site.pc);
        self.fence(note.fence);
        let wave = self.wave();
        for &(queue, left) in &note.waits {
            wave.waits.retire(queue, left.into());
        }
        for &queue in &note.queues {
            wave.waits.issue(
                queue,
                InFlight { pc, result: note.result.clone(), is_store: note.is_store },
            );
        }
        for &row in &note.watched_rows {
            wave.last_writes.retain(|(known, _)| *known != row);
            wave.last_writes.push((row, exec));
        }
        wave.invalidated_scalar_cache |= note.cache == Some(Cache::InvalidateScalar);
        if self.sanitizer.is_foreign && self.sanitizer.may_acquire {
            self.read_memory_model();
        }
    }

    /// Whether waiting for stores releases them, with no write-back of a cache.
    pub(super) fn waits_release(&self) -> bool {
        !matches!(self.sanitizer.dispatch.family, Family::Cdna3 | Family::Cdna4)
    }

    /// Finds the device-scope fences of foreign code ("Memory Model" in LLVM's AMDGPUUsage).
    fn read_memory_model(&mut self) {
        let (note, waits_release) = (self.note, self.waits_release());
        let wave = self.wave();
        wave.order.is_writing_back |= note.cache == Some(Cache::WriteBack);
        let drained = !note.waits.is_empty() && wave.waits.drained_global_stores();
        let wrote_back =
            !wave.waits.has_global_stores() && std::mem::take(&mut wave.order.is_writing_back);
        if wrote_back || drained && waits_release {
            self.release(Scope::Device);
        }
        if note.cache == Some(Cache::Invalidate) {
            self.acquire(Scope::Device);
        }
    }

    /// A scalar store goes through the cache that scalar loads read.
    pub(crate) fn scalar_store(&mut self) {
        self.wave().invalidated_scalar_cache = true;
    }

    /// The wave goes to another function, whose register writes are not watched.
    pub(crate) fn jump(&mut self) {
        self.wave().last_writes.clear();
    }

    /// Lane `reader` got a filler in place of the value of lane `source`, which is off.
    pub(crate) fn filler(&mut self, reader: u32, source: u32) {
        self.findings.add(false, FindingKind::InactiveLane, self.site.in_lane(reader), &|event| {
            event.message = format!(
                "lane {reader} reads lane {source}, which is off, and does not get its value; \
                 that is harmless only if the result is discarded"
            );
        });
    }

    /// Lane `source`, which is off, was read from a register. That is how spills and whole-wave
    /// code work, so it is an error only if the register's last write left that lane out.
    pub(crate) fn leftover(&mut self, row: u16, source: u32, exec: u64) {
        let mut writes = self.wave().last_writes.iter();
        if writes.any(|&(known, lanes)| known == row && lanes >> source & 1 == 0) {
            let site = self.site.in_lane(exec.trailing_zeros());
            self.findings.add(true, FindingKind::InactiveLane, site, &|event| {
                event.message = format!(
                    "lane {source} is off and never computed the value that is read from it; \
                     read a lane that is on, or move the read out of the divergent branch"
                );
            });
        }
    }
}
