//! Dropping the condition from a step such as `i + (i < end) as usize`.
//!
//! Where the condition fails the loop ends, and nothing reads the sum. So it may as well be `i + 1`.
//! Only values change here, and only ones that are never read: every branch goes as it did.

use super::Flow;
use super::facts::{Branches, Fact, consequences};
use std::collections::HashSet;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Instruction, Module, Value};

/// How many values to follow from each choice.
const FUEL: u32 = 40;

pub(super) fn make_unconditional<'m>(module: &'m Module, flow: &Flow<'m>) {
    let branches = Branches::new(flow);
    let repeated: HashSet<_> = flow.loops.iter().flat_map(|it| &it.blocks).collect();
    let blocks = flow.function.blocks().into_iter().filter(|block| repeated.contains(block));
    for choice in blocks.flat_map(|block| block.instructions()) {
        let Some((condition, [yes, no])) = alternatives(module, choice) else { continue };
        for (holds, value) in [(true, yes), (false, no)] {
            let mut search = Search { branches: &branches, fuel: FUEL };
            if search.matters_only_if(choice.value(), (condition, holds)) {
                choice.replace_with(value);
                break;
            }
        }
    }
}

/// The condition of a choice between numbers or addresses, and its values for true and false.
fn alternatives<'m>(
    module: &'m Module,
    choice: Instruction<'m>,
) -> Option<(Value<'m>, [Value<'m>; 2])> {
    let opcode =
        Some(choice.opcode()).filter(|it| matches!(it, Select | ZeroExtend | SignExtend))?;
    let (operands, bits) = (choice.operands(), choice.value().ty().int_bits());
    let values = match (opcode, bits) {
        _ if operands[0].ty().int_bits() != Some(1) => return None,
        // The facts are made of these.
        (Select, Some(1)) => return None,
        (Select, _) => [operands[1], operands[2]],
        (ZeroExtend, Some(bits)) => [1, 0].map(|it| module.int(bits, it)),
        (SignExtend, Some(bits @ ..=64)) => {
            [u64::MAX >> (64 - bits), 0].map(|it| module.int(bits, it))
        }
        _ => return None,
    };
    Some((operands[0], values))
}

struct Search<'f, 'm> {
    branches: &'f Branches<'f, 'm>,
    fuel: u32,
}

impl<'m> Search<'_, 'm> {
    /// Whether the value has no effect unless the fact holds. The condition must be defined before
    /// the value, or be a phi beside it, so that both are always of the same trip round a loop.
    fn matters_only_if(&mut self, value: Value<'m>, fact: Fact<'m>) -> bool {
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        value.users().into_iter().all(|user| {
            user.as_instruction().is_some_and(|user| self.is_read_only_if(value, user, fact))
        })
    }

    fn is_read_only_if(&mut self, value: Value<'m>, user: Instruction<'m>, fact: Fact<'m>) -> bool {
        let implies = |other| consequences(other).contains(&fact);
        match (user.opcode(), &user.operands()[..]) {
            (Phi, _) => (0..user.operands().len())
                .all(|i| user.operands()[i] != value || self.enters_only_if(user, i, fact)),
            _ if self.branches.hold_in(fact, user.block()) => true,
            (Select, &[test, yes, no])
                if test != value && yes != no && implies((test, yes == value)) =>
            {
                true
            }
            // These do nothing but give a value, whatever their operands.
            (
                Add | Subtract | Multiply | ShiftLeft | ShiftRight | SignedShiftRight | And | Or
                | Xor | ElementPointer | Truncate | ZeroExtend | SignExtend | PointerCast | Compare
                | Select,
                _,
            ) => self.matters_only_if(user.value(), fact),
            _ => false,
        }
    }

    /// The same for one of a phi's values. A flag that comes in beside it may carry the fact, as an
    /// inclusive range's `exhausted` does to the next trip.
    fn enters_only_if(&mut self, phi: Instruction<'m>, index: usize, fact: Fact<'m>) -> bool {
        let (block, from) = (phi.block(), phi.incoming()[index].1);
        let mut flags = block.phis().filter(|it| it.value().ty().int_bits() == Some(1));
        self.branches.hold_on(fact, (from, block))
            || flags.any(|flag| {
                let mut beside = flag.incoming().into_iter().filter(|&(_, it)| it == from);
                let Some((condition, _)) = beside.next().filter(|_| flag != phi) else {
                    return false;
                };
                [true, false].into_iter().any(|holds| {
                    consequences((condition, holds)).contains(&fact)
                        && self.matters_only_if(phi.value(), (flag.value(), holds))
                })
            })
    }
}
