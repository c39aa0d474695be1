//! What LLVM forgets about a local variable once its address is cast to a generic pointer.

use wavesmith_toolchain::llvm::{Function, Instruction, Module, Opcode, Value};

/// The local variable that a pointer is the address of.
pub(super) fn variable_of(pointer: Value<'_>) -> Option<Instruction<'_>> {
    let source = pointer.as_instruction()?;
    match source.opcode() {
        Opcode::Alloca => Some(source),
        Opcode::AddressSpaceCast => variable_of(source.operands()[0]),
        _ => None,
    }
}

/// `fmt::Arguments` tells its two forms apart by the lowest bit of an address, and `NonNull`
/// assumes that one is not null. Either would keep the variable in memory. Says whether it found any.
pub(super) fn fold_address_tests<'m>(module: &'m Module, function: Function<'m>) -> bool {
    let is_even = |address: Value<'m>| {
        let cast = address.as_instruction().filter(|it| it.opcode() == Opcode::PointerCast);
        cast.and_then(|it| variable_of(it.operands()[0])).is_some_and(|it| it.align() > 1)
    };
    let is_null_test = |condition: Value<'m>| {
        let test = condition.as_instruction().filter(|it| it.opcode() == Opcode::Compare);
        test.is_some_and(|it| it.operands()[1].is_zero() && points_into_variable(it.operands()[0]))
    };
    let mut found = false;
    for instruction in function.instructions() {
        let (operands, bits) = (instruction.operands(), instruction.value().ty().int_bits());
        let takes_lowest_bit = match instruction.opcode() {
            Opcode::And => operands[1].as_int() == Some(1),
            opcode => opcode == Opcode::Truncate && bits == Some(1),
        };
        if let Some(bits) = bits.filter(|_| takes_lowest_bit && is_even(operands[0])) {
            instruction.replace_with(module.int(bits, 0));
            found = true;
        } else if instruction.intrinsic().as_deref() == Some("assume") && is_null_test(operands[0])
        {
            instruction.discard();
            found = true;
        }
    }
    found
}

fn points_into_variable(pointer: Value<'_>) -> bool {
    pointer.as_instruction().is_some_and(|source| match source.opcode() {
        Opcode::ElementPointer | Opcode::AddressSpaceCast => {
            points_into_variable(source.operands()[0])
        }
        opcode => opcode == Opcode::Alloca,
    })
}
