//! A decoded load, store or atomic.

use crate::isa::atomic::Atomic;
use crate::isa::scalar::ScalarSource;

/// A vector memory or LDS instruction.
pub(crate) struct MemoryOp {
    pub(crate) address: Address,
    /// The bytes that each lane moves in each part.
    pub(crate) bytes: u32,
    /// An offset and what happens there. `ds_*2*` and wide buffer instructions have several.
    pub(crate) parts: Vec<(i64, Effect)>,
    /// Whether its cache bits make it reach memory that all workgroups agree on.
    pub(crate) coherent: bool,
    pub(crate) form: Option<Box<Form>>,
}

/// What happens around the access of an instruction that is more than that. Its data then passes
/// through the executor's own rows, from row 0.
pub(crate) enum Form {
    /// What was loaded is stored to LDS.
    IntoLds(MemoryOp),
    /// What was loaded is dealt out to other lanes, from this row on.
    Transposed(Transposition, u16),
    /// One access for the whole wave, with its data in scalar registers. Its address has
    /// `offset * scale` in [`Self::OFFSET_ROW`].
    Scalar { data: u8, words: u8, offset: ScalarSource, scale: u32 },
    /// One atomic for the whole wave, by its number of lanes that are on. All get the old value.
    Count { result: u16 },
    /// Up to 32 words, one for each bit of M0.
    Block,
}

impl Form {
    pub(crate) const OFFSET_ROW: u16 = 6;
}

/// Each group of lanes reads a tile of elements of this many bits, and holds it transposed.
#[derive(Clone, Copy)]
pub(crate) enum Transposition {
    /// `ds_read_*_tr_*`, in groups of 16 lanes.
    Lds(u32),
    /// `global_load_tr_*`, whose addresses are in the first 32 lanes.
    Global(u32),
}

/// Where a lane's address comes from. The `u16`s are rows, and the `u8`s scalar registers.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Address {
    /// 64 bits for each lane, which may point to LDS or scratch if `flat`.
    Pointer {
        row: u16,
        flat: bool,
    },
    /// A 64-bit base, and an unsigned 32-bit offset for each lane.
    Based {
        base: u8,
        row: u16,
    },
    Scratch {
        base: ScalarSource,
        row: Option<u16>,
    },
    Lds {
        row: u16,
    },
    /// LDS from the bits of M0 that are in `mask`, with `stride` bytes for each lane.
    LdsByLane {
        mask: u32,
        stride: u32,
    },
    /// A 64-bit base, with four bytes for each lane.
    ByLane {
        base: u8,
    },
    Buffer {
        descriptor: u8,
        base: ScalarSource,
        index: Option<u16>,
        offset: Option<u16>,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Effect {
    Load { row: u16, extension: Extension },
    Store { row: u16, high: bool },
    Atomic { atomic: Atomic, data: [u16; 2], result: Option<u16> },
}

/// How a load of under four bytes fills its register.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extension {
    pub(crate) signed: bool,
    /// For `d16` loads, whether it fills the high half rather than the low one.
    pub(crate) half: Option<bool>,
    /// Whether a `d16` load clears the other half, as GPUs with ECC registers do.
    pub(crate) clears: bool,
}

pub(crate) struct ScalarLoad {
    pub(crate) destination: u8,
    pub(crate) bytes: u32,
    pub(crate) signed: bool,
    /// The pointer, or the descriptor if `buffer`.
    pub(crate) base: u8,
    pub(crate) buffer: bool,
    pub(crate) register_offset: ScalarSource,
    pub(crate) offset: i64,
    /// Whether it bypasses the scalar cache.
    pub(crate) coherent: bool,
}

impl MemoryOp {
    pub(crate) fn new(address: Address, bytes: u32, parts: Vec<(i64, Effect)>) -> Self {
        Self { address, bytes, parts, coherent: false, form: None }
    }

    pub(super) fn with(self, form: Form) -> Self {
        Self { form: Some(Box::new(form)), ..self }
    }
}

impl Effect {
    /// The same for the word that is `words` further on.
    pub(crate) fn moved(self, words: u16) -> Self {
        match self {
            Self::Load { row, extension } => Self::Load { row: row + words, extension },
            Self::Store { row, high } => Self::Store { row: row + words, high },
            Self::Atomic { .. } => self,
        }
    }
}
