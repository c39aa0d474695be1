//! Adds up what one worker's instructions ask of the GPU.

use super::cache::Cache;
use super::coalescing::l1_clocks;
use super::cost::Demand;
use super::plan::Plan;
use super::recording::{Recording, SECTOR_BYTES, Tally, WRITE};
use super::timeline::{Time, Timeline};
use crate::code::{Effect, Function};
use crate::dispatch::{Access, LdsPasses, Run};
use crate::hardware::Pipes;
use crate::isa::registers::lanes;
use wavesmith_object::CodeObject;

/// Where each wave's scratch is taken to be, far from every allocation.
const SCRATCH_BASE: u64 = 1 << 62;

/// Where a wave is: in the straight run that starts at `first`.
pub(crate) struct Place<'w> {
    pub(crate) timeline: &'w mut Timeline,
    pub(crate) wave: u8,
    pub(crate) function: &'w Function,
    pub(crate) object: &'w CodeObject,
    pub(crate) first: usize,
}

pub(crate) struct Recorder {
    pub(crate) plan: Plan,
    /// Each function's first address, and the number of its first instruction among `demands`.
    functions: Vec<(u32, usize)>,
    demands: Vec<Demand>,
    tallies: Vec<Tally>,
    /// The number of the next instruction, while a run has been followed part of the way.
    next: Option<usize>,
    scalar_cache: Cache<()>,
    recording: Recording,
}

impl Recorder {
    pub(crate) fn new(plan: Plan) -> Self {
        Self {
            plan,
            functions: Vec::new(),
            demands: Vec::new(),
            tallies: Vec::new(),
            next: None,
            scalar_cache: Cache::new(Pipes::SCALAR_CACHE_BYTES / SECTOR_BYTES),
            recording: Recording::default(),
        }
    }

    fn first_number(&mut self, place: &Place<'_>) -> usize {
        let Place { function, object, .. } = *place;
        if let Some(known) = self.functions.iter().find(|known| known.0 == function.ops[0].pc) {
            return known.1;
        }
        let (first, Plan { pipes, wave_size, .. }) = (self.demands.len(), self.plan);
        let described = function.ops.iter().zip(&function.notes(object).list).enumerate();
        self.demands
            .extend(described.map(|(at, (op, note))| {
                Demand::of(op, function.text(at), note, &pipes, wave_size)
            }));
        self.tallies.resize(self.demands.len(), Tally::default());
        self.functions.push((function.ops[0].pc, first));
        first
    }

    /// Follows a wave up to and through the instruction at `pc`, and gives that one's number.
    fn reach(&mut self, place: &mut Place<'_>, pc: u32) -> usize {
        let mut next = self.next.unwrap_or_else(|| self.first_number(place) + place.first);
        let clock = &mut place.timeline.waves[usize::from(place.wave)];
        while self.next.is_none() || self.demands[next - 1].pc != pc {
            self.tallies[next].runs += 1;
            clock.issue(&self.demands[next], next, |cause, time| {
                self.tallies[cause].stall = self.tallies[cause].stall.plus(time);
            });
            next += 1;
            self.next = Some(next);
        }
        next - 1
    }

    /// A straight run has ended with the instruction at `pc`.
    pub(crate) fn ran(&mut self, mut place: Place<'_>, pc: u32, has_branched: bool) {
        self.reach(&mut place, pc);
        self.next = None;
        let clock = &mut place.timeline.waves[usize::from(place.wave)];
        clock.now = clock.now.after(Pipes::BRANCH_LATENCY * u64::from(has_branched));
    }

    pub(crate) fn scalar_load(&mut self, mut place: Place<'_>, pc: u32, address: u64) {
        let number = self.reach(&mut place, pc);
        let hit = self.scalar_cache.touch(address / SECTOR_BYTES, ());
        let latency = hit.map_or(self.plan.gpu.l2.latency, |()| Pipes::SCALAR_CACHE_LATENCY);
        let clock = &mut place.timeline.waves[usize::from(place.wave)];
        clock.ends_at(&self.demands[number], clock.now.after(latency));
    }

    pub(crate) fn lds(
        &mut self,
        mut place: Place<'_>,
        pc: u32,
        effect: &Effect,
        access: &Access<'_>,
        passes: LdsPasses,
    ) {
        let number = self.reach(&mut place, pc);
        // A store's address and data come over one bus, which takes a word from 32 lanes a clock.
        let words =
            if matches!(effect, Effect::Load { .. }) { 0 } else { 1 + access.bytes.div_ceil(4) };
        let clocks = passes.all.max((words * self.plan.wave_size / 32).into());
        let tally = &mut self.tallies[number];
        tally.lds_clocks += clocks;
        tally.lds_passes += passes.all;
        tally.bank_conflicts += passes.conflicts;
        let clock = &mut place.timeline.waves[usize::from(place.wave)];
        clock.ends_at(&self.demands[number], clock.now.after(Pipes::LDS_LATENCY + clocks));
    }

    /// `allocation` is the address and size of one that the access touches.
    pub(crate) fn global(
        &mut self,
        mut place: Place<'_>,
        pc: u32,
        effect: &Effect,
        access: &Access<'_>,
        lines: u64,
        allocation: (u64, u64),
    ) {
        let number = self.reach(&mut place, pc);
        self.tallies[number].lines += lines;
        self.tallies[number].least_lines += access.total_bytes().div_ceil(128).min(lines);
        self.recording
            .allocations
            .insert((allocation.0, matches!(effect, Effect::Load { .. })), allocation.1);
        self.through_l1(place, number, effect, access);
    }

    /// A wave's scratch is interleaved: each word of it is followed by that word of the next lane.
    pub(crate) fn scratch(
        &mut self,
        mut place: Place<'_>,
        pc: u32,
        effect: &Effect,
        access: &Access<'_>,
    ) {
        let number = self.reach(&mut place, pc);
        self.tallies[number].scratch_bytes += access.total_bytes();
        let base =
            SCRATCH_BASE | (u64::from(place.timeline.group) << 29) | u64::from(place.wave) << 24;
        for word in 0..u64::from(access.bytes.div_ceil(4)) {
            let (mut addresses, mut runs) = ([0; 64], [Run::default(); 64]);
            for lane in lanes(access.lanes).map(|lane| lane as usize % 64) {
                let row = access.addresses[lane] / 4 + word;
                addresses[lane] = base + 4 * (row * u64::from(self.plan.wave_size) + lane as u64);
            }
            let place = Place { timeline: &mut *place.timeline, ..place };
            self.through_l1(
                place,
                number,
                effect,
                &Access::new(&addresses, access.lanes, 4, &mut runs),
            );
        }
    }

    fn through_l1(
        &mut self,
        place: Place<'_>,
        number: usize,
        effect: &Effect,
        access: &Access<'_>,
    ) {
        let (Plan { gpu, pipes, wave_size, .. }, timeline) = (&self.plan, place.timeline);
        let (clocks, tally) = (l1_clocks(access, pipes, *wave_size), &mut self.tallies[number]);
        tally.l1_clocks += clocks;
        let sent = timeline.waves[usize::from(place.wave)].now.after(clocks);
        let from_afar = sent.plus(Time([gpu.l2.latency, gpu.memory.latency]));
        let mut end = sent.after(gpu.l1.latency);
        if let Effect::Load { .. } = effect {
            let sectors = pipes.l1_line_bytes / SECTOR_BYTES;
            for_each_piece(access, pipes.l1_line_bytes, |line| {
                end = end.max(timeline.l1.touch(line, from_afar).unwrap_or_else(|| {
                    tally.sectors_read += sectors;
                    (0..sectors).for_each(|sector| timeline.request(line * sectors + sector));
                    from_afar
                }));
            });
        } else {
            // The L1 writes through.
            tally.bytes_written += access.total_bytes();
            for_each_piece(access, SECTOR_BYTES, |sector| {
                tally.sectors_written += 1;
                timeline.request(sector | WRITE);
            });
            let returns = matches!(effect, Effect::Atomic { result: Some(_), .. });
            // `gpu-stream`'s `init` kernel shows that a store takes longer than a load from the L2.
            end = if returns { from_afar } else { sent.after(gpu.l2.latency * 3 / 2) };
        }
        if let Effect::Atomic { .. } = effect {
            tally.atomic_turns += self.recording.add_atomics(access, timeline.group);
        }
        timeline.waves[usize::from(place.wave)].ends_at(&self.demands[number], end);
    }

    /// A workgroup has ended, or has been cut short.
    pub(crate) fn end(&mut self, timeline: &mut Timeline) {
        let time = timeline
            .end(|cause, time| self.tallies[cause].stall = self.tallies[cause].stall.plus(time));
        let recording = &mut self.recording;
        recording.groups += 1;
        (recording.time, recording.longest) =
            (recording.time.plus(time), recording.longest.max(time));
        if timeline.requests_kept != 0 {
            recording.requests.insert(timeline.group, std::mem::take(&mut timeline.requests));
        }
    }

    pub(crate) fn finish(self) -> Recording {
        let ran = self.demands.into_iter().zip(self.tallies).filter(|it| it.1.runs != 0);
        Recording { tallies: ran.map(|it| (it.0.pc, it)).collect(), ..self.recording }
    }
}

/// Visits the number of each piece of memory that an access touches, once.
#[inline]
fn for_each_piece(access: &Access<'_>, bytes: u64, mut visit: impl FnMut(u64)) {
    let (shift, mut seen, mut count) = (bytes.trailing_zeros(), [0; 128], 0);
    for run in access.runs {
        for piece in run.address >> shift..=(run.address + access.len(run) - 1) >> shift {
            if !seen[..count].iter().rev().any(|&it| it == piece) {
                (seen[count % 128], count) = (piece, (count + 1).min(128));
                visit(piece);
            }
        }
    }
}
