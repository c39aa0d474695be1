//! What one build of a kernel did in one rehearsal.

use crate::memory::Overlay;
use crate::{Finding, FindingKind};
use std::fmt;

pub(super) struct Outcome {
    pub(super) ending: Ending,
    pub(super) writes: Overlay,
    pub(super) instructions: u64,
}

pub(super) enum Ending {
    Returned,
    /// At this file and line.
    Panicked(String),
    Stopped(Box<Finding>),
}

impl Ending {
    /// Whether Rust could tell the two apart. Any fault leaves the rest to chance.
    pub(super) fn differs_from(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Returned, Self::Returned) | (Self::Stopped(_), Self::Stopped(_)) => false,
            (Self::Panicked(ours), Self::Panicked(theirs)) => ours != theirs,
            (Self::Returned | Self::Panicked(_) | Self::Stopped(_), _) => true,
        }
    }

    pub(super) fn has_returned(&self) -> bool {
        matches!(self, Self::Returned)
    }

    pub(super) fn fault(&self) -> Option<&Finding> {
        match self {
            Self::Stopped(finding) => Some(finding),
            Self::Returned | Self::Panicked(_) => None,
        }
    }

    pub(super) fn is(&self, kind: FindingKind) -> bool {
        self.fault().is_some_and(|finding| finding.kind == kind)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned => f.write_str("runs to its end"),
            Self::Panicked(place) => write!(f, "panics at {place}"),
            Self::Stopped(_) if self.is(FindingKind::NeverEnds) => f.write_str("never ends"),
            Self::Stopped(finding) => {
                write!(f, "faults ({}", finding.kind)?;
                if let (Some(file), Some(line)) = (&finding.origin.file, finding.origin.line) {
                    write!(f, " at {file}:{line}")?;
                }
                f.write_str(")")
            }
        }
    }
}
