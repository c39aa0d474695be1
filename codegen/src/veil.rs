//! Hiding a value from LLVM's back end, which then knows neither what made it nor any of its bits.
//!
//! The veil is `llvm.amdgcn.softwqm`. In a compute kernel it becomes a copy, but only after
//! instruction selection and the peephole passes, and register allocation then removes most such
//! copies. Unlike empty inline assembly, it leaves a uniform value in a scalar register.
//!
//! PTX is optimised again by NVIDIA's assembler, which sees through any copy. There the veil is an
//! `xor` with a zero in constant memory.

use crate::TRIPLE;
use crate::error::Result;
use std::collections::HashSet;
use wavesmith_toolchain::llvm::{Builder, Function, Instruction, Module, Opcode, Value};

const INTRINSIC: &str = "amdgcn.softwqm";

/// Veils values in one module.
#[derive(Clone, Copy)]
pub(crate) struct Veils<'m>(pub(crate) &'m Module);

/// Whether it calls an intrinsic whose name starts with one of these.
pub(crate) fn calls_one_of(instruction: Instruction<'_>, names: &[&str]) -> bool {
    instruction.intrinsic().is_some_and(|called| names.iter().any(|name| called.starts_with(name)))
}

/// Takes the veils off what a wave's scan or reduction computes with every lane switched on. LLVM may
/// put a copy in an ordinary register there, over what the lanes of another branch keep in it. Only
/// the built-in operators run in that mode, on values that a move between lanes already hides.
pub(crate) fn lift_in_whole_wave_mode(module: &Module) {
    let instructions = module.functions().into_iter().flat_map(Function::instructions);
    let mut pending =
        Vec::from_iter(instructions.filter(|&it| calls_one_of(it, &["amdgcn.strict.wwm"])));
    let mut seen = HashSet::new();
    while let Some(instruction) = pending.pop() {
        if seen.insert(instruction) {
            let operands = instruction.operands();
            if calls_one_of(instruction, &[INTRINSIC]) {
                instruction.replace_with(operands[0]);
            }
            // The value of the lanes that were on is computed before the mode begins.
            let outside = usize::from(calls_one_of(instruction, &["amdgcn.set.inactive"]));
            pending.extend(operands.into_iter().skip(outside).filter_map(Value::as_instruction));
        }
    }
}

/// Whether the value comes from a veil, by way of nothing but its casts.
fn is_veiled(value: Value<'_>) -> bool {
    value.as_instruction().is_some_and(|it| match it.opcode() {
        Opcode::BitCast | Opcode::Truncate => is_veiled(it.operands()[0]),
        _ => calls_one_of(it, &[INTRINSIC]),
    })
}

impl<'m> Veils<'m> {
    /// Hides one operand from the instruction, if it is a number or a vector of numbers.
    pub(crate) fn operand(self, instruction: Instruction<'m>, index: usize) {
        let value = instruction.operands()[index];
        if value.ty().bits().is_some() && !value.is_undefined() && !is_veiled(value) {
            instruction.set_operand(index, self.veil(&Builder::before(instruction), value, false));
        }
    }

    /// Hides the operands that `is_at_risk` picks, but for those that have to be constants.
    pub(crate) fn operands(
        self,
        instruction: Instruction<'m>,
        is_at_risk: impl Fn(Value<'m>) -> bool,
    ) {
        let callee = instruction.called_function();
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            let is_immediate =
                callee.is_some_and(|it| it.parameter_attribute(index, "immarg").is_some());
            if !is_immediate && is_at_risk(operand) {
                self.operand(instruction, index);
            }
        }
    }

    /// Hides the instruction's result from all its users.
    pub(crate) fn result(self, instruction: Instruction<'m>) {
        self.result_with(instruction, false);
    }

    /// The same, with a veil that LLVM cannot move to another block.
    pub(crate) fn result_in_place(self, instruction: Instruction<'m>) {
        self.result_with(instruction, true);
    }

    fn result_with(self, instruction: Instruction<'m>, stays: bool) {
        let value = instruction.value();
        let (Some(_), [_, Some(next)]) = (value.ty().bits(), instruction.neighbours()) else {
            return;
        };
        let users = value.users();
        let veiled = self.veil(&Builder::before(next), value, stays);
        for user in users.into_iter().filter_map(Value::as_instruction) {
            user.map_operands(|operand| if operand == value { veiled } else { operand });
        }
    }

    /// Makes an atomic's address look different in each lane, so that lanes are not merged.
    pub(crate) fn address(self, atomic: Instruction<'m>) {
        let address = Builder::before(atomic).through_assembly(atomic.operands()[0], "", "=v,0");
        atomic.set_operand(0, address);
    }

    fn veil(self, builder: &Builder<'m>, value: Value<'m>, stays: bool) -> Value<'m> {
        let (module, ty) = (self.0, value.ty());
        let bits = ty.bits().expect("only numbers are veiled");
        let fills_registers = bits.is_multiple_of(32) && matches!(bits / 32, 1..=12 | 16 | 32);
        if ty.vector_len().is_some()
            && !(fills_registers && matches!(ty.element().bits(), Some(16 | 32 | 64)))
        {
            return builder.map_elements(value, |element| self.veil(builder, element, stays));
        }
        // The intrinsic takes only what fills registers, and a mask of lanes does not.
        if !fills_registers && bits != 16 {
            let wide = builder.resize(value, bits.next_power_of_two().max(32));
            return builder.resize(self.veil(builder, wide, stays), bits);
        }
        let (carrier, suffix) = match bits {
            ..=64 => (module.int_type(bits), format!("i{bits}")),
            _ => (module.int_type(32).vector(bits / 32), format!("v{}i32", bits / 32)),
        };
        let carried = builder.reinterpret(value, carrier);
        if !module.is_for(TRIPLE) {
            return builder.reinterpret(mixed_with_zero(builder, carried), ty);
        }
        let intrinsic = module.declare(&format!("llvm.{INTRINSIC}.{suffix}"), carrier, &[carrier]);
        let call = builder.call(intrinsic, &[carried]);
        if stays {
            call.add_attribute("convergent");
        }
        builder.reinterpret(call.value(), ty)
    }
}

/// The host could write it, so no compiler can know that it is zero.
const ZERO: &str = "__wavesmith_zero";

pub(crate) fn define_zero(module: &mut Module) -> Result<()> {
    Ok(module.link_text(&format!("@{ZERO} = addrspace(4) externally_initialized global i64 0"))?)
}

/// The veil of PTX, for an integer of 16, 32 or 64 bits or a vector of them.
fn mixed_with_zero<'m>(builder: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    let (bits, constraints) = match value.ty().int_bits() {
        None => return builder.map_elements(value, |element| mixed_with_zero(builder, element)),
        Some(16) => (16, "=h,h"),
        Some(32) => (32, "=r,r"),
        Some(_) => (64, "=l,l"),
    };
    let code =
        format!("{{ .reg .b{bits} z; ld.const.b{bits} z, [{ZERO}]; xor.b{bits} $0, $1, z; }}");
    builder.through_assembly(value, &code, constraints)
}
