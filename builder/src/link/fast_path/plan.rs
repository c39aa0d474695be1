//! Choosing what the fast path assumes, and whether it is worth having.

use super::guard::{Guard, ROOMY};
use super::narrow::{Change, Narrowing};
use super::proof::{Need, Source};
use super::shape::Shape;
use super::survey::{Rounds, Survey};
use wavesmith_toolchain::llvm::Module;

/// The instructions that a second copy of a kernel has to save in each wave, beyond its guard's.
const LEAST_GAIN: usize = 4;
/// They also have to be one in so many of the kernel's.
const LEAST_SHARE: usize = 40;
/// What it saves not to set up a loop over several axes.
const ONE_ROUND_GAIN: usize = 20;

pub(super) struct Plan<'m> {
    pub(super) survey: Survey<'m>,
    pub(super) guard: Guard,
    pub(super) narrowings: Vec<Narrowing<'m>>,
}

impl<'m> Plan<'m> {
    pub(super) fn of(module: &'m Module, shape: &Shape<'m>) -> Option<Self> {
        let one_round =
            shape.strides_in_several_axes().then(|| Survey::of(module, shape, Rounds::One));
        let one_round = one_round.flatten();
        let mut gain = if one_round.is_some() { ONE_ROUND_GAIN } else { 0 };
        let mut survey = one_round.or_else(|| Survey::of(module, shape, Rounds::Any))?;
        let mut candidates = std::mem::take(&mut survey.narrowings);
        let atoms = &survey.prover.atoms;
        let (mut guard, mut narrowings) = (std::mem::take(&mut survey.guard), Vec::new());
        gain += survey.decided.keys().map(|&block| 2 * shape.frequency(block)).sum::<usize>();

        // Addresses come first, as they show which arguments are sizes.
        candidates.sort_by_key(|(it, _)| !it.is_for_address());
        for (narrowing, needs) in candidates {
            let is_address = narrowing.is_for_address();
            let is_acceptable = |need| match need {
                Need::Small(atom) => {
                    let is_size = atoms.get(atom).source != Some(Source::Argument);
                    is_address || is_size || guard.small.contains(&atom)
                }
                Need::Natural(guess) => {
                    is_address && guess.as_linear().is_some() && guess.offset() >= ROOMY
                        || guard.implies(&guess, atoms)
                }
            };
            if needs.iter().all(is_acceptable) && guard.try_add(&needs, atoms) {
                if !matches!(narrowing.change, Change::Truncation) {
                    gain += shape.frequency(narrowing.instruction.block());
                }
                narrowings.push(narrowing);
            }
        }
        let least_gain = LEAST_GAIN.max(shape.work() / LEAST_SHARE);
        (gain >= guard.cost() + least_gain).then_some(Self { survey, guard, narrowings })
    }
}
