//! One workgroup's time, if it had a unit's pipes to itself.

use super::cache::Cache;
use super::cost::Demand;
use super::plan::Plan;
use crate::hardware::Pipes;
use std::collections::VecDeque;

/// The hardware stalls before a counter overflows.
const MOST_IN_FLIGHT: usize = 63;

/// Clocks since the workgroup started: if all that misses the L1 hits the L2, and if none of it
/// does. Only the whole launch tells which is nearer the truth.
#[derive(Clone, Copy, Default)]
pub(super) struct Time(pub(super) [u64; 2]);

impl Time {
    #[inline]
    pub(super) fn after(self, clocks: u64) -> Self {
        Self(self.0.map(|time| time + clocks))
    }

    #[inline]
    pub(super) fn max(self, other: Self) -> Self {
        Self([0, 1].map(|case| self.0[case].max(other.0[case])))
    }

    #[inline]
    pub(super) fn plus(self, other: Self) -> Self {
        Self([0, 1].map(|case| self.0[case] + other.0[case]))
    }

    /// The time if `far`, from 0 to 1, says how much of the second case holds.
    pub(super) fn between(self, far: f64) -> f64 {
        self.0[0] as f64 * (1.0 - far) + self.0[1] as f64 * far
    }
}

#[derive(Default)]
pub(super) struct WaveClock {
    pub(super) now: Time,
    matrix_free: Time,
    /// When each memory instruction in flight ends, and which it is.
    queues: [VecDeque<(Time, usize)>; 4],
}

impl WaveClock {
    /// Runs the instruction with this number, and tells `stall` how long each earlier one held it up.
    #[inline]
    pub(super) fn issue(
        &mut self,
        demand: &Demand,
        number: usize,
        mut stall: impl FnMut(usize, Time),
    ) {
        if demand.matrix != 0 {
            self.now = self.now.max(self.matrix_free);
            self.matrix_free = self.now.after(demand.matrix.into());
        }
        self.now = self.now.after(demand.issue.into());
        for queue in (0..4).filter(|_| demand.is_eventful) {
            self.wait(queue, demand.waits[queue].map_or(MOST_IN_FLIGHT, usize::from), &mut stall);
            if demand.joins[queue] {
                self.queues[queue].push_back((self.now, number));
            }
        }
    }

    #[inline]
    fn wait(&mut self, queue: usize, left: usize, stall: &mut impl FnMut(usize, Time)) {
        while self.queues[queue].len() > left {
            let Some((end, number)) = self.queues[queue].pop_front() else { return };
            let before = self.now;
            self.now = before.max(end);
            stall(number, Time([0, 1].map(|case| self.now.0[case] - before.0[case])));
        }
    }

    /// Makes the instruction that has just been issued end no sooner than this.
    #[inline]
    pub(super) fn ends_at(&mut self, demand: &Demand, end: Time) {
        let joined = self.queues.iter_mut().zip(demand.joins).filter(|it| it.1);
        joined.filter_map(|it| it.0.back_mut()).for_each(|last| last.0 = last.0.max(end));
    }
}

/// A workgroup's clocks and its share of the L1.
pub(crate) struct Timeline {
    pub(super) group: u32,
    pub(super) waves: Vec<WaveClock>,
    /// Each line with the time at which it arrives.
    pub(super) l1: Cache<Time>,
    /// What it has asked of the L2, as far as that is kept.
    pub(super) requests: Vec<u64>,
    pub(super) requests_kept: usize,
}

impl Timeline {
    pub(crate) fn new(plan: &Plan) -> Self {
        let waves = (0..plan.waves_per_group).map(|_| WaveClock::default()).collect();
        Self {
            group: 0,
            waves,
            l1: Cache::new(plan.l1_lines()),
            requests: Vec::new(),
            requests_kept: 0,
        }
    }

    pub(crate) fn start(&mut self, plan: &Plan, group: u32) {
        (self.group, self.requests_kept) = (group, plan.requests_kept(group));
        self.l1.clear();
        for wave in &mut self.waves {
            (wave.now, wave.matrix_free) =
                (Time::default().after(Pipes::WORKGROUP_START), Time::default());
        }
    }

    /// Its waves meet at a barrier.
    pub(crate) fn meet(&mut self) {
        let last = self.latest();
        self.waves.iter_mut().for_each(|wave| wave.now = last);
    }

    /// A wave holds its place until its stores have ended.
    pub(super) fn end(&mut self, mut stall: impl FnMut(usize, Time)) -> Time {
        for wave in &mut self.waves {
            (0..4).for_each(|queue| wave.wait(queue, 0, &mut stall));
        }
        self.latest()
    }

    fn latest(&self) -> Time {
        self.waves.iter().map(|wave| wave.now).fold(Time::default(), Time::max)
    }

    #[inline]
    pub(super) fn request(&mut self, request: u64) {
        if self.requests.len() < self.requests_kept {
            self.requests.push(request);
        }
    }
}
