//! The checks on each memory access.

use super::order::Order;
use super::race::Kind;
use super::shadow::Record;
use super::{Checker, Findings, Sanitizer};
use crate::code::{Effect, MemoryOp};
use crate::dispatch::{Access, Allocations, Run};
use crate::isa::registers::lanes;
use crate::memory::{Allocation, LINE_BYTES, lines_of};
use crate::{FindingKind, Space};
use wavesmith_object::{Family, Scope};

/// What a store is about to write, lane after lane, and the workgroup's LDS.
#[derive(Clone, Copy)]
pub(crate) struct Contents<'a> {
    pub(crate) data: &'a [u8],
    pub(crate) lds: &'a [u8],
}

impl Contents<'_> {
    fn has_already(&self, access: &Access<'_>, run: &Run) -> bool {
        let (first, len) = ((run.lane * access.bytes) as usize, access.len(run) as usize);
        self.data[first..][..len] == self.lds[run.address as usize..][..len]
    }
}

/// What the instruction in hand does to each of its bytes.
#[derive(Clone, Copy)]
struct Intent {
    /// Its record, but for the bytes and their position.
    record: Record,
    reads: bool,
    bytes_per_lane: u32,
    /// See [`Record::of_one_value`].
    value: Option<i16>,
}

impl Intent {
    /// Calls `visit` with each line that a run touches, and the record of that.
    #[inline(always)]
    fn each_line(&self, run: &Run, mut visit: impl FnMut(u64, Record)) {
        for (line, bytes) in lines_of(run.address, (run.lanes * self.bytes_per_lane).into()) {
            let offset = (line * LINE_BYTES).wrapping_sub(run.address) as i16;
            let position = (run.lane * self.bytes_per_lane) as i16 + offset;
            visit(line, Record { bytes, position: self.value.unwrap_or(position), ..self.record });
        }
    }
}

/// The runs of an access, less those that repeat the one before, as the lanes of a broadcast do.
fn distinct<'r>(access: &Access<'r>) -> impl Iterator<Item = &'r Run> {
    let mut last = (0, 0);
    let is_new = move |run: &&Run| {
        std::mem::replace(&mut last, (run.address, run.lanes)) != (run.address, run.lanes)
    };
    access.runs.iter().filter(is_new)
}

/// The value of a store that looks like the raising of flags: it is small, and one for all lanes.
fn flag_value<'d>(access: &Access<'_>, data: &'d [u8]) -> Option<&'d [u8]> {
    let bytes = Some(access.bytes as usize).filter(|&bytes| bytes <= 8)?;
    let mut values = lanes(access.lanes).map(|lane| &data[lane as usize * bytes..][..bytes]);
    values.next().filter(|first| values.all(|value| value == *first))
}

fn addresses<'b>(access: &Access<'_>, buffer: &'b mut [u64; 64]) -> &'b [u64] {
    let active = lanes(access.lanes).map(|lane| access.addresses[lane as usize]);
    buffer.iter_mut().zip(active).for_each(|(slot, address)| *slot = address);
    &buffer[..access.lanes.count_ones() as usize]
}

impl Checker<'_, '_> {
    /// The scope in which the instruction is atomic, if it is.
    fn scope(&self, op: &MemoryOp, effect: &Effect) -> Option<Scope> {
        let is_atomic =
            matches!(effect, Effect::Atomic { .. }) || self.sanitizer.is_foreign && op.coherent;
        self.note.atomic.map(|(scope, _)| scope).or(is_atomic.then_some(Scope::Device))
    }

    /// Before an access whose bounds in LDS or scratch have been checked.
    pub(crate) fn before(
        &mut self,
        (op, effect): (&MemoryOp, &Effect),
        space: Space,
        access: &Access<'_>,
        contents: Contents<'_>,
        allocations: &mut Allocations,
    ) {
        let (writes, reads) =
            (!matches!(effect, Effect::Load { .. }), !matches!(effect, Effect::Store { .. }));
        let scope = self.scope(op, effect).filter(|_| space != Space::Scratch);
        let mut kind = Kind::new(writes, scope.or(self.note.is_guess.then_some(Scope::Device)));
        let marks_atomic_stores =
            matches!(self.family(), Family::Cdna3 | Family::Cdna4 | Family::Rdna4);
        let may_be_atomic = self.sanitizer.is_foreign && !marks_atomic_stores && access.bytes <= 8;
        if kind == Kind::Write && space == Space::Global && may_be_atomic {
            kind = Kind::UnknownWrite;
        }
        let mut intent = self.intent(kind, reads, access.bytes);
        if kind == Kind::Write && space == Space::Global && self.sanitizer.is_foreign {
            intent.value = flag_value(access, contents.data).map(Record::of_one_value);
        }
        if writes && kind != Kind::Write && self.sanitizer.may_acquire {
            self.before_atomic_write(scope.unwrap_or(Scope::Device), space, access, &mut intent);
        }
        match space {
            Space::Global => self.global(&intent, effect, access, allocations),
            Space::Lds => self.lds(&intent, access, contents),
            Space::Scratch => self.scratch(&intent, access),
        }
        if writes && space == Space::Global {
            self.wave().waits.note_global_store();
        }
    }

    fn family(&self) -> Family {
        self.sanitizer.dispatch.family
    }

    fn intent(&mut self, kind: Kind, reads: bool, bytes_per_lane: u32) -> Intent {
        let crate::dispatch::Site { group, wave, pc, .. } = self.site;
        let epoch = self.wave().order.clock.local[usize::from(wave)];
        let record = Record { bytes: 0, group, epoch, pc, position: 0, wave, kind };
        Intent { record, reads, bytes_per_lane, value: None }
    }

    fn before_atomic_write(
        &mut self,
        scope: Scope,
        space: Space,
        access: &Access<'_>,
        intent: &mut Intent,
    ) {
        if let Some(scope) = self.note.atomic.and_then(|(_, model)| model.release) {
            self.release(scope);
        } else if self.sanitizer.is_foreign && space == Space::Global && self.waits_release() {
            // A release needs no instruction when nothing is in flight.
            if !self.wave().waits.has_global_stores() {
                self.release(Scope::Device);
            }
        }
        self.publish(scope, space, addresses(access, &mut [0; 64]));
        // Whoever acquires through an atomic write has seen that write, so it counts as released.
        let (wave, order) = (usize::from(self.site.wave), &self.wave().order);
        let to_device = order.to_device.as_ref().filter(|_| space == Space::Global);
        let released = to_device.map(|(clock, _)| clock).or(order.to_group.as_ref());
        if let Some(clock) = released.filter(|_| intent.record.kind != Kind::UnknownWrite) {
            intent.record.epoch = clock.local[wave];
        }
    }

    /// After an access.
    pub(crate) fn after(
        &mut self,
        (op, effect): (&MemoryOp, &Effect),
        space: Space,
        access: &Access<'_>,
    ) {
        let reads = !matches!(effect, Effect::Store { .. }) && space != Space::Scratch;
        if let Some(scope) = self.scope(op, effect).filter(|_| reads && self.sanitizer.may_acquire)
        {
            self.observe(scope, space, addresses(access, &mut [0; 64]));
            // ROCm 6's grid barrier invalidates the caches before it waits, and not after.
            let is_grid_barrier = |run: &Run| self.sanitizer.dispatch.services.is_grid(run.address);
            let implied = access.runs.first().is_some_and(is_grid_barrier).then_some(Scope::Device);
            if let Some(scope) = self.note.atomic.and_then(|(_, model)| model.acquire).or(implied) {
                self.acquire(scope);
            }
        }
    }

    fn global(
        &mut self,
        intent: &Intent,
        effect: &Effect,
        access: &Access<'_>,
        allocations: &mut Allocations,
    ) {
        let (sanitizer, order) =
            (self.sanitizer, &self.group.waves[usize::from(self.site.wave)].order);
        let is_float = matches!(effect, Effect::Atomic { atomic, .. } if atomic.is_float);
        let is_dropped = matches!(effect, Effect::Atomic { atomic, .. } if !atomic.crosses_pcie)
            && !matches!(self.family(), Family::Cdna3 | Family::Cdna4 | Family::Rdna4);
        let mut cursor = sanitizer.shadow.cursor();
        for run in distinct(access) {
            // The executor reports what is out of bounds.
            let Some((allocation, offset)) = allocations.find(run.address, access.len(run)) else {
                return;
            };
            if !allocation.is_checked(offset) {
                continue;
            }
            if is_dropped && allocation.kind.is_fine_grained() {
                let site = self.site.in_lane(run.lane);
                // An integer one does work where the link is not PCIe, so that is only a warning.
                self.findings.add(is_float, FindingKind::FineGrainedAtomic, site, &|event| {
                    event.address = Some((Space::Global, run.address));
                    event.message =
                        "this architecture can drop the instruction on pinned and managed \
                                     memory; use device memory, or a compare-exchange loop"
                            .into();
                });
            }
            intent.each_line(run, |line, record| {
                let racing = |old: &Record| {
                    sanitizer.judge([&record, old], Space::Global, line, self.findings)
                };
                cursor.line(line).add(
                    record,
                    |old| sanitizer.is_ordered(old, &record, order),
                    racing,
                );
                if intent.reads {
                    let written = allocation.written(line * LINE_BYTES - allocation.address);
                    sanitizer.expect_written(
                        written,
                        &record,
                        (Space::Global, line),
                        self.findings,
                    );
                }
            });
        }
    }

    fn lds(&mut self, intent: &Intent, access: &Access<'_>, contents: Contents<'_>) {
        if intent.reads {
            self.expect_arrived(access);
        }
        let (sanitizer, group) = (self.sanitizer, &mut *self.group);
        let order = &group.waves[usize::from(self.site.wave)].order;
        for run in distinct(access) {
            intent.each_line(run, |line, record| {
                let racing = |old: &Record| {
                    // Triton's waves often hold copies of one value, and all store it.
                    let are_stores = old.kind == Kind::Write && record.kind == Kind::Write;
                    if !(sanitizer.is_foreign && are_stores && contents.has_already(access, run)) {
                        sanitizer.judge([&record, old], Space::Lds, line, self.findings);
                    }
                };
                group.lds.line(line).add(
                    record,
                    |old| sanitizer.is_ordered(old, &record, order),
                    racing,
                );
                let written = group.lds_written.line(line);
                sanitizer.track(written, intent, &record, (Space::Lds, line), self.findings);
            });
        }
    }

    fn scratch(&mut self, intent: &Intent, access: &Access<'_>) {
        let written = &mut self.group.waves[usize::from(self.site.wave)].scratch_written;
        for run in distinct(access) {
            intent.each_line(run, |line, record| {
                self.sanitizer.track(
                    written.line(line),
                    intent,
                    &record,
                    (Space::Scratch, line),
                    self.findings,
                );
            });
        }
    }

    /// Before a scalar load of bytes that start inside an allocation.
    pub(crate) fn scalar_load(
        &mut self,
        allocation: &Allocation,
        offset: u64,
        len: u64,
        coherent: bool,
    ) {
        if !allocation.is_checked(offset) {
            return;
        }
        let coherent = coherent || self.note.is_guess || self.note.atomic.is_some();
        let kind = Kind::new(false, coherent.then_some(Scope::Device));
        let intent = self.intent(kind, true, len.min(allocation.len - offset) as u32);
        let (sanitizer, wave) = (self.sanitizer, &self.group.waves[usize::from(self.site.wave)]);
        let mut cursor = sanitizer.shadow.cursor();
        intent.each_line(&Run { address: allocation.address + offset, lane: 0, lanes: 1 }, |line, record| {
            let shadow = cursor.line(line);
            let stale = shadow.records.iter().find(|old| old.kind.writes() && old.bytes & record.bytes != 0);
            if let Some(old) = stale.filter(|_| !coherent && !wave.invalidated_scalar_cache) {
                let byte = (old.bytes & record.bytes).trailing_zeros();
                self.findings.add(true, FindingKind::StaleScalarLoad, self.site, &|event| {
                    event.other = Some(sanitizer.site_of(old, byte));
                    event.address = Some((Space::Global, line * LINE_BYTES + u64::from(byte)));
                    event.message = "this launch wrote these bytes, and the scalar cache may hold the old \
                                     ones; do not write what the kernel treats as constant, and read \
                                     other workgroups' results with an atomic or after an acquire"
                        .into();
                });
            }
            let racing = |old: &Record| sanitizer.judge([&record, old], Space::Global, line, self.findings);
            shadow.add(record, |old| sanitizer.is_ordered(old, &record, &wave.order), racing);
            let written = allocation.written(line * LINE_BYTES - allocation.address);
            sanitizer.expect_written(written, &record, (Space::Global, line), self.findings);
        });
    }
}

impl Sanitizer<'_> {
    /// Whether an earlier access happens before a new one by the wave that has this `order`.
    #[inline(always)]
    fn is_ordered(&self, old: &Record, new: &Record, order: &Order) -> bool {
        let knows = |tree: &super::clock::Tree| {
            !tree.is_empty() && old.epoch <= tree.epoch(self.horizon, old.group, old.wave)
        };
        // On the hardware, only a load through the cache needs the acquire's invalidation.
        old.group == new.group && old.epoch <= order.clock.local[usize::from(old.wave) % 32]
            || knows(&order.clock.remote)
            || self.is_foreign && new.kind != Kind::Read && knows(&order.from_device)
    }

    #[inline(always)]
    fn track(
        &self,
        written: &mut u64,
        intent: &Intent,
        record: &Record,
        at: (Space, u64),
        findings: &mut Findings,
    ) {
        if intent.reads {
            self.expect_written(*written, record, at, findings);
        }
        if record.kind.writes() {
            *written |= record.bytes;
        }
    }

    #[inline(always)]
    fn expect_written(
        &self,
        written: u64,
        record: &Record,
        at: (Space, u64),
        findings: &mut Findings,
    ) {
        if record.bytes & !written != 0 {
            self.uninitialized((record.bytes & !written).trailing_zeros(), record, at, findings);
        }
    }

    #[cold]
    fn uninitialized(
        &self,
        byte: u32,
        record: &Record,
        (space, line): (Space, u64),
        findings: &mut Findings,
    ) {
        let site = crate::dispatch::Site {
            group: record.group,
            wave: record.wave,
            lane: 0,
            pc: record.pc,
        };
        findings.add(false, FindingKind::Uninitialized, site, &|event| {
            event.site = self.site_of(record, byte);
            event.address = Some((space, line * LINE_BYTES + u64::from(byte)));
            event.message =
                "nothing has written these bytes; initialise them, unless the value is discarded"
                    .into();
        });
    }
}
