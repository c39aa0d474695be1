//! What the simulator reports about a kernel: faults and warnings.

use crate::AllocationInfo;
use serde::Serialize;
use std::fmt;

/// The kinds of [`Finding`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    /// An access outside every allocation, or past the end of LDS or scratch.
    OutOfBounds,
    /// An access to an allocation that was freed.
    UseAfterFree,
    /// A write to code, constants or kernel arguments.
    ReadOnly,
    /// An access at an address that the instruction cannot use.
    Misaligned,
    /// Two waves reach the same bytes, one of them writing, with nothing to order them.
    Race,
    /// The waves of a workgroup wait at different barriers.
    BarrierMismatch,
    /// A wave reaches a barrier with lanes masked off.
    DivergentBarrier,
    /// A load that may be served from a cache reads another workgroup's flag.
    CachedPoll,
    /// A scalar load reads bytes that the same launch wrote.
    StaleScalarLoad,
    /// A register or LDS is used before the wait for the load that fills it.
    MissingWait,
    /// A float atomic on fine-grained memory, where the hardware drops it.
    FineGrainedAtomic,
    /// A read of memory that nothing has written.
    Uninitialized,
    /// A cross-lane instruction reads a lane that is masked off.
    InactiveLane,
    /// The instruction budget ran out.
    NeverEnds,
    /// The kernel ran `s_trap` or halted.
    Trap,
    /// Bytes that are no instruction, or a jump to somewhere that is not code.
    IllegalInstruction,
    /// An instruction, modifier or mode that the simulator does not model.
    Unsupported,
    /// A wave ends between `s_barrier_signal` and its wait.
    UnfinishedBarrier,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBounds => "access out of bounds",
            Self::UseAfterFree => "use after free",
            Self::ReadOnly => "write to read-only memory",
            Self::Misaligned => "misaligned access",
            Self::Race => "data race",
            Self::BarrierMismatch => "waves at different barriers",
            Self::DivergentBarrier => "barrier with lanes masked off",
            Self::UnfinishedBarrier => "wave ends inside a barrier",
            Self::CachedPoll => "flag polled through a cache",
            Self::StaleScalarLoad => "scalar load of written memory",
            Self::MissingWait => "result used before its wait",
            Self::FineGrainedAtomic => "float atomic on fine-grained memory",
            Self::Uninitialized => "read of uninitialised memory",
            Self::InactiveLane => "read of an inactive lane",
            Self::NeverEnds => "kernel never ends",
            Self::Trap => "trap",
            Self::IllegalInstruction => "illegal instruction",
            Self::Unsupported => "unsupported instruction",
        })
    }
}

/// The memory that an address belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Space {
    /// Memory that every workgroup can reach.
    Global,
    /// A workgroup's local data share.
    Lds,
    /// A work-item's private memory.
    Scratch,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Global => "global",
            Self::Lds => "LDS",
            Self::Scratch => "scratch",
        })
    }
}

/// One instruction as run by one work-item.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The workgroup's position in the grid.
    pub workgroup: [u32; 3],
    /// The work-item's position in its workgroup. For what a whole wave does, its first lane.
    pub work_item: [u32; 3],
    /// Whether only the wave is known, so that `work_item` is just the first of that wave.
    pub is_wave: bool,
    /// The instruction's address in the code object, as a disassembler shows it.
    pub pc: u64,
    /// The instruction's text.
    pub instruction: String,
    /// The source file, if the code object has line tables.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wave = if self.is_wave { "the wave of " } else { "" };
        write!(f, "{wave}work-item {:?} of workgroup {:?}", self.work_item, self.workgroup)?;
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, " at {file}:{line}")?;
        }
        write!(f, " ({:#x}: {})", self.pc, self.instruction)
    }
}

/// A fault that stopped a kernel, or a warning about one that ran to its end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What kind of thing happened.
    pub kind: FindingKind,
    /// The kernel's name.
    pub kernel: String,
    /// What happened, and the remedy.
    pub message: String,
    /// Who did it, and where.
    pub origin: Origin,
    /// The other party: the earlier access of a race, the other barrier, the load not waited for.
    pub other: Option<Origin>,
    /// The memory concerned.
    pub address: Option<(Space, u64)>,
    /// The allocation that holds the address, or the nearest one.
    pub allocation: Option<AllocationInfo>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, kernel, message, origin, .. } = self;
        let kernel = wavesmith_object::Demangled(kernel);
        write!(f, "{kind} in kernel `{kernel}`: {message}\n  by {origin}")?;
        if let Some(other) = &self.other {
            write!(f, "\n  and {other}")?;
        }
        if let Some((space, address)) = self.address {
            write!(f, "\n  {space} address {address:#x}")?;
            if let Some(allocation) = &self.allocation {
                let offset = address.wrapping_sub(allocation.address) as i64;
                write!(f, ", offset {offset} of {allocation}")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Finding {}
