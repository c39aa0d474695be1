//! What one worker's checks have found.

use crate::dispatch::{Event, Site};
use crate::levels::Levels;
use crate::{FindingKind, Level};

const MAX_WARNINGS: usize = 32;

#[derive(Default)]
pub(crate) struct Findings {
    /// The first error. The wave goes on to the end of its turn, and then the launch stops.
    pub(crate) error: Option<Box<Event>>,
    pub(crate) warnings: Vec<Event>,
    levels: Levels,
}

impl Findings {
    pub(crate) fn new(levels: Levels) -> Self {
        Self { levels, ..Self::default() }
    }

    /// Records an error, or a warning unless its instruction has one of that kind already.
    #[cold]
    pub(super) fn add(
        &mut self,
        is_error: bool,
        kind: FindingKind,
        site: Site,
        describe: &dyn Fn(&mut Event),
    ) {
        // A warning that is denied lets the launch end, as it may yet turn out to be noise.
        let is_error = match self.levels.of(kind) {
            Some(Level::Allow) => return,
            Some(Level::Warn) => false,
            Some(Level::Deny) | None => is_error,
        };
        let is_new = if is_error { self.error.is_none() } else { self.has_room_for(kind, site) };
        if is_new {
            let mut event = site.event(kind, "");
            describe(&mut event);
            if is_error { self.error = Some(event) } else { self.warnings.push(*event) }
        }
    }

    fn has_room_for(&self, kind: FindingKind, site: Site) -> bool {
        let is_known = |known: &Event| known.kind == kind && known.site.pc == site.pc;
        self.warnings.len() < MAX_WARNINGS && !self.warnings.iter().any(is_known)
    }

    /// Takes another worker's warnings, and keeps them all in the order of the code.
    pub(crate) fn merge(&mut self, other: Self) {
        for warning in other.warnings {
            if self.has_room_for(warning.kind, warning.site) {
                self.warnings.push(warning);
            }
        }
        self.warnings.sort_by_key(|warning| warning.site.pc);
    }
}
