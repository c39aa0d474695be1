//! Code that builds, and is slower than its author would think.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use wavesmith_object::Arch;

/// In the order in which `wavesmith.allow` numbers them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Lint {
    ScratchInLoop,
    FailedUnroll,
}

impl Lint {
    pub(crate) const ALL: [Self; 2] = [Self::ScratchInLoop, Self::FailedUnroll];

    /// As `#[kernel(allow(...))]` spells it.
    fn name(self) -> &'static str {
        match self {
            Self::ScratchInLoop => "scratch_in_loop",
            Self::FailedUnroll => "failed_unroll",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Warning {
    pub(crate) lint: Lint,
    pub(crate) kernel: String,
    place: String,
    /// What follows the kernel's name.
    text: String,
}

impl Warning {
    pub(crate) fn new(lint: Lint, kernel: &str, place: String, text: &str) -> Self {
        Self { lint, kernel: kernel.to_owned(), place, text: text.to_owned() }
    }
}

/// One line for each place and cause, however many kernels and architectures share them.
pub(crate) fn lines<'a>(all: impl IntoIterator<Item = (Arch, &'a [Warning])>) -> Vec<String> {
    let mut groups = BTreeMap::<_, (BTreeSet<_>, BTreeSet<_>)>::new();
    for (arch, warnings) in all {
        for Warning { lint, kernel, place, text } in warnings {
            let (kernels, archs) = groups.entry((place, *lint, text)).or_default();
            kernels.insert(kernel.as_str());
            archs.insert(arch.name());
        }
    }
    let lines = groups.into_iter().map(|((place, lint, text), (kernels, archs))| {
        let (first, archs) = (kernels.first().unwrap_or(&""), Vec::from_iter(archs).join(", "));
        let others = match kernels.len() - 1 {
            0 => String::new(),
            others => format!(", like {others} more,"),
        };
        let name = lint.name();
        format!("{place}: on {archs}, kernel `{first}`{others} {text}. `#[kernel(allow({name}))]` silences this")
    });
    lines.collect()
}
