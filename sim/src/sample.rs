//! Estimates a launch from some of its workgroups, whose writes are kept aside and then dropped.

use crate::dispatch::Dispatch;
use crate::error::{Error, Result};
use crate::estimate::{self, Plan};
use crate::exec::{self, Part};
use crate::{Launch, Module, Report, verify};

/// Workgroups from all over the grid run whole, until they have taken this many instructions.
const SPREAD_INSTRUCTIONS: u64 = 200_000;
const SPREAD_GROUPS: [u32; 2] = [4, 64];
/// The instructions that the neighbours share which show what the L2 saves. Each is cut short when
/// it has had its part.
const WINDOW_INSTRUCTIONS: u64 = 1_000_000;

pub(crate) fn run(
    module: &Module,
    launch: &Launch<'_>,
    dispatch: &Dispatch<'_>,
    plan: Plan,
) -> Result<Report> {
    if launch.is_cooperative {
        let reason = "the workgroups of a cooperative launch wait for each other; run it whole";
        return Err(Error::InvalidLaunch(reason.into()));
    }
    let mut whole = Part::new(dispatch, plan);
    for (count, group) in (0..).zip(spread(dispatch.group_count())) {
        if count >= SPREAD_GROUPS[0] && whole.instructions() >= SPREAD_INSTRUCTIONS {
            break;
        }
        whole.run(group, u64::MAX)?;
    }
    if let Some(place) = verify::panic_in(module, launch, whole.overlay()) {
        return Err(Error::InvalidLaunch(format!(
            "`{}` panicked at {place} in a sample of its workgroups; run it whole for the message",
            launch.kernel
        )));
    }
    let (mut window, round) =
        (Part::new(dispatch, plan), plan.round().min(plan.window().len() as u32));
    let mut all_ended = true;
    for (count, group) in (0_u32..).zip(plan.window()) {
        // A later round finds in the L2 what an earlier one left, but only if that one ran to its end.
        if count != 0
            && count.is_multiple_of(round)
            && (!all_ended || window.instructions() > WINDOW_INSTRUCTIONS / 2)
        {
            break;
        }
        all_ended &= window.run(group, WINDOW_INSTRUCTIONS / u64::from(round))?;
    }
    let (counters, recording) = whole.finish();
    let estimate =
        estimate::estimate(dispatch, &plan, &recording.with_requests_of(window.finish().1));
    Ok(exec::report(dispatch, counters, Vec::new(), Some(estimate)))
}

/// Different workgroups, of which any first few lie evenly over the grid. Multiples of the golden
/// ratio do that, and keep in step with no length of row.
fn spread(groups: u32) -> impl Iterator<Item = u32> {
    let most = SPREAD_GROUPS[1];
    let place = |turn: u32| turn.wrapping_mul(0x9e37_79b9).wrapping_add(1 << 31);
    let mut order = Vec::from_iter(0..groups.min(most));
    if groups <= most {
        order.sort_by_key(|&group| place(group));
    } else {
        order
            .iter_mut()
            .for_each(|turn| *turn = ((u64::from(place(*turn)) * u64::from(groups)) >> 32) as u32);
    }
    let mut seen = std::collections::HashSet::new();
    order.into_iter().filter(move |&group| seen.insert(group))
}
