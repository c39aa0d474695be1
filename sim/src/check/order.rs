//! Which accesses happen before which: releases, acquires, and the atomics that carry them.
//!
//! Where this departs from the language's model it assumes more order, never less, so that it may
//! miss a race but does not invent one.

use super::Checker;
use super::clock::{Clock, Tree};
use crate::Space;
use crate::code::note::Model;
use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};
use wavesmith_object::Scope;

/// An atomic's address, and whether that is in LDS.
pub(super) type Key = (u64, bool);

/// What has been released to the whole GPU through each atomic.
pub(super) type Released = RwLock<HashMap<u64, Tree>>;

/// One wave's place in the order.
#[derive(Default)]
pub(super) struct Order {
    pub(super) clock: Clock,
    /// The clock at its last release of at least workgroup scope, if no barrier has come since.
    pub(super) to_group: Option<Clock>,
    /// The clock at its last release of device scope, and that clock once it has been exported.
    pub(super) to_device: Option<(Clock, Option<Tree>)>,
    /// What its atomic reads have seen, which the next acquire makes known.
    pub(super) from_group: Clock,
    pub(super) from_device: Tree,
    /// Whether a write-back of the cache is waiting for stores in flight.
    pub(super) is_writing_back: bool,
}

impl Order {
    pub(super) fn new(wave: u8) -> Self {
        let mut order = Self::default();
        order.clock.local[usize::from(wave)] = 1;
        order
    }

    /// Starts a new epoch, and returns the clock of the one that ended.
    pub(super) fn advance(&mut self, wave: u8) -> Clock {
        let ended = self.clock.clone();
        let epoch = &mut self.clock.local[usize::from(wave)];
        *epoch = epoch.saturating_add(1);
        ended
    }
}

impl Checker<'_, '_> {
    pub(super) fn release(&mut self, scope: Scope) {
        if scope < Scope::Workgroup {
            return;
        }
        let (index, is_foreign) = (self.site.wave, self.sanitizer.is_foreign);
        let order = &mut self.wave().order;
        let clock = order.advance(index);
        order.to_group = (!is_foreign).then(|| clock.clone());
        if scope >= Scope::Device {
            order.to_device = Some((clock, None));
        }
    }

    pub(super) fn acquire(&mut self, scope: Scope) {
        let order = &mut self.wave().order;
        if scope >= Scope::Workgroup {
            order.clock.join(&order.from_group);
        }
        if scope >= Scope::Device {
            order.clock.remote.join(&order.from_device);
        }
    }

    pub(super) fn fence(&mut self, model: Model) {
        if let Some(scope) = model.acquire {
            self.acquire(scope);
        }
        if let Some(scope) = model.release {
            self.release(scope);
        }
    }

    /// The different atomics among some addresses. Any store of foreign code may be one, so
    /// there they are kept by the line.
    fn keys(&self, addresses: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
        let (mask, mut last) = (if self.sanitizer.is_foreign { !63 } else { !0 }, None);
        addresses
            .map(move |address| address & mask)
            .filter(move |&key| last.replace(key) != Some(key))
    }

    /// Before an atomic write: leaves the wave's releases with the atomics.
    pub(super) fn publish(&mut self, scope: Scope, space: Space, addresses: &[u64]) {
        let (sanitizer, site) = (self.sanitizer, self.site);
        let keys = || self.keys(addresses.iter().copied()).collect::<Vec<_>>();
        let order = &self.group.waves[usize::from(site.wave)].order;
        let is_wide = scope >= Scope::Device && space == Space::Global && order.to_device.is_some();
        if !sanitizer.may_acquire
            || scope < Scope::Workgroup
            || !is_wide && order.to_group.is_none()
        {
            return;
        }
        let keys = keys();
        let order = &mut self.group.waves[usize::from(site.wave)].order;
        if let Some(clock) = &order.to_group {
            for &key in &keys {
                self.group.released.entry((key, space == Space::Lds)).or_default().join(clock);
            }
        }
        if let Some((clock, tree)) = order.to_device.as_mut().filter(|_| is_wide) {
            let tree = tree.get_or_insert_with(|| clock.export(sanitizer.horizon, site.group));
            let mut released = sanitizer.released.write().unwrap_or_else(PoisonError::into_inner);
            keys.into_iter().for_each(|key| released.entry(key).or_default().join(tree));
        }
    }

    /// After an atomic read: takes what was left with the atomics.
    pub(super) fn observe(&mut self, scope: Scope, space: Space, addresses: &[u64]) {
        let sanitizer = self.sanitizer;
        if !sanitizer.may_acquire || scope < Scope::Workgroup {
            return;
        }
        let is_wide = scope >= Scope::Device && space == Space::Global;
        let released =
            is_wide.then(|| sanitizer.released.read().unwrap_or_else(PoisonError::into_inner));
        let released = released.filter(|released| !released.is_empty());
        if released.is_none() && self.group.released.is_empty() {
            return;
        }
        let keys: Vec<_> = self.keys(addresses.iter().copied()).collect();
        let order = &mut self.group.waves[usize::from(self.site.wave)].order;
        // The last lane's atomic tends to know all that the others do, which makes their joins free.
        for key in keys.into_iter().rev() {
            if let Some(clock) = self.group.released.get(&(key, space == Space::Lds)) {
                order.from_group.join(clock);
            }
            if let Some(tree) = released.as_ref().and_then(|released| released.get(&key)) {
                order.from_device.join(tree);
            }
        }
    }
}
