//! The literal build, in which LLVM's back end sees one operation at a time.
//!
//! Nearly all its wrong answers are folds across two or more operations. With every operand and
//! result veiled there is nothing to fold.

use crate::veil::Veils;
use std::collections::HashSet;
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Opcode};

/// The string attribute of a kernel that is always built literally.
pub const LITERAL_ATTRIBUTE: &str = "wavesmith-literal";

pub(crate) fn apply_where_asked(module: &Module) {
    let kernels = module.functions().into_iter().filter(|it| it.has_option(LITERAL_ATTRIBUTE));
    apply(module, &operations(kernels));
}

/// The instructions that compute something, last first. A bisection over how many are literal then
/// ends at the operation that a fold replaces, and not at one that only makes an operand of it.
///
/// Those of the functions that the kernels call are among them.
pub(crate) fn operations<'m>(
    kernels: impl IntoIterator<Item = Function<'m>>,
) -> Vec<Instruction<'m>> {
    let (mut pending, mut seen, mut operations) =
        (Vec::from_iter(kernels), HashSet::new(), Vec::new());
    while let Some(function) = pending.pop() {
        for instruction in function.instructions() {
            pending.extend(instruction.called_function().filter(|&callee| seen.insert(callee)));
            operations.extend(Some(instruction).filter(|&it| is_operation(it)));
        }
    }
    operations.reverse();
    operations
}

fn is_operation(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Add | Subtract | Multiply | Division | ShiftLeft | ShiftRight | SignedShiftRight | And
        | Or | Xor | FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatRemainder
        | FloatNegate | Truncate | ZeroExtend | SignExtend | FloatToInteger | IntegerToFloat
        | FloatTruncate | FloatExtend | Compare | FloatCompare | Select | AtomicUpdate => true,
        // The target's own intrinsics are single instructions, some of which need their operands
        // as they are. The others that give no value are hints.
        Call => instruction.intrinsic().is_some_and(|name| {
            !name.starts_with("amdgcn.") && !instruction.value().ty().is_void()
        }),
        _ => false,
    }
}

pub(crate) fn apply<'m>(module: &'m Module, operations: &[Instruction<'m>]) {
    let veils = Veils(module);
    // A result is veiled before its users are, which then need no veil of their own.
    for &operation in operations.iter().rev() {
        if operation.opcode() == Opcode::AtomicUpdate {
            veils.address(operation);
        }
        // A comparison that only decides a choice or a branch stays a mask of lanes.
        let condition = (operation.opcode() == Opcode::Select).then(|| operation.operands()[0]);
        veils.operands(operation, |operand| Some(operand) != condition);
        if operation.value().ty().element().bits() != Some(1) {
            veils.result(operation);
        }
    }
}
