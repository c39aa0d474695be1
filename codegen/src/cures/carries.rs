//! The cures for additions with carry.

use super::{made_by, width};
use crate::veil::{Veils, calls_one_of};
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Instruction, Value};

/// A limb that is itself a sum is merged into the addition with carry, whose carry-out then counts
/// both. And a carry is lost between a uniform limb and one that is not. So what uses a carry-out
/// must not see what its limbs are, and no comparison may become a carry-out.
pub(super) fn carry_out<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    const OVERFLOWING: [&str; 4] = ["uadd.", "usub.", "sadd.", "ssub."];
    let operands = instruction.operands();
    let uses_carry = match instruction.opcode() {
        Add | Subtract => width(operands[0]) > 64,
        Call if calls_one_of(instruction, &["abs.", "umul.", "smul."]) => width(operands[0]) > 64,
        Call => calls_one_of(instruction, &OVERFLOWING) && width(operands[0]) >= 32,
        Compare if width(operands[0]) >= 32 => {
            let is_sum = |side: &usize| may_test_overflow(operands[*side], operands[1 - side]);
            return (0..2).filter(is_sum).for_each(|side| veils.operand(instruction, side));
        }
        _ => false,
    };
    if uses_carry {
        veils.operands(instruction, |_| true);
    }
}

/// Whether comparing `sum` with `bound` could be a test for overflow, once LLVM has regrouped terms.
fn may_test_overflow<'m>(sum: Value<'m>, bound: Value<'m>) -> bool {
    let terms = terms(sum, 6);
    let Some(limit) = bound.as_int() else { return terms.contains(&bound) };
    let is_incremented = || {
        let mut sums = sum.users().into_iter().filter_map(|user| made_by(user, Add));
        sums.any(|it| it.operands()[1].as_int() == Some(1))
    };
    match Vec::from_iter(terms.iter().filter_map(|term| term.as_int()))[..] {
        _ if limit == u64::MAX && is_incremented() => true,
        [] => false,
        [addend] => addend.abs_diff(limit) <= 1,
        _ => true,
    }
}

/// All that is added or subtracted to make a value, partial sums too.
fn terms(value: Value<'_>, depth: u32) -> Vec<Value<'_>> {
    let is_sum = |it: &Instruction<'_>| matches!(it.opcode(), Add | Subtract) || it.is_disjoint();
    let sum = value.as_instruction().filter(is_sum).filter(|_| depth > 0);
    let direct = sum.map(Instruction::operands).unwrap_or_default();
    direct.into_iter().flat_map(|term| terms(term, depth - 1).into_iter().chain([term])).collect()
}

/// A condition that is added or subtracted becomes a carry. A scalar carry is set if any bit of the
/// mask is, and after an `xor` those of inactive lanes may be.
pub(super) fn condition_as_carry<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    let operands = instruction.operands();
    let is_compound = || {
        let is_comparison = |it: Instruction<'_>| {
            matches!(it.opcode(), Compare | FloatCompare) && width(it.operands()[0]) != 1
        };
        width(operands[0]) == 1 && !operands[0].as_instruction().is_some_and(is_comparison)
    };
    match instruction.opcode() {
        ZeroExtend | SignExtend if is_compound() => veils.result(instruction),
        // A choice between neighbouring constants becomes such a sum.
        Select
            if width(operands[1]) > 1
                && is_compound()
                && operands[1..].iter().all(|arm| arm.is_constant()) =>
        {
            veils.operand(instruction, 1)
        }
        _ => {}
    }
}
