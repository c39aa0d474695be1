//! Matching the calls of the ranks that are in this process.
//!
//! Real GPUs need it too: within a process RCCL writes straight to the peer's buffer, and would
//! overrun one that is shorter than it was told.

use super::call::{Call, Operation};
use std::collections::{BTreeMap, VecDeque};

/// The calls that some rank has yet to answer.
#[derive(Default)]
pub(super) struct Ledger {
    /// By rank. Those at one place in each list belong together.
    collectives: BTreeMap<usize, VecDeque<Call>>,
    /// By sender and receiver. A list has only sends, or only receives.
    messages: BTreeMap<[usize; 2], VecDeque<Call>>,
}

fn compare(earlier: &Call, later: &Call) -> Result<(), String> {
    let (what, remedy) = if later.route().is_none() && earlier.operation != later.operation {
        ("operation", "make the same collective calls on every rank, in the same order")
    } else if earlier.element != later.element {
        ("type", "give both the same type")
    } else if earlier.len != later.len {
        ("length", "give both the same length")
    } else {
        return Ok(());
    };
    let [low, high] = if earlier.rank <= later.rank { [earlier, later] } else { [later, earlier] };
    Err(format!(
        "ranks disagree on the {what}: rank {} calls {low}, but rank {} calls {high}; {remedy}",
        low.rank, high.rank
    ))
}

impl Ledger {
    pub(super) fn admit(&mut self, rank: usize) {
        self.collectives.entry(rank).or_default();
    }

    /// Enters a call. If it was the last of its operation, gives them all: a send and its receive,
    /// or one for each rank in order.
    pub(super) fn add(&mut self, call: Call) -> Result<Option<Vec<Call>>, String> {
        match call.route() {
            Some(route) => self.add_message(route, call),
            None => self.add_collective(call),
        }
    }

    fn add_collective(&mut self, call: Call) -> Result<Option<Vec<Call>>, String> {
        let lists = &mut self.collectives;
        let place = lists[&call.rank].len();
        if let Some(other) = lists.values().find_map(|calls| calls.get(place)) {
            compare(other, &call)?;
        }
        lists.entry(call.rank).or_default().push_back(call);
        let is_whole = lists.values().all(|calls| !calls.is_empty());
        Ok(is_whole.then(|| lists.values_mut().filter_map(VecDeque::pop_front).collect()))
    }

    fn add_message(&mut self, route: [usize; 2], call: Call) -> Result<Option<Vec<Call>>, String> {
        if !route.iter().all(|rank| self.collectives.contains_key(rank)) {
            return Ok(None);
        }
        let open = self.messages.entry(route).or_default();
        let sends = |call: &Call| matches!(call.operation, Operation::Send { .. });
        let Some(&other) = open.front().filter(|other| sends(other) != sends(&call)) else {
            open.push_back(call);
            return Ok(None);
        };
        compare(&other, &call)?;
        open.pop_front();
        Ok(Some(if sends(&call) { vec![call, other] } else { vec![other, call] }))
    }

    /// Each rank that another waits for, with the first call that it has not answered.
    pub(super) fn waits(&self) -> impl Iterator<Item = (&Call, usize)> {
        let open = self.collectives.values().filter(|calls| !calls.is_empty());
        let collectives = open.flat_map(|calls| {
            let others = self.collectives.iter();
            others.filter_map(|(&rank, theirs)| Some((calls.get(theirs.len())?, rank)))
        });
        let firsts = self.messages.values().filter_map(VecDeque::front);
        collectives.chain(firsts.filter_map(|call| Some((call, call.operation.other_rank()?))))
    }
}
