//! What instructions compute. Nothing here knows about memory, scheduling or the sanitizer.
//!
//! An ALU instruction is one line in [`tables`]: its names and a closure over one lane, whose types
//! say how operands are read. Anything else is a closure over the whole wave's [`Registers`].

pub(crate) mod atomic;
mod cross_lane;
mod dpp;
pub(crate) mod format;
mod indexed;
mod matrix;
pub(crate) mod mode;
mod packed_constant;
pub(crate) mod registers;
pub(crate) mod scalar;
mod small_floats;
mod special;
mod sums;
pub(crate) mod syntax;
mod table;
mod tables;
mod value;
pub(crate) mod vector;
mod vector_decode;
mod word;

use registers::Registers;
use scalar::ScalarOp;
use syntax::Statement;
use vector::VectorOp;
use wavesmith_object::Arch;

/// A decoded thing, or why the simulator does not support it.
pub(crate) type Decoded<T> = Result<T, String>;

/// An instruction that works on a whole wave's registers.
pub(crate) type WaveFn = Box<dyn Fn(&mut Registers) -> Option<Hazard> + Send + Sync>;

/// How the last bits of inexact results are chosen.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Numerics {
    /// Whether sums of products round as the hardware's do.
    pub(crate) hardware_rounding: bool,
    /// What varies the results whose last bit is unknown.
    pub(crate) seed: Option<u32>,
}

/// What decoding depends on besides the instruction's text.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub(crate) arch: Arch,
    pub(crate) wave_size: u32,
    /// The first two bytes of the instruction.
    pub(crate) low_bits: u16,
    numerics: Numerics,
    /// Whether the instruction lies between `s_set_gpr_idx_on` and `off`.
    pub(crate) is_indexing: bool,
}

impl Context {
    pub(crate) fn new(arch: Arch, wave_size: u32, numerics: Numerics) -> Self {
        Self { arch, wave_size, low_bits: 0, numerics, is_indexing: false }
    }

    /// The names under which the tables may have an instruction, the most particular first.
    fn variants(&self, name: &str) -> impl Iterator<Item = String> {
        let measured = self.numerics.hardware_rounding && name.starts_with("v_dot");
        let measured = measured.then(|| format!("gfx{}_{name}", self.generation()));
        let seeded = self.numerics.seed.map(|_| format!("seeded_{name}"));
        measured.into_iter().chain(seeded)
    }

    /// The seed's place in an instruction's [`value::Controls`].
    fn seed_bits(&self) -> u32 {
        self.numerics.seed.unwrap_or(0) << 12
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

    fn effect(run: impl Fn(&mut Registers) + Send + Sync + 'static) -> Self {
        Self::wave(move |registers| {
            run(registers);
            None
        })
    }

    #[inline(never)]
    pub(crate) fn run(&self, registers: &mut Registers) -> Option<Hazard> {
        match self {
            Self::Scalar(op) => {
                op.run(registers);
                None
            }
            Self::Vector(op) => op.run(registers),
            Self::Pair(pair) => crate::simd::best(
                #[inline(always)]
                || VectorOp::run_pair(pair, registers),
            ),
            Self::Wave(run) => run(registers),
        }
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
    if context.is_indexing && statement.name.starts_with("v_") {
        return indexed::under_indexing(statement, context, decode);
    }
    if let Some(compute) = indexed::decode(statement, context)? {
        return Ok(compute);
    }
    if let Some(compute) = special::decode(statement)? {
        return Ok(compute);
    }
    if let Some(compute) = small_floats::decode(statement, context)? {
        return Ok(compute);
    }
    if let Some(compute) = cross_lane::decode(statement, context)? {
        return Ok(compute);
    }
    if let Some(compute) = matrix::decode(statement, context)? {
        return Ok(compute);
    }
    if statement.name.starts_with("s_") || statement.name.starts_with("v_s_") {
        return scalar::decode(statement, context);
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
