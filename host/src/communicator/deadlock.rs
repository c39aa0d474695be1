//! Finding ranks that wait for each other.
//!
//! The search is among devices, across communicators: RCCL can also hang when two devices call
//! two communicators in opposite orders.

use super::call::Call;
use super::world::World;
use crate::{Backend, Device, Error};
use std::sync::Arc;

/// A device's call that another device has not answered.
#[derive(Clone, Copy)]
struct Wait {
    world: usize,
    call: Call,
    other_rank: usize,
    waiter: usize,
    awaited: usize,
}

fn identity(device: &Device) -> usize {
    Arc::as_ptr(device.driver()).addr()
}

/// Extends `path`, which has reached `device`, to a cycle, and gives where in it that begins.
fn find_cycle(
    waits: &[Wait],
    device: usize,
    path: &mut Vec<Wait>,
    seen: &mut Vec<usize>,
) -> Option<usize> {
    if seen.contains(&device) {
        return path.iter().position(|wait| wait.waiter == device);
    }
    seen.push(device);
    waits.iter().filter(|wait| wait.waiter == device).find_map(|&wait| {
        path.push(wait);
        find_cycle(waits, wait.awaited, path, seen).or_else(|| path.pop().and(None))
    })
}

/// Fails the worlds of a cycle of waits that `device` leads to, if there is one.
pub(super) fn fail_cycle_from(device: &Device) {
    World::with_all(|worlds| {
        let mut waits = Vec::new();
        for (world, (shared, state)) in worlds.iter().enumerate() {
            let device_of = |rank| &state.members[&rank].device;
            // The others' calls return at once, so their devices can still answer.
            let blocks = |call: &Call| {
                shared.size == 1 || device_of(call.rank).driver().backend() == Backend::Simulator
            };
            let open = state.ledger.waits().filter(|it| state.check().is_ok() && blocks(it.0));
            waits.extend(open.map(|(&call, other_rank)| {
                let [waiter, awaited] = [call.rank, other_rank].map(device_of).map(identity);
                Wait { world, call, other_rank, waiter, awaited }
            }));
        }
        let mut path = Vec::new();
        let Some(start) = find_cycle(&waits, identity(device), &mut path, &mut Vec::new()) else {
            return;
        };
        let error = Error::Communication(describe(&path[start..]));
        for wait in &path[start..] {
            let (world, state) = &mut worlds[wait.world];
            world.fail(state, error.clone());
        }
    });
}

fn describe(cycle: &[Wait]) -> String {
    let steps = Vec::from_iter(cycle.iter().map(|Wait { call, other_rank, .. }| {
        format!("rank {} waits in {call} for rank {other_rank}", call.rank)
    }));
    let remedy = if cycle.iter().any(|wait| wait.world != cycle[0].world) {
        "these are calls of different communicators, which every device must use in one order"
    } else if cycle.iter().all(|wait| wait.call.route().is_some()) {
        "put each rank's sends and receives in one `Group`"
    } else {
        "make the same collective calls on every rank, in the same order"
    };
    format!("ranks wait for each other: {}; {remedy}", steps.join(", and "))
}
