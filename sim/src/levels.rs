//! The user's choice of what each kind of report does.

use crate::{Error, FindingKind};
use wavesmith_object::Demangled;

/// What a report does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// Nothing.
    Allow,
    /// It is listed, and the launch goes on.
    Warn,
    /// The launch fails.
    Deny,
}

/// A [`Level`] for some of the sanitizer's reports.
///
/// Where several rules apply, one that names a kernel wins, then one that names a kind, then the
/// later one.
///
/// ```
/// use wavesmith_sim::{Level, Options, Rule};
///
/// let mut options = Options::default();
/// options.rules.push(Rule::new(Level::Deny, "all")?);
/// options.rules.push(Rule::new(Level::Warn, "race@visit_neighbours")?);
/// assert!(Rule::new(Level::Allow, "out_of_bounds").is_err());
/// # Ok::<(), wavesmith_sim::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    level: Level,
    kind: Option<FindingKind>,
    kernel: Option<String>,
}

/// The reports after which a kernel can go on. The others are always errors.
const ADJUSTABLE: [(&str, FindingKind); 10] = [
    ("race", FindingKind::Race),
    ("barrier_mismatch", FindingKind::BarrierMismatch),
    ("divergent_barrier", FindingKind::DivergentBarrier),
    ("unfinished_barrier", FindingKind::UnfinishedBarrier),
    ("cached_poll", FindingKind::CachedPoll),
    ("stale_scalar_load", FindingKind::StaleScalarLoad),
    ("missing_wait", FindingKind::MissingWait),
    ("fine_grained_atomic", FindingKind::FineGrainedAtomic),
    ("uninitialized", FindingKind::Uninitialized),
    ("inactive_lane", FindingKind::InactiveLane),
];

impl Rule {
    /// `reports` is `KIND` or `KIND@KERNEL`. A kind is a [`FindingKind`] in snake case, or `all`. A C++
    /// kernel goes by its mangled name, or by its plain one without template arguments.
    pub fn new(level: Level, reports: &str) -> Result<Self, Error> {
        let (kind, kernel) =
            reports.split_once('@').map_or((reports, None), |it| (it.0, Some(it.1)));
        let name = kind.replace('-', "_");
        let kind = ADJUSTABLE.iter().find(|known| known.0 == name).map(|known| known.1);
        if kind.is_none() && name != "all" || kernel == Some("") {
            let kinds = ADJUSTABLE.map(|known| known.0).join(", ");
            return Err(Error::InvalidOption(format!(
                "`{reports}` names no report whose level can change; write KIND or KIND@KERNEL, \
                 where KIND is all or one of {kinds}"
            )));
        }
        Ok(Self { level, kind, kernel: kernel.map(str::to_owned) })
    }

    fn covers(&self, kernel: &str) -> bool {
        self.kernel.as_ref().is_none_or(|wanted| Demangled(kernel).answers_to(wanted))
    }
}

/// The rules as they apply to one kernel.
#[derive(Clone, Copy, Default)]
pub(crate) struct Levels([Option<Level>; ADJUSTABLE.len()]);

impl Levels {
    pub(crate) fn new(rules: &[Rule], kernel: &str) -> Self {
        let rules: Vec<_> = rules.iter().filter(|rule| rule.covers(kernel)).collect();
        Self(ADJUSTABLE.map(|(_, kind)| {
            let own = rules.iter().filter(|rule| rule.kind.is_none_or(|named| named == kind));
            own.max_by_key(|rule| (rule.kernel.is_some(), rule.kind.is_some()))
                .map(|rule| rule.level)
        }))
    }

    pub(crate) fn of(&self, kind: FindingKind) -> Option<Level> {
        self.0[ADJUSTABLE.iter().position(|known| known.1 == kind)?]
    }
}
