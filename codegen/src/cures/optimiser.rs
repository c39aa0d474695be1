//! The cures for the target-independent optimiser. Each disguises something before any pass has run,
//! and takes the disguise off when the last one has.

use crate::veil::{Veils, calls_one_of};
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Builder, Instruction, Module, Value};

const FENCE: &str = "arithmetic.fence.";

fn fenced<'m>(module: &'m Module, before: Instruction<'m>, value: Value<'m>) -> Value<'m> {
    let ty = value.ty();
    let name = format!("llvm.{FENCE}f{}", ty.float_bits().expect("only floats are fenced"));
    Builder::before(before).call(module.declare(&name, ty, &[ty]), &[value]).value()
}

fn is_variable_float(value: Value<'_>) -> bool {
    matches!(value.ty().float_bits(), Some(32 | 64)) && !value.is_constant()
}

/// An integer with few significant bits is taken to convert exactly to f16, even where it overflows,
/// so converting there and back gives a number in place of infinity.
pub(super) fn fence_narrowing<'m>(Veils(module): Veils<'m>, instruction: Instruction<'m>) {
    if instruction.opcode() == FloatTruncate && instruction.value().ty().to_string() == "half" {
        let wide = instruction.operands()[0];
        if is_variable_float(wide) {
            instruction.set_operand(0, fenced(module, instruction, wide));
        }
    }
}

/// A choice between two floats that were just compared is taken for their minimum or maximum, and
/// rearranged with no regard for NaN or the sign of zero.
pub(super) fn fence_comparison<'m>(Veils(module): Veils<'m>, instruction: Instruction<'m>) {
    if instruction.is_float_ordering() {
        instruction.map_operands(|side| {
            if is_variable_float(side) { fenced(module, instruction, side) } else { side }
        });
    }
}

/// Once functions are inlined, some fences turn out to guard nothing and to cost something.
pub(super) fn loosen_fence<'m>(Veils(module): Veils<'m>, fence: Instruction<'m>) {
    if !calls_one_of(fence, &[FENCE]) {
        return;
    }
    let guarded = fence.operands()[0];
    let users = fence.value().users().into_iter().filter_map(Value::as_instruction);
    for user in users {
        let widening = guarded.as_instruction().filter(|it| it.opcode() == FloatExtend);
        // Arithmetic on f16 is written in f32, and has to be seen to become f16 instructions.
        let replacement = match (user.opcode(), widening) {
            _ if guarded.is_constant() => guarded,
            (FloatTruncate, _) if is_of_halves(guarded, 3) => guarded,
            (FloatCompare, Some(widening)) if widening.operands()[0].ty().to_string() == "half" => {
                let narrow = fenced(module, user, widening.operands()[0]);
                let copy = Builder::before(user).copy(widening);
                copy.set_operand(0, narrow);
                copy.value()
            }
            _ => continue,
        };
        user.map_operands(|operand| if operand == fence.value() { replacement } else { operand });
    }
}

fn is_of_halves(value: Value<'_>, depth: u32) -> bool {
    let Some(instruction) = value.as_instruction() else { return value.is_constant() };
    let is_arithmetic = match instruction.opcode() {
        FloatExtend => return instruction.operands()[0].ty().bits() == Some(16),
        FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatRemainder | FloatNegate => {
            true
        }
        _ => instruction.intrinsic().is_some(),
    };
    is_arithmetic
        && depth > 0
        && instruction.operands().into_iter().all(|operand| is_of_halves(operand, depth - 1))
}

pub(super) fn remove_fence<'m>(_: Veils<'m>, instruction: Instruction<'m>) {
    if calls_one_of(instruction, &[FENCE]) {
        instruction.replace_with(instruction.operands()[0]);
    }
}

/// What rustc calls for `min` and `max`, and what has the meaning that Rust promises.
const MINIMA: [[&str; 2]; 2] = [["minnum.", "minimumnum."], ["maxnum.", "maximumnum."]];

/// `minnum` of a constant signalling NaN is folded to NaN, where Rust promises the other operand.
pub(super) fn exact_minimum<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    MINIMA.iter().for_each(|[usual, exact]| redirect(veils.0, instruction, usual, exact));
}

/// The back ends have had more use with the usual intrinsics.
pub(super) fn usual_minimum<'m>(veils: Veils<'m>, instruction: Instruction<'m>) {
    MINIMA.iter().for_each(|[usual, exact]| redirect(veils.0, instruction, exact, usual));
}

fn redirect<'m>(module: &'m Module, call: Instruction<'m>, from: &str, to: &str) {
    if let Some(suffix) = call.intrinsic().as_deref().and_then(|name| name.strip_prefix(from)) {
        let ty = call.value().ty();
        call.set_operand(2, module.declare(&format!("llvm.{to}{suffix}"), ty, &[ty, ty]).value());
    }
}
