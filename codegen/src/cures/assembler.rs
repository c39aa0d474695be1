//! The cures for NVIDIA's assembler, which the driver runs on PTX that LLVM wrote rightly.

use super::floats::is_min_or_max;
use super::{made_by, width};
use crate::veil::{Veils, calls_one_of};
use std::collections::HashSet;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Instruction, Value};

/// Constant bounds and choices are folded with no regard for NaN or the sign of zero. Bounds of zero
/// and one become the saturating modifier, for instance, which gives +0 for NaN. And a magnitude is
/// taken to exceed any negative bound.
pub(super) fn constant_bound<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let is_float_choice = instruction.opcode() == Select && width(instruction.value()) == 0;
    let has_known_sign = |side: Value<'_>| {
        side.as_instruction()
            .is_some_and(|it| it.opcode() == FloatNegate || calls_one_of(it, &["fabs."]))
    };
    let compares_magnitude = instruction.opcode() == FloatCompare
        && instruction.operands().into_iter().any(has_known_sign);
    if is_float_choice || compares_magnitude || is_min_or_max(instruction) {
        veils.operands(instruction, Value::is_constant);
    }
}

/// The negation or magnitude of the least 16-bit integer is taken to be positive. LLVM also negates
/// to multiply or divide by a negative constant.
pub(super) fn narrow_negation<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let operands = instruction.operands();
    let Some(bits @ 2..=16) = operands.first().map(|&first| width(first)) else { return };
    let may_be_negative = |value: Value<'_>| {
        value.is_constant() && value.as_int().is_none_or(|n| n >> (bits - 1) == 1)
    };
    if instruction.opcode() == Subtract || calls_one_of(instruction, &["ssub."]) {
        veils.operands(instruction, Value::is_zero);
    } else if calls_one_of(instruction, &["abs."])
        || matches!(instruction.opcode(), Multiply | Division) && may_be_negative(operands[1])
    {
        veils.result(instruction);
    }
}

/// Conversions in a row are merged with the wrong types: a signed field that is converted to a float
/// as unsigned is converted as signed.
pub(super) fn conversion<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() == IntegerToFloat {
        veils.operands(instruction, |operand| {
            made_by(operand, SignedShiftRight).or(made_by(operand, SignExtend)).is_some()
        });
    }
}

/// A store of the low part of a register that holds a float stores the float's value as an integer.
/// LLVM writes such stores for a truncation, and for a float that is not aligned to its size.
pub(super) fn float_bits<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let Some(&float) = instruction.operands().first() else { return };
    let element = if float.ty().vector_len().is_some() { float.ty().element() } else { float.ty() };
    let Some(bits) = element.float_bits() else { return };
    let is_at_risk = match instruction.opcode() {
        Store => 8 * instruction.align() < bits,
        BitCast => may_be_cut(instruction.value(), bits, &mut HashSet::new()),
        _ => false,
    };
    if is_at_risk {
        veils.operand(instruction, 0);
    }
}

/// Whether a store could take fewer than `bits` of a value, with no arithmetic on the way.
fn may_be_cut<'m>(value: Value<'m>, bits: u32, seen: &mut HashSet<Value<'m>>) -> bool {
    let is_split = value.ty().vector_len().is_some() && value.ty().element().bits() < Some(bits);
    let mut users = value.users().into_iter().filter_map(Value::as_instruction);
    is_split
        || seen.insert(value)
            && users.any(|user| match user.opcode() {
                Truncate => true,
                Store => 8 * user.align() < bits,
                Phi | Select | Freeze | BitCast | VectorMove => {
                    may_be_cut(user.value(), bits, seen)
                }
                _ => false,
            })
}
