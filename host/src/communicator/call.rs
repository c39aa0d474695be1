//! One rank's part in an operation.

use super::reduction::Arithmetic;
use std::{any::TypeId, fmt, panic::Location};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    AllReduce(Arithmetic),
    Reduce { arithmetic: Arithmetic, root: usize },
    Broadcast { root: usize },
    AllGather,
    ReduceScatter(Arithmetic),
    Send { peer: usize },
    Receive { peer: usize },
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) rank: usize,
    pub(super) operation: Operation,
    pub(super) element: TypeId,
    pub(super) element_name: &'static str,
    /// The elements and bytes of its shorter buffer, which is one rank's share of the longer.
    pub(super) len: usize,
    pub(super) bytes: u64,
    /// Addresses, which are 0 for a buffer that it lacks.
    pub(super) from: u64,
    pub(super) to: u64,
    pub(super) place: &'static Location<'static>,
}

impl Operation {
    /// The rank that it names.
    pub(super) fn other_rank(self) -> Option<usize> {
        match self {
            Self::Reduce { root, .. } | Self::Broadcast { root } => Some(root),
            Self::Send { peer } | Self::Receive { peer } => Some(peer),
            Self::AllReduce(_) | Self::AllGather | Self::ReduceScatter(_) => None,
        }
    }
}

impl Call {
    /// The sender and the receiver, unless it is a collective.
    pub(super) fn route(&self) -> Option<[usize; 2]> {
        match self.operation {
            Operation::Send { peer } => Some([self.rank, peer]),
            Operation::Receive { peer } => Some([peer, self.rank]),
            Operation::AllReduce(_)
            | Operation::Reduce { .. }
            | Operation::Broadcast { .. }
            | Operation::AllGather
            | Operation::ReduceScatter(_) => None,
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by = |arithmetic: Arithmetic| format!(" by {:?}", arithmetic.reduction);
        let (name, detail) = match self.operation {
            Operation::AllReduce(arithmetic) => ("all_reduce", by(arithmetic)),
            Operation::Reduce { arithmetic, root } => {
                ("reduce", format!("{} to rank {root}", by(arithmetic)))
            }
            Operation::Broadcast { root } => ("broadcast", format!(" from rank {root}")),
            Operation::AllGather => ("all_gather", " a rank".into()),
            Operation::ReduceScatter(arithmetic) => {
                ("reduce_scatter", format!(" a rank{}", by(arithmetic)))
            }
            Operation::Send { peer } => ("send", format!(" to rank {peer}")),
            Operation::Receive { peer } => ("receive", format!(" from rank {peer}")),
        };
        let Self { len, element_name, place, .. } = self;
        write!(f, "`{name}` of {len} `{element_name}`{detail} ({place})")
    }
}
