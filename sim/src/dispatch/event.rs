//! Faults and warnings as the executor raises them, before source lines are looked up.

use super::Dispatch;
use crate::{Finding, FindingKind, Origin, Space, memory};
use wavesmith_object::Lines;

/// An instruction as run by one lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Site {
    pub(crate) group: u32,
    pub(crate) wave: u8,
    pub(crate) lane: u8,
    pub(crate) pc: u32,
}

#[derive(Debug)]
pub(crate) struct Event {
    pub(crate) kind: FindingKind,
    pub(crate) message: String,
    pub(crate) site: Site,
    pub(crate) other: Option<Site>,
    pub(crate) address: Option<(Space, u64)>,
}

/// The result of anything that can stop the launch.
pub(crate) type Step<T = ()> = Result<T, Box<Event>>;

impl Site {
    /// The lane of an access of which only the wave was recorded.
    pub(crate) const ANY_LANE: u32 = 64;

    pub(crate) fn in_lane(self, lane: u32) -> Self {
        Self { lane: lane as u8, ..self }
    }

    #[cold]
    pub(crate) fn event(self, kind: FindingKind, message: impl Into<String>) -> Box<Event> {
        Box::new(Event { kind, message: message.into(), site: self, other: None, address: None })
    }

    fn origin(self, dispatch: &Dispatch<'_>, lines: &Lines<'_>) -> Origin {
        let item =
            u32::from(self.wave) * dispatch.wave_size + u32::from(self.lane) % Self::ANY_LANE;
        let found = dispatch.instruction(self.pc);
        let frame = lines.user_frame(self.pc.into());
        Origin {
            workgroup: super::position(self.group, dispatch.workgroups),
            work_item: super::position(item, dispatch.workgroup_size),
            is_wave: u32::from(self.lane) == Self::ANY_LANE,
            pc: self.pc.into(),
            instruction: found.map_or("no instruction", |(function, at)| function.text(at)).into(),
            line: frame.as_ref().map(|frame| frame.line),
            file: frame.map(|frame| frame.file),
        }
    }
}

impl Event {
    pub(crate) fn at(mut self: Box<Self>, space: Space, address: u64) -> Box<Self> {
        self.address = Some((space, address));
        self
    }

    /// Whether it is only `core` copying padding or spare room, which no author can change.
    pub(crate) fn is_noise(&self, lines: &Lines<'_>) -> bool {
        self.kind == FindingKind::Uninitialized
            && matches!(self.address, Some((Space::Scratch, _)))
            && lines.is_in_library(self.site.pc.into())
    }

    pub(crate) fn into_finding(self, dispatch: &Dispatch<'_>, lines: &Lines<'_>) -> Finding {
        let global = self.address.filter(|(space, _)| *space == Space::Global);
        Finding {
            kind: self.kind,
            kernel: dispatch.kernel.name.clone(),
            message: self.message,
            origin: self.site.origin(dispatch, lines),
            other: self.other.map(|site| site.origin(dispatch, lines)),
            address: self.address,
            allocation: global.and_then(|(_, address)| memory::nearest(address)),
        }
    }
}
