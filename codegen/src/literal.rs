//! The literal build, in which LLVM's back end sees one operation at a time.
//!
//! Nearly all its wrong answers are folds across two or more operations. With every operand and
//! result veiled there is nothing to fold.

use crate::veil::Veils;
use std::collections::HashSet;
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Opcode, Value};

/// The string attribute of a kernel that is always built literally.
pub const LITERAL_ATTRIBUTE: &str = "wavesmith-literal";

pub(crate) fn apply_where_asked(module: &Module) {
    for kernel in module.functions().into_iter().filter(|it| it.has_option(LITERAL_ATTRIBUTE)) {
        apply(module, &operations(kernel));
    }
}

/// The instructions that compute something, last first. A bisection over how many are literal then
/// ends at the operation that a fold replaces, and not at one that only makes an operand of it.
pub(crate) fn operations(kernel: Function<'_>) -> Vec<Instruction<'_>> {
    let whole_wave = in_whole_wave_mode(kernel);
    let may_be_veiled = |it: &Instruction<'_>| {
        is_operation(*it) && !has_odd_vector(*it) && !whole_wave.contains(&it.value())
    };
    let mut operations: Vec<_> = kernel.instructions().filter(may_be_veiled).collect();
    operations.reverse();
    operations
}

/// What a wave's scan or reduction computes with every lane switched on. LLVM may put a veil's copy
/// in an ordinary register there, over what the lanes of another branch keep in it.
fn in_whole_wave_mode(kernel: Function<'_>) -> HashSet<Value<'_>> {
    let calls = |it: Instruction<'_>, name| it.intrinsic().is_some_and(|it| it.starts_with(name));
    let mut pending: Vec<_> =
        kernel.instructions().filter(|&it| calls(it, "amdgcn.strict.wwm")).collect();
    let mut found = HashSet::new();
    while let Some(instruction) = pending.pop() {
        if found.insert(instruction.value()) {
            // The value of the lanes that were on is computed before the mode begins.
            let outside = usize::from(calls(instruction, "amdgcn.set.inactive"));
            let operands = instruction.operands().into_iter().skip(outside);
            pending.extend(operands.filter_map(Value::as_instruction));
        }
    }
    found
}

/// LLVM gets the casts around a veil wrong for a vector such as `<2 x i48>`.
fn has_odd_vector(instruction: Instruction<'_>) -> bool {
    let types = instruction.operands().into_iter().chain([instruction.value()]).map(Value::ty);
    let mut vectors = types.filter(|ty| ty.vector_len().is_some());
    vectors.any(|ty| ty.element().bits().is_some_and(|bits| !bits.is_power_of_two()))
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
