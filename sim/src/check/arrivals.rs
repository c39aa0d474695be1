//! Loads that go straight into LDS. Their data is there only once their wave has waited for it, and
//! other waves know that only from a barrier after the wait.

use super::Checker;
use crate::dispatch::{Access, Site};
use crate::{FindingKind, Space};

/// The LDS that one load fills: `stride` bytes for each of some lanes.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    site: Site,
    start: u32,
    stride: u32,
    lanes: u64,
}

impl Arrival {
    fn overlaps(&self, address: u64, len: u64) -> bool {
        let (start, shift) = (u64::from(self.start), self.stride.trailing_zeros());
        let first = address.saturating_sub(start) >> shift;
        let end = (address + len).saturating_sub(start).div_ceil(self.stride.into()).min(64);
        first < end && self.lanes >> first << (64 - (end - first)) != 0
    }
}

impl Checker<'_, '_> {
    /// The instruction in hand is a load into LDS.
    pub(crate) fn arriving(&mut self, start: u32, stride: u32, lanes: u64) {
        let site = self.site.in_lane(Site::ANY_LANE);
        self.wave().waits.expect(Arrival { site, start, stride, lanes });
    }

    pub(super) fn expect_arrived(&mut self, access: &Access<'_>) {
        let (wave, group) = (self.site.wave, &*self.group);
        let others = group.unawaited.iter().filter(|arrival| arrival.site.wave != wave);
        for arrival in group.waves[usize::from(wave)].waits.arrivals().chain(others) {
            let mut runs = access.runs.iter();
            let Some(run) = runs.find(|run| arrival.overlaps(run.address, access.len(run))) else {
                continue;
            };
            let (lane, address) =
                access.culprit(run, |at| !arrival.overlaps(at, access.bytes.into()));
            return self.findings.add(
                true,
                FindingKind::MissingWait,
                self.site.in_lane(lane),
                &|event| {
                    (event.other, event.address) =
                        (Some(arrival.site), Some((Space::Lds, address)));
                    event.message =
                        "LDS is read while a load into it may still be in flight; the loading \
                                 wave must wait for its counter first, and before the barrier if \
                                 another wave reads"
                            .into();
                },
            );
        }
    }
}
