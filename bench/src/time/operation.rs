//! What is timed, how much work it is, and how fast it should be.

use super::inputs::Inputs;
use clap::ValueEnum;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Operation {
    /// The driver's own copy
    Copy,
    /// x + y
    Add,
    /// The sum of x
    Sum,
    /// The sum of each column
    #[value(name = "sum-axis-0")]
    SumAxis0,
    /// The sum of each row
    #[value(name = "sum-axis-1")]
    SumAxis1,
    /// One row added to each row
    AddRow,
    /// A transposed copy
    Transpose,
    /// The inclusive running sum
    Scan,
    /// The positive half, in order
    Filter,
    /// 256 bins
    Histogram,
    /// u32 keys
    Sort,
    /// Square matrices, with a quarter of the side
    Multiply,
    /// The sum of x * y + z, by a user's map-reduce
    Fused,
}

/// What a target is measured against.
#[derive(Clone, Copy)]
pub(super) enum Rival {
    Fastest,
    Peer(&'static str),
    Copy,
}

impl Operation {
    pub(super) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// The billions of units in one run, and what a second of them is called. Bytes are the fewest
    /// that must be read and written.
    pub(super) fn work(self, inputs: &Inputs) -> (f64, &'static str) {
        let len = inputs.x.len() as f64 / 1e9;
        let bytes = match self {
            Self::Sum | Self::SumAxis0 | Self::SumAxis1 | Self::Histogram => 4.0,
            Self::Filter => 6.0,
            Self::Copy | Self::AddRow | Self::Transpose | Self::Scan | Self::Sort => 8.0,
            Self::Add | Self::Fused => 12.0,
            Self::Multiply => return (2.0 * inputs.factor_side().pow(3) as f64 / 1e9, "GFLOP/s"),
        };
        (bytes * len, "GB/s")
    }

    /// The least speed, as a multiple of a rival's.
    pub(super) fn target(self) -> Option<(f64, Rival)> {
        Some(match self {
            Self::Copy => return None,
            Self::Add => (1.0, Rival::Fastest),
            Self::Sum | Self::Scan => (1.0, Rival::Peer("CUB")),
            Self::SumAxis0 | Self::SumAxis1 => (0.98, Rival::Fastest),
            Self::AddRow => (1.15, Rival::Peer("PyTorch")),
            Self::Transpose => (0.9, Rival::Copy),
            Self::Filter | Self::Histogram => (0.95, Rival::Peer("CUB")),
            Self::Sort => (0.8, Rival::Peer("CUB")),
            Self::Multiply => (0.8, Rival::Peer("cuBLAS")),
            Self::Fused => (2.0, Rival::Peer("PyTorch")),
        })
    }
}
