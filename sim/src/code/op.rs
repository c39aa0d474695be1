//! A decoded instruction.

use super::{Form, MemoryOp, ScalarLoad};
use crate::FindingKind;
use crate::isa::Compute;
use crate::isa::registers::Registers;
use crate::isa::scalar::{ScalarOp, ScalarSource};
use crate::isa::vector::VectorOp;

/// Gives the address that a wave goes on at, unless that is the next.
pub(crate) type Destination = dyn Fn(&mut Registers) -> Option<u64> + Send + Sync;

pub(crate) struct Op {
    pub(crate) action: Action,
    pub(crate) class: Class,
    /// Its address in the image.
    pub(crate) pc: u32,
}

#[repr(u8)]
pub(crate) enum Action {
    Nothing,
    /// The commonest kinds of [`Compute`] stand here, which saves the executor a branch.
    Scalar(ScalarOp),
    Vector(VectorOp),
    Compute(Compute),
    /// Goes to an image address, whose `index` is known if it is in the same function.
    Branch {
        condition: Condition,
        target: u32,
        index: Option<u32>,
    },
    /// Goes to a GPU address, if any, after writing the address of the next instruction to `link`.
    Jump {
        target: Option<ScalarSource>,
        link: u8,
        next: u64,
    },
    /// Goes to the GPU address that it gives, if any, and may change registers on the way.
    Fork(Box<Destination>),
    Memory(Box<MemoryOp>),
    ScalarLoad(ScalarLoad),
    /// `s_barrier` does both; gfx12 has an instruction for each.
    Barrier {
        signal: bool,
        wait: bool,
    },
    /// Writes what a register learns of the barrier: whether no wave has signalled it, which comes
    /// before a signal, or else its whole state.
    BarrierState {
        to: u8,
        is_first: bool,
    },
    /// `ds_gws_barrier`, whose row holds how many other waves take part.
    GridBarrier(u16),
    Sleep,
    End,
    /// Stops the launch, if a wave gets here.
    Fail(FindingKind, Box<str>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Condition {
    Always,
    Scc(bool),
    /// Whether the lane mask in this scalar register has any lane on.
    Any(u8, bool),
}

/// The classes of [`InstructionCounts`](crate::InstructionCounts). Those with lanes come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    VectorAlu,
    Matrix,
    VectorMemory,
    Lds,
    ScalarAlu,
    ScalarMemory,
    Branch,
    Other,
}

impl Class {
    pub(super) fn of(name: &str, action: &Action) -> Self {
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        match action {
            _ if is(&["ds_"]) => Self::Lds,
            Action::Compute(_) if is(&["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"]) => Self::Matrix,
            Action::Scalar(_) | Action::Vector(_) | Action::Compute(_) if is(&["v_"]) => {
                Self::VectorAlu
            }
            Action::Scalar(_) | Action::Compute(_) | Action::Jump { target: None, .. } => {
                Self::ScalarAlu
            }
            Action::Memory(op) if matches!(op.form.as_deref(), Some(Form::Scalar { .. })) => {
                Self::ScalarMemory
            }
            Action::Memory(_) => Self::VectorMemory,
            Action::ScalarLoad(_) => Self::ScalarMemory,
            Action::Branch { .. } | Action::Jump { .. } | Action::Fork(_) => Self::Branch,
            _ => Self::Other,
        }
    }

    #[inline(always)]
    pub(crate) fn has_lanes(self) -> bool {
        self <= Self::Lds
    }
}
