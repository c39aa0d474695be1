//! What instructions compute. Nothing here knows about memory, scheduling or the sanitizer.
//!
//! An ALU instruction is one line in [`tables`]: its names and a closure over one lane, whose types
//! say how operands are read. Anything else is a closure over the whole wave's [`Registers`].

pub(crate) mod atomic;
mod cross_lane;
mod dpp;
mod matrix;
mod packed_constant;
pub(crate) mod registers;
pub(crate) mod scalar;
mod special;
pub(crate) mod syntax;
mod table;
mod tables;
mod value;
pub(crate) mod vector;
mod vector_decode;

use registers::Registers;
use scalar::ScalarOp;
use syntax::Statement;
use vector::VectorOp;
use wavesmith_object::Arch;

/// A decoded thing, or why the simulator does not support it.
pub(crate) type Decoded<T> = Result<T, String>;

/// An instruction that works on a whole wave's registers.
pub(crate) type WaveFn = Box<dyn Fn(&mut Registers) -> Option<Hazard> + Send + Sync>;

/// The error of an inexact sum of products, as a share of the terms' summed magnitudes.
const INEXACTNESS: f64 = 1.0 / (1 << 22) as f64;

/// What decoding depends on besides the instruction's text.
pub(crate) struct Context {
    pub(crate) arch: Arch,
    pub(crate) wave_size: u32,
    /// The first two bytes of the instruction.
    pub(crate) low_bits: u16,
    /// Whether float products are to be off by [`INEXACTNESS`].
    pub(crate) is_inexact: bool,
    /// Between `s_set_gpr_idx_on` and `off`: whether M0 indexes the source and the destination.
    indexing: Option<(bool, bool)>,
}

impl Context {
    pub(crate) fn new(arch: Arch, wave_size: u32) -> Self {
        Self { arch, wave_size, low_bits: 0, is_inexact: false, indexing: None }
    }

    /// The major version of the instruction set: 9 to 12.
    pub(crate) fn generation(&self) -> u32 {
        self.arch.family().generation()
    }
}

/// An instruction that touches only registers.
#[repr(u8)]
pub(crate) enum Compute {
    Scalar(ScalarOp),
    Vector(VectorOp),
    /// Two operations that both read before either writes: dual issue, or packed halves.
    Pair(Box<[VectorOp; 2]>),
    Wave(WaveFn),
}

impl Compute {
    fn wave(run: impl Fn(&mut Registers) -> Option<Hazard> + Send + Sync + 'static) -> Self {
        Self::Wave(Box::new(run))
    }
}

/// Something that an instruction noticed as it ran.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Hazard {
    /// Lane `reader` asked for a lane that is off, and got a filler in place of its value.
    Filler { reader: u32, source: u32 },
    /// A lane that is off was read from `row`, and gave whatever was left there.
    Leftover { row: u16, source: u32 },
    /// The wave is in a state that the simulator does not model.
    Unsupported(&'static str),
}

/// Decodes an instruction, taking the modifiers that it understands from `statement`.
pub(crate) fn decode(statement: &mut Statement<'_>, context: &mut Context) -> Decoded<Compute> {
    if let Some(compute) = special::decode(statement, context)? {
        return Ok(compute);
    }
    if let Some(compute) = cross_lane::decode(statement, context)? {
        return Ok(compute);
    }
    if let Some(compute) = matrix::decode(statement, context)? {
        return Ok(compute);
    }
    if statement.name.starts_with("s_") || statement.name.starts_with("v_s_") {
        return scalar::decode(statement);
    }
    vector_decode::decode(statement, context)
}

/// Decodes the two halves of a `v_dual_*` instruction.
pub(crate) fn decode_dual(halves: &[Statement<'_>; 2], context: &Context) -> Decoded<Compute> {
    let [first, second] =
        halves.each_ref().map(|half| vector_decode::decode_half_of_dual(half, context));
    Ok(Compute::Pair(Box::new([first?, second?])))
}

/// The reason given for a mnemonic that no table has.
pub(crate) fn unknown<T>() -> Decoded<T> {
    Err("the simulator does not model this instruction".into())
}
