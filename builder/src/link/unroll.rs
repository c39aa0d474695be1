//! Turning calls of `wavesmith.unroll` into hints on the loops around them, and finding those that
//! came to nothing.

use super::{calls_to, with_callees};
use crate::report::place_of;
use crate::report::warning::{Lint, Warning};
use std::collections::HashMap;
use wavesmith_object::Frame;
use wavesmith_toolchain::llvm::flow::{Loop, loops};
use wavesmith_toolchain::llvm::{Function, Instruction, Module};

const FULL: &str = "llvm.loop.unroll.full";
const COUNT: &str = "llvm.loop.unroll.count";
/// Gives a request's place in the list. The optimiser takes it away with the loop, or leaves it.
const NUMBER: &str = "wavesmith.request";

const NO_LOOP: &str = "calls `tuning::unroll` outside any loop, where it does nothing";
const NOT_FULLY: &str = "does not unroll this loop, as its number of trips is no constant or is too \
    large; give it a constant bound, or use `tuning::unroll_by`";
const NOT_PARTLY: &str = "does not unroll this loop. With a barrier or a wave operation in it, its \
    number of trips must be a known multiple of the factor";

/// What authors have asked for in their own code.
pub(super) struct Requests {
    places: Vec<String>,
    /// The name of the function and the place, for each that is in no loop.
    stray: Vec<(String, String)>,
}

pub(super) fn attach_hints(module: &Module) -> Requests {
    let (mut known, mut places, mut stray) = (HashMap::new(), Vec::new(), Vec::new());
    for call in calls_to(module, "wavesmith.unroll") {
        let function = call.block().function();
        let around = known.entry(function).or_insert_with(|| loops(function)).iter();
        let innermost =
            around.filter(|l| l.blocks.contains(&call.block())).min_by_key(|l| l.blocks.len());
        let place = place_of(call).filter(|_| is_the_authors(call));
        if let (Some(Loop { latches, .. }), Some(count)) = (innermost, call.operands()[0].as_int())
        {
            let (count, number) = ([count as u32], [places.len() as u32]);
            let mut hints: Vec<(_, &[u32])> = match count {
                [0] => vec![(FULL, &[])],
                [1] => vec![("llvm.loop.unroll.disable", &[])],
                _ => vec![(COUNT, &count)],
            };
            hints.extend(place.is_some().then_some((NUMBER, &number[..])));
            places.extend(place);
            Instruction::set_loop_hints(latches, &hints);
        } else {
            stray.extend(place.map(|place| (function.name(), place)));
        }
        call.discard();
    }
    Requests { places, stray }
}

/// The libraries' own requests are no business of an author's.
fn is_the_authors(call: Instruction<'_>) -> bool {
    let is_library = |file: &std::path::Path| file.starts_with(Frame::LIBRARY_PREFIX);
    let mut files = call.frames().into_iter().map(|(file, _)| file);
    let caller = files.find(|it| !(is_library(it) && it.iter().any(|part| part == "tuning")));
    caller.is_some_and(|it| !is_library(&it))
}

impl Requests {
    /// The step after the optimiser.
    pub(super) fn unmet(&self, module: &Module) -> Vec<Warning> {
        if self.places.is_empty() && self.stray.is_empty() {
            return Vec::new();
        }
        let mut warnings = Vec::new();
        for kernel in module.functions().into_iter().filter(|it| it.is_kernel()) {
            let unmet = with_callees(kernel).into_iter().flat_map(|it| self.unmet_in(it));
            warnings.extend(unmet.map(|(place, text)| {
                Warning::new(Lint::FailedUnroll, &kernel.name(), place.clone(), text)
            }));
        }
        warnings
    }

    fn unmet_in(&self, function: Function<'_>) -> Vec<(&String, &'static str)> {
        let left = function.blocks().into_iter().map(|it| it.terminator()).filter_map(|latch| {
            let place = self.places.get(*latch.loop_hint(NUMBER)?.first()? as usize)?;
            let mut hints = [(FULL, NOT_FULLY), (COUNT, NOT_PARTLY)].into_iter();
            Some((place, hints.find(|(hint, _)| latch.loop_hint(hint).is_some())?.1))
        });
        let stray = self.stray.iter().filter(|(name, _)| *name == function.name());
        left.chain(stray.map(|(_, place)| (place, NO_LOOP))).collect()
    }
}
