//! The cures for integer arithmetic.

use super::{made_by, width};
use crate::veil::{Veils, calls_one_of};
use std::collections::HashSet;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Instruction, Value};

/// A sum that holds a product of bytes is taken for a dot product, whatever else it holds. A
/// division by a constant becomes products too.
pub(super) fn product<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if matches!(instruction.opcode(), Multiply | Division) {
        veils.result(instruction);
    }
}

/// Operands known to be narrow are divided in f32, which has too few bits, or in a narrower type,
/// where `MIN / -1` overflows. A constant divisor of up to 32 bits becomes a product instead.
pub(super) fn division<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() == Division {
        let divisor = instruction.operands()[1];
        if !divisor.is_constant() || width(divisor) > 32 {
            veils.operand(instruction, 0);
        }
    }
}

/// `x | -1` is folded to `x` if the constant appears only after instruction selection, which is
/// when an `or` of several registers is cut into single ones.
pub(super) fn wide_or<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() != Or || instruction.value().ty().bits() <= Some(32) {
        return;
    }
    // Two constants are folded rightly. And ones can meet a disjoint word only where it is zero.
    let is_harmless = |operand: Value<'_>| {
        operand.is_constant() || instruction.is_disjoint() && is_word(operand, |by| by == 32)
    };
    if !instruction.operands().into_iter().any(is_harmless) {
        veils.operands(instruction, |operand| !is_word(operand, |_| true));
    }
}

/// Whether it is a word of at most 32 bits among zeros: the lowest, or one shifted as allowed.
fn is_word(value: Value<'_>, allows_shift: impl Fn(u64) -> bool) -> bool {
    let shift = made_by(value, ShiftLeft).map(Instruction::operands);
    let shift = shift.filter(|operands| operands[1].as_int().is_some_and(allows_shift));
    let extended = made_by(shift.map_or(value, |operands| operands[0]), ZeroExtend);
    extended.is_some_and(|it| it.operands()[0].ty().bits() <= Some(32))
}

/// Strength reduction makes one address from another, taking `sext(a)` and `sext(b)` to differ as
/// `a` and `b` do. They do not if that difference wraps.
pub(super) fn extended_index<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() != SignExtend {
        return;
    }
    // An earlier pass takes constant terms out of an index, which can lay the extension bare.
    let (mut pending, mut seen) = (vec![instruction.value()], HashSet::new());
    while let Some(value) = pending.pop() {
        for user in value.users().into_iter().filter_map(Value::as_instruction) {
            match user.opcode() {
                ElementPointer => return veils.result(instruction),
                Add | Subtract | Multiply | ShiftLeft | Or | Xor | Truncate | ZeroExtend
                | SignExtend => pending.extend(seen.insert(user).then(|| user.value())),
                _ => {}
            }
        }
    }
}

/// The search for byte permutes takes copies of a sign for bytes of the value, or for zeros.
pub(super) fn sign_bytes<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let moves_bytes = match instruction.opcode() {
        And | Or | ShiftLeft | ShiftRight | SignedShiftRight | Truncate | ZeroExtend
        | SignExtend | BitCast | VectorMove => true,
        _ => calls_one_of(instruction, &["fsh", "bswap."]),
    };
    let has_sign_bytes = |value: Value<'_>| {
        made_by(value, SignedShiftRight).is_some_and(|it| it.operands()[1].is_constant())
            || made_by(value, SignExtend).is_some_and(|it| width(it.operands()[0]) > 1)
    };
    if moves_bytes {
        veils.operands(instruction, has_sign_bytes);
    }
}

/// Selecting -1 for zero makes a narrow count of leading zeros count those of a whole register.
pub(super) fn narrow_count<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if calls_one_of(instruction, &["ctlz."]) && width(instruction.value()) < 32 {
        veils.result(instruction);
    }
}

/// A tree of bit operations that holds one of them twice gets the wrong truth table in `v_bitop3`.
pub(super) fn shared_term<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let is_logic =
        |it: Instruction<'_>| matches!(it.opcode(), And | Or | Xor) && width(it.value()) > 1;
    let is_in_tree = |it: &Instruction<'_>| {
        is_logic(*it)
            || matches!(it.opcode(), Truncate | ZeroExtend | BitCast | VectorMove | Freeze)
    };
    if !is_logic(instruction) {
        return;
    }
    let (mut pending, mut seen) = (vec![instruction], HashSet::new());
    while let Some(term) = pending.pop() {
        let users = term.value().users().into_iter().filter_map(Value::as_instruction);
        for user in users.filter(is_in_tree) {
            // A choice by a mask, `(x ^ y) & m ^ y`, is rewritten to use the mask twice.
            if !seen.insert(user) || user.opcode() == And && is_masked_merge(user) {
                return veils.result(instruction);
            }
            pending.push(user);
        }
    }
}

fn is_masked_merge(and: Instruction<'_>) -> bool {
    let is_xor = |value| made_by(value, Xor).is_some();
    and.operands().into_iter().any(is_xor) && and.value().users().into_iter().any(is_xor)
}

/// Two shifted values clamped to bytes become `v_ashr_pk_u8_i32`, which is taken to clear the high
/// half of its result.
pub(super) fn clamped_shift<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() == Select || calls_one_of(instruction, &["smin.", "smax.", "umin."]) {
        veils.operands(instruction, |operand| made_by(operand, SignedShiftRight).is_some());
    }
}
