//! The cures for floats.

use super::calls_one_of;
use crate::veil::Veils;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Instruction, Value};

fn is_min_or_max(instruction: Instruction<'_>) -> bool {
    calls_one_of(instruction, &["minnum.", "maxnum.", "minimum", "maximum"])
}

/// Bounds on both sides become a median or the clamp modifier. Later folds then negate the one
/// wrongly for NaN, and move the other past `abs` and negation.
pub(super) fn clamp<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let has_bound = |value: Value<'_>| {
        let mut inner = value.as_instruction();
        while let Some(negation) = inner.filter(|it| it.opcode() == FloatNegate) {
            inner = negation.operands()[0].as_instruction();
        }
        inner.is_some_and(is_min_or_max)
    };
    if is_min_or_max(instruction) && instruction.operands().into_iter().any(has_bound) {
        veils.operands(instruction, Value::is_constant);
    }
}

/// A constant that is both compared with and chosen is replaced by what it was compared with, which
/// may be NaN.
pub(super) fn select_nan<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() == Select && instruction.value().ty().element().float_bits().is_some() {
        let comparison = instruction.operands()[0].as_instruction();
        if let Some(comparison) = comparison.filter(|it| it.opcode() == FloatCompare)
            && comparison.operands().into_iter().any(Value::is_constant)
        {
            let compared = comparison.operands();
            veils.operands(instruction, |arm| arm.is_constant() && compared.contains(&arm));
        }
    }
}

/// An f32 product that is stored as f16 becomes a fused multiply-add of +0, which loses a -0.
pub(super) fn mixed_precision<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() == FloatTruncate
        && instruction.value().ty().element().bits() == Some(16)
    {
        veils.operand(instruction, 0);
    }
}

/// A pair such as (1.0, 0.0) is encoded as an inline constant, which hardware puts in both halves.
pub(super) fn dot2_constant<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if calls_one_of(instruction, &["amdgcn.fdot2", "amdgcn.sdot2", "amdgcn.udot2"]) {
        veils.operands(instruction, |operand| operand.ty().vector_len().is_some());
    }
}

/// A wave's float atomics on one address are summed first, which no order of atomics would give.
pub(super) fn atomic<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() == AtomicUpdate && instruction.value().ty().float_bits().is_some() {
        veils.address(instruction);
    }
}
