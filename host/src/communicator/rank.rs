//! A rank, from joining to leaving.

use super::link::{self, Link};
use super::rccl::Rccl;
use super::watchdog::Watchdog;
use super::world::{Phase, Seat};
use super::{CommunicatorId, meet};
use crate::{Backend, Device, Result};
use std::{sync::Arc, time::Duration};

pub(super) struct Rank {
    pub(super) seat: Arc<Seat>,
    /// Both are `None` for a rank that needs no library.
    pub(super) link: Option<Link>,
    watchdog: Option<Watchdog>,
}

/// Whether so many ranks on this back end exchange data through RCCL.
pub(super) fn needs_library(backend: Backend, size: usize) -> bool {
    size > 1 && backend != Backend::Simulator
}

impl Rank {
    /// Joins devices of one back end as the ranks from `first` on, and waits for the others.
    pub(super) fn join(
        devices: &[Device],
        [first, size]: [usize; 2],
        id: CommunicatorId,
        timeout: Duration,
    ) -> Result<Vec<Self>> {
        let backend = devices[0].driver().backend();
        let rccl = needs_library(backend, size).then(|| Rccl::load(backend)).transpose()?;
        let mut ranks = Vec::new();
        for (number, device) in (first..).zip(devices) {
            let seat = Seat::take(device, [number, size], id, timeout)?;
            let rank = ranks.push_mut(Self { seat, link: None, watchdog: None });
            rank.watchdog = rccl.map(|_| Watchdog::start(&rank.seat)).transpose()?;
        }
        if let Some(rccl) = rccl {
            let watched = ranks.iter().filter_map(|it| Some((&*it.seat, it.watchdog.as_ref()?)));
            let links = link::join(rccl, id, &Vec::from_iter(watched))?;
            ranks.iter_mut().zip(links).for_each(|(rank, link)| rank.link = Some(link));
        } else {
            meet::join(&ranks[0].seat)?;
        }
        for Self { seat, .. } in &ranks {
            seat.member(&mut seat.world.lock()).phase = Phase::Idle;
        }
        Ok(ranks)
    }
}

impl Drop for Rank {
    fn drop(&mut self) {
        self.seat.leave();
        if let Some(watchdog) = self.watchdog.take() {
            watchdog.finish(&self.seat);
        }
    }
}
