//! An estimate by line of source.

use super::{Cost, Estimate};
use std::collections::BTreeMap;
use wavesmith_object::CodeObject;

/// What one line of the author's source costs, with all that is inlined into it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LineCost {
    /// The source file, or nothing for code that has no line.
    pub file: String,
    /// The line, counted from 1; 0 if unknown.
    pub line: u32,
    /// The cost.
    pub cost: Cost,
}

impl Estimate {
    /// The lines of source that ran, costliest first. `object` is the one that was launched.
    pub fn lines(&self, object: &CodeObject) -> Vec<LineCost> {
        let (places, mut costs) = (object.lines(), BTreeMap::<_, Cost>::new());
        for instruction in &self.instructions {
            let place = places.user_frame(instruction.address).map(|it| (it.file, it.line));
            *costs.entry(place.unwrap_or_default()).or_default() += instruction.cost;
        }
        let mut lines = Vec::from_iter(costs.into_iter().map(|((file, line), cost)| LineCost {
            file,
            line,
            cost,
        }));
        lines.sort_by(|a, b| b.cost.seconds().total_cmp(&a.cost.seconds()));
        lines
    }
}
