//! Whether two unordered accesses are a race, and how to say so.

use super::shadow::Record;
use super::{Findings, Sanitizer};
use crate::code::Action;
use crate::dispatch::Site;
use crate::memory::LINE_BYTES;
use crate::{FindingKind, Space};
use wavesmith_object::Scope;

/// An access, by what it may safely race with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Read,
    Write,
    /// A store of foreign code, on an architecture whose atomic stores look the same.
    UnknownWrite,
    GroupRead,
    GroupWrite,
    DeviceRead,
    DeviceWrite,
}

impl Kind {
    pub(super) fn new(writes: bool, scope: Option<Scope>) -> Self {
        let [read, write] = match scope {
            None | Some(Scope::Wave) => [Self::Read, Self::Write],
            Some(Scope::Workgroup) => [Self::GroupRead, Self::GroupWrite],
            Some(_) => [Self::DeviceRead, Self::DeviceWrite],
        };
        if writes { write } else { read }
    }

    #[inline(always)]
    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::UnknownWrite | Self::GroupWrite | Self::DeviceWrite)
    }

    /// Whether an earlier access of another kind is no longer worth remembering.
    #[inline(always)]
    pub(super) fn supersedes(self, earlier: Self) -> bool {
        self == earlier
            || self == Self::Write
            || (self, earlier) == (Self::UnknownWrite, Self::Read)
    }

    /// Whether it may be atomic towards a wave of the same workgroup, or of another.
    #[inline(always)]
    fn is_atomic(self, same_group: bool) -> bool {
        match self {
            Self::Read | Self::Write => false,
            Self::GroupRead | Self::GroupWrite => same_group,
            Self::UnknownWrite | Self::DeviceRead | Self::DeviceWrite => true,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write | Self::UnknownWrite => "write",
            Self::GroupRead => "workgroup-scope atomic read",
            Self::GroupWrite => "workgroup-scope atomic write",
            Self::DeviceRead => "atomic read",
            Self::DeviceWrite => "atomic write",
        }
    }
}

impl Sanitizer<'_> {
    /// Judges two unordered accesses to a line, of which at least one writes.
    #[inline(always)]
    pub(super) fn judge(
        &self,
        pair: [&Record; 2],
        space: Space,
        line: u64,
        findings: &mut Findings,
    ) {
        let [new, old] = pair;
        let same_group = new.group == old.group;
        let are_unknown = new.kind == Kind::UnknownWrite && old.kind == Kind::UnknownWrite;
        if are_unknown || !new.kind.is_atomic(same_group) || !old.kind.is_atomic(same_group) {
            let is_certain =
                !self.is_foreign || !same_group && !are_unknown && !new.stores_the_same_as(old);
            self.report(pair, is_certain, (space, line), findings);
        }
    }

    #[cold]
    fn report(
        &self,
        pair: [&Record; 2],
        is_certain: bool,
        at: (Space, u64),
        findings: &mut Findings,
    ) {
        let [new, old] = pair;
        let (byte, same_group) = ((new.bytes & old.bytes).trailing_zeros(), new.group == old.group);
        let [read, write] = if new.kind.writes() { [old, new] } else { [new, old] };
        let is_poll = !same_group
            && matches!(read.kind, Kind::Read | Kind::GroupRead)
            && write.kind.is_atomic(false)
            && (read.kind == Kind::GroupRead || self.is_poll(read));
        let (kind, [first, second]) = if is_poll {
            (FindingKind::CachedPoll, [read, write])
        } else {
            (FindingKind::Race, pair)
        };
        let site = Site { group: first.group, wave: first.wave, lane: 0, pc: first.pc };
        findings.add(is_certain, kind, site, &|event| {
            (event.site, event.other) = (self.site_of(first, byte), Some(self.site_of(second, byte)));
            event.address = Some((at.0, at.1 * LINE_BYTES + u64::from(byte)));
            let (this, that) = (first.kind.name(), second.kind.name());
            let (whose, remedy) = match same_group {
                true => ("wave", "put a barrier between them, or make both atomic"),
                false => ("workgroup", "use device-scope atomics, with a release and an acquire for other data"),
            };
            let doubt = match is_certain {
                true => "",
                false if new.stores_the_same_as(old) => ", though both store the same value",
                false => ", unless both are atomics, which look the same here",
            };
            event.message = match is_poll {
                true => "this load lacks the cache bits to see another workgroup's write, so on a GPU it \
                         may read the old value for ever; use an atomic load of device scope"
                    .into(),
                false => format!("nothing orders this {this} and another {whose}'s {that}{doubt}; {remedy}"),
            };
        });
    }

    fn is_poll(&self, record: &Record) -> bool {
        let found = self.dispatch.instruction(record.pc);
        found.is_some_and(|(function, at)| {
            function.notes(&self.dispatch.program.object).list[at].polls
        })
    }

    /// The lane that touched one byte of a record, if that was kept.
    pub(super) fn site_of(&self, record: &Record, byte: u32) -> Site {
        let action =
            self.dispatch.instruction(record.pc).map(|(function, at)| &function.ops[at].action);
        let lane = match action {
            Some(Action::Memory(op)) if record.knows_lanes() && op.form.is_none() => {
                byte.saturating_add_signed(record.position.into()) / op.bytes
            }
            _ => Site::ANY_LANE,
        };
        Site { group: record.group, wave: record.wave, lane: lane as u8, pc: record.pc }
    }
}
