//! Barriers: the order that they give, and the ways to misuse them.

use super::arrivals::Arrival;
use super::clock::{Clock, Tree};
use super::{Checker, GroupChecks};
use crate::dispatch::Site;
use crate::{FindingKind, Space};
use wavesmith_object::Scope;

/// The hardware's barrier for a whole grid gives order as an atomic would at this address.
const GRID_BARRIER: u64 = 0;

/// What the waves that have reached the barrier, or ended, bring to it.
#[derive(Default)]
pub(super) struct Barrier {
    first: Option<Site>,
    clock: Clock,
    /// A device fence on one side of a barrier serves an atomic of any wave on the other side.
    to_device: Option<Clock>,
    from_device: Tree,
    unawaited: Vec<Arrival>,
}

impl Checker<'_, '_> {
    /// The wave signals the barrier with these lanes on.
    pub(crate) fn signal(&mut self, exec: u64) {
        let site = self.site.in_lane(exec.trailing_zeros() % 64);
        let first = *self.group.barrier.first.get_or_insert(site);
        // The hardware only counts arrivals. Assembly uses that to give waves different code.
        let may_differ =
            self.sanitizer.is_foreign && self.sanitizer.dispatch.kernel.language.is_none();
        if first.pc != site.pc && !may_differ {
            self.findings.add(true, FindingKind::BarrierMismatch, site, &|event| {
                event.other = Some(first);
                event.message = "two waves of one workgroup meet at different barriers; \
                                 every wave must pass the same barriers in the same order"
                    .into();
            });
        }
        let missing = self.sanitizer.dispatch.lanes(site.wave.into()) & !exec;
        if missing != 0 {
            let site = site.in_lane(missing.trailing_zeros());
            self.findings.add(false, FindingKind::DivergentBarrier, site, &|event| {
                event.message = format!(
                    "{} lanes of a wave are off at a barrier, which is harmless only if they have \
                     returned; move the barrier out of the divergent branch",
                    missing.count_ones()
                );
            });
        }
        self.arrive();
        let wave = &mut self.group.waves[usize::from(site.wave)];
        wave.signal = Some(site);
        self.group.barrier.unawaited.extend(wave.waits.arrivals());
        if self.sanitizer.is_foreign {
            self.hold_back_lds_stores();
        }
    }

    pub(crate) fn wait_at_barrier(&mut self) {
        self.wave().signal = None;
    }

    pub(crate) fn reach_grid_barrier(&mut self) {
        self.release(Scope::Device);
        self.publish(Scope::Device, Space::Global, &[GRID_BARRIER]);
    }

    pub(crate) fn leave_grid_barrier(&mut self) {
        self.observe(Scope::Device, Space::Global, &[GRID_BARRIER]);
        self.acquire(Scope::Device);
    }

    /// The wave ends.
    pub(crate) fn end(&mut self) {
        if let Some(signal) = self.wave().signal {
            let site = self.site.in_lane(signal.lane.into());
            self.findings.add(true, FindingKind::UnfinishedBarrier, site, &|event| {
                event.other = Some(signal);
                event.message = "this wave ends after signalling the barrier and before waiting, so it \
                                 counts twice and may let the others through early; wait before it ends"
                    .into();
            });
        }
        self.arrive();
    }

    /// The wave reaches the barrier, or ends and so no longer holds it up.
    fn arrive(&mut self) {
        let order = &mut self.group.waves[usize::from(self.site.wave)].order;
        let barrier = &mut self.group.barrier;
        barrier.clock.join(&order.advance(self.site.wave));
        barrier.from_device.join(&order.from_device);
        if let Some((clock, _)) = &order.to_device {
            barrier.to_device.get_or_insert_default().join(clock);
        }
        order.to_group = None;
    }

    /// A barrier instruction does not order the stores that have not been waited for.
    fn hold_back_lds_stores(&mut self) {
        let index = self.site.wave;
        let wave = &self.group.waves[usize::from(index)];
        for pc in wave.waits.lds_stores() {
            self.group.lds.retain(|record| {
                if record.wave == index && record.pc == pc {
                    record.epoch = wave.order.clock.local[usize::from(index)];
                }
                true
            });
        }
    }
}

impl GroupChecks {
    /// Every wave has arrived.
    pub(crate) fn open_barrier(&mut self) {
        let barrier = &mut self.barrier;
        barrier.first = None;
        std::mem::swap(&mut self.unawaited, &mut barrier.unawaited);
        barrier.unawaited.clear();
        for order in self.waves.iter_mut().map(|wave| &mut wave.order) {
            order.clock.join(&barrier.clock);
            order.from_device.join(&barrier.from_device);
            if let Some(released) = &barrier.to_device {
                let (clock, exported) = order.to_device.get_or_insert_default();
                clock.join(released);
                *exported = None;
            }
        }
        self.lds.retain(|record| record.epoch > barrier.clock.local[usize::from(record.wave)]);
    }
}
