//! Decodes and runs the scalar ALU instructions of the tables.

use super::mode::UNUSUAL;
use super::registers::{EXEC, NULL, Registers, SCC, SINK};
use super::syntax::{Operand, Place, Statement};
use super::table::{ScalarEntry, ScalarForm, TABLE};
use super::tables::{Float, flush};
use super::value::{LaneFn, Signature, Type, Value};
use super::vector::denormal_bit;
use super::{Compute, Context, Decoded, unknown};
use half::f16;

/// A scalar register or a constant, read without a branch.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ScalarSource {
    index: u8,
    constant: u64,
}

impl ScalarSource {
    pub(crate) const ZERO: Self = Self::register(NULL);

    pub(crate) const fn register(index: u8) -> Self {
        Self { index, constant: 0 }
    }

    pub(crate) const fn constant(constant: u64) -> Self {
        Self { index: NULL, constant }
    }

    pub(super) fn of(place: Place, kind: Type) -> Decoded<Self> {
        match (place, place.constant(kind)) {
            (Place::Scalar { index, .. }, _) => Ok(Self::register(index)),
            (_, Some(constant)) => Ok(Self::constant(constant)),
            _ => Err("expected a scalar register or a constant".into()),
        }
    }

    /// A 32-bit operand with no modifiers.
    pub(crate) fn word(operand: &Operand) -> Decoded<Self> {
        Self::of(operand.plain()?, Type::B32)
    }

    /// The upper half of a 64-bit operand.
    pub(super) fn high_word(self) -> Self {
        Self { index: self.index + 1, constant: self.constant >> 32 }
    }

    /// The value; for a narrower operand, the bits above it mean nothing.
    #[inline(always)]
    pub(crate) fn read(self, registers: &Registers) -> u64 {
        registers.pair(self.index) | self.constant
    }

    #[inline(always)]
    pub(crate) fn read_word(self, registers: &Registers) -> u32 {
        registers.scalar(self.index) | self.constant as u32
    }
}

pub(crate) struct ScalarOp {
    run: &'static LaneFn,
    sources: [ScalarSource; 3],
    /// Where the low and high words of the result and the flag go: `SINK` if nowhere.
    destinations: [u8; 3],
    /// Where the words of the old EXEC go.
    saved: Option<[u8; 2]>,
}

impl ScalarOp {
    #[inline(always)]
    pub(crate) fn run(&self, registers: &mut Registers) {
        let [a, b, c] = &self.sources;
        let (a, b, c) = (a.read(registers), b.read(registers), c.read(registers));
        let (value, flag) = (self.run)(a, b, c, 0);
        if let Some([low, high]) = self.saved {
            registers.set_scalar(low, b as u32);
            registers.set_scalar(high, (b >> 32) as u32);
        }
        registers.set_scalar(self.destinations[0], value as u32);
        registers.set_scalar(self.destinations[1], (value >> 32) as u32);
        registers.set_scalar(self.destinations[2], flag.into());
    }
}

pub(super) fn decode(statement: &Statement<'_>, context: &Context) -> Decoded<Compute> {
    let variant = context.variants(statement.name).find_map(|name| TABLE.scalar(&name));
    let Some(entry) = variant.or_else(|| TABLE.scalar(statement.name)) else { return unknown() };
    let Signature { sources, result, .. } = entry.signature;
    if !sources.iter().chain(&result).any(|kind| kind.is_float()) {
        let op = bind(entry, &statement.operands, context)?;
        if entry.form != ScalarForm::WritesExec {
            return Ok(Compute::Scalar(op));
        }
        return Ok(Compute::wave(move |registers| {
            op.run(registers);
            registers.set_mask(EXEC, registers.mask(op.destinations[0]));
            None
        }));
    }
    float(entry, statement, context)
}

/// A float instruction, which has input modifiers and follows the MODE register.
fn float(
    entry: &'static ScalarEntry,
    statement: &Statement<'_>,
    context: &Context,
) -> Decoded<Compute> {
    let Signature { sources, result, .. } = entry.signature;
    let plain: Vec<_> =
        statement.operands.iter().map(|operand| Operand::new(operand.place)).collect();
    let op = bind(entry, &plain, context)?;
    let modified = statement.operands[usize::from(result.is_some())..].to_vec();
    Ok(Compute::wave(move |registers| {
        let mode = registers.mode;
        let mut values = op.sources.map(|source| source.read(registers));
        for (index, (value, &kind)) in values.iter_mut().zip(sources).enumerate() {
            if let Some(operand) = modified.get(index) {
                *value &= !(u64::from(operand.abs) << (kind.bits() - 1));
                *value ^= u64::from(operand.neg) << (kind.bits() - 1);
            }
            *value = flushed(*value, kind, denormal_bit(kind) & !mode != 0);
        }
        let in_modes = entry.in_modes.as_deref().filter(|_| mode & UNUSUAL != 0);
        let [a, b, c] = [0, 1, 2].map(|n| if n < sources.len() { values[n] } else { mode.into() });
        let (value, flag) = in_modes.unwrap_or(op.run)(a, b, c, mode.into());
        let value =
            result.map_or(0, |kind| flushed(value, kind, denormal_bit(kind) << 1 & !mode != 0));
        registers.set_scalar(op.destinations[0], value as u32);
        registers.set_scalar(op.destinations[2], flag.into());
        None
    }))
}

/// An f16 or f32, with zero in place of a denormal if the mode `flushes`.
fn flushed(bits: u64, kind: Type, flushes: bool) -> u64 {
    match kind {
        Type::F16 if flushes => flush(f16::decode(bits)).bits(),
        Type::F32 if flushes => flush(f32::decode(bits)).bits(),
        _ => bits,
    }
}

fn bind(entry: &'static ScalarEntry, operands: &[Operand], context: &Context) -> Decoded<ScalarOp> {
    let mut operands = operands.iter();
    let signature = entry.signature;
    let missing = || "an operand is missing".to_owned();
    let destination = match signature.result {
        Some(_) => operands.next().ok_or_else(missing)?.scalar_destination()?,
        None => SINK,
    };
    let mut sources = [ScalarSource::ZERO; 3];
    for (source, &kind) in sources.iter_mut().zip(signature.sources) {
        *source = match (kind, entry.form) {
            (Type::Flag, _) => ScalarSource::register(SCC),
            (Type::Controls, _) => ScalarSource::constant(context.seed_bits().into()),
            _ if operands.len() > 0 => {
                ScalarSource::of(operands.next().ok_or_else(missing)?.plain()?, kind)?
            }
            (_, ScalarForm::Accumulates) => ScalarSource::register(destination),
            (_, ScalarForm::SavesExec | ScalarForm::WritesExec) => ScalarSource::register(EXEC),
            (_, ScalarForm::Plain) => return Err(missing()),
        };
    }
    if operands.len() > 0 {
        return Err("it has too many operands".into());
    }
    let wide = signature.result.is_some_and(Type::is_wide);
    let words = |first: u8| [first, if wide { first + 1 } else { SINK }];
    let saved = (entry.form == ScalarForm::SavesExec).then(|| words(destination));
    let [low, high] = words(if saved.is_some() { EXEC } else { destination });
    let destinations = [low, high, if signature.flag { SCC } else { SINK }];
    Ok(ScalarOp { run: &*entry.run, sources, destinations, saved })
}
