//! The one cure for the optimiser, which has to come before it.
//!
//! An integer with few significant bits is taken to convert exactly to f16, even where it overflows,
//! so converting there and back gives a number in place of infinity. A fence keeps the optimiser
//! from seeing what is narrowed.

use super::calls_one_of;
use crate::veil::Veils;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Builder, Instruction, Module, Value};

const FENCE: &str = "llvm.arithmetic.fence.f32";

pub(super) fn fence_narrowings(module: &Module) {
    let is_narrowing = |it: &Instruction<'_>| {
        it.opcode() == FloatTruncate
            && it.value().ty().to_string() == "half"
            && it.operands()[0].ty().float_bits() == Some(32)
    };
    for narrowing in
        module.functions().into_iter().flat_map(|f| f.instructions()).filter(is_narrowing)
    {
        let wide = narrowing.operands()[0];
        let fence = module.declare(FENCE, wide.ty(), &[wide.ty()]);
        narrowing.set_operand(0, Builder::before(narrowing).call(fence, &[wide]).value());
    }
}

/// Arithmetic on f16 is written in f32, and has to be seen for it to become f16 instructions.
pub(super) fn free_arithmetic(module: &Module) {
    for fence in module.function(FENCE).map(|it| it.calls()).unwrap_or_default() {
        if is_of_halves(fence.operands()[0], 3) {
            fence.replace_with(fence.operands()[0]);
        }
    }
}

fn is_of_halves(value: Value<'_>, depth: u32) -> bool {
    let Some(instruction) = value.as_instruction() else { return value.is_constant() };
    let is_arithmetic = match instruction.opcode() {
        FloatExtend => return true,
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
    if calls_one_of(instruction, &["arithmetic.fence."]) {
        instruction.replace_with(instruction.operands()[0]);
    }
}
