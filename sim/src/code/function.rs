//! The decoded instructions of one function.

use super::note::Notes;
use super::{Action, Class, Op, control, memory, scalar_memory};
use crate::FindingKind;
use crate::isa::registers::V0;
use crate::isa::syntax::{Place, Statement};
use crate::isa::{self, Compute, Context, Decoded};
use std::sync::OnceLock;
use wavesmith_object::CodeObject;
use wavesmith_toolchain::{Disassembler, Listed};

pub(super) const PAST_END: &str = "the wave ran past the end of its function";

pub(crate) struct Function {
    /// The last one stops a wave that runs off the end.
    pub(crate) ops: Vec<Op>,
    texts: Vec<Box<str>>,
    /// How many rows of vector registers its operands reach.
    pub(crate) rows: usize,
    /// How many instructions of each class come before each one, and before the end.
    pub(crate) before: Vec<[u32; 8]>,
    notes: OnceLock<Notes>,
}

impl Function {
    pub(crate) fn has(&self, class: Class) -> bool {
        self.before.last().is_some_and(|counts| counts[class as usize] != 0)
    }

    /// Decodes `code`, which is at image address `start` of an image loaded at `base`.
    pub(super) fn decode(
        code: &[u8],
        start: u32,
        base: u64,
        disassembler: Disassembler,
        mut context: Context,
    ) -> Self {
        let mut function = Self {
            ops: Vec::new(),
            texts: Vec::new(),
            rows: V0.into(),
            before: vec![[0; 8]],
            notes: OnceLock::new(),
        };
        let mut indexed = Vec::new();
        for Listed { offset, len, text, unshown, .. } in disassembler.list(code) {
            let pc = start + offset as u32;
            indexed.push(context.is_indexing);
            let Some(text) = text else {
                function.push_illegal(pc, "these bytes are no instruction of this architecture");

                continue;
            };
            context.low_bits = u16::from_le_bytes([code[offset], code[offset + 1]]);

            let mut statements: Vec<_> = text.split(" :: ").map(Statement::parse).collect();
            let action = match decode(&mut statements, pc + len as u32, base, &mut context) {
                Ok(action) if unshown != 0 && !matches!(action, Action::Nothing) => Err(format!(
                    "its encoding sets modifier bits {unshown:#x}, which its text does not show"
                )),
                decoded => decoded,
            };
            let action =
                action.unwrap_or_else(|why| Action::Fail(FindingKind::Unsupported, why.into()));
            for operand in statements.iter().flat_map(|statement| &statement.operands) {
                if let Place::Vector { row, count, .. } = operand.place {
                    function.rows = function.rows.max((row + count).into());
                }
            }
            function.ops.push(Op { class: Class::of(statements[0].name, &action), action, pc });
            function.texts.push(text.into());
        }
        function.push_illegal(start + code.len() as u32, PAST_END);
        function.resolve_branches(&indexed);
        let mut counts = [0; 8];
        for op in &function.ops {
            counts[op.class as usize] += 1;
            function.before.push(counts);
        }
        function
    }

    fn push_illegal(&mut self, pc: u32, why: &str) {
        let action = Action::Fail(FindingKind::IllegalInstruction, why.into());
        self.ops.push(Op { action, class: Class::Other, pc });
        self.texts.push("no instruction".into());
    }

    /// `indexed` says which instructions were decoded for register indexing.
    fn resolve_branches(&mut self, indexed: &[bool]) {
        for at in 0..self.ops.len() {
            if let Action::Branch { condition, target, .. } = self.ops[at].action {
                let index = self.index_of(target).filter(|&index| index + 1 < self.ops.len());
                self.ops[at].action = if indexed[at] && !index.is_some_and(|to| indexed[to]) {
                    let why = "the simulator does not model a branch out of register indexing";
                    Action::Fail(FindingKind::Unsupported, why.into())
                } else {
                    Action::Branch { condition, target, index: index.map(|index| index as u32) }
                };
            }
        }
    }

    /// The instruction that starts at an image address.
    pub(crate) fn index_of(&self, pc: u32) -> Option<usize> {
        self.ops.binary_search_by_key(&pc, |op| op.pc).ok()
    }

    /// What the sanitizer needs to know, worked out when it first asks.
    pub(crate) fn notes(&self, object: &CodeObject) -> &Notes {
        self.notes.get_or_init(|| Notes::new(self, object))
    }

    pub(crate) fn text(&self, index: usize) -> &str {
        &self.texts[index]
    }
}

fn decode(
    statements: &mut [Statement<'_>],
    next: u32,
    base: u64,
    context: &mut Context,
) -> Decoded<Action> {
    let action = if let Ok(dual) = <&[_; 2]>::try_from(&*statements) {
        Action::Compute(isa::decode_dual(dual, context)?)
    } else if let Some(action) = control::decode(&mut statements[0], next, base)? {
        action
    } else if let Some(action) = scalar_memory::decode(&mut statements[0], context)? {
        action
    } else if let Some(action) = memory::decode(&mut statements[0], context)? {
        action
    } else {
        match isa::decode(&mut statements[0], context)? {
            Compute::Scalar(op) => Action::Scalar(op),
            Compute::Vector(op) => Action::Vector(op),
            other => Action::Compute(other),
        }
    };
    statements.iter().try_for_each(Statement::finish)?;
    Ok(action)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::registers::{EXEC, NULL, Registers};
    use wavesmith_object::Arch;
    use wavesmith_toolchain::Toolchain;

    /// Mutated code objects seldom get far, so this reaches the instructions directly.
    #[test]
    fn random_words_decode_and_run_without_a_panic() {
        let setting = std::env::var("WAVESMITH_FUZZ_CASES").map(|cases| cases.parse().unwrap());
        let (mut rng, mut ran) = (fastrand::Rng::with_seed(1), 0);
        for (&arch, case) in Arch::TESTED.iter().cycle().zip(0..setting.unwrap_or(60)) {
            let wave_size = if case / 6 % 2 == 0 { arch.wave_size() } else { 64 };
            // Long encodings have most of the opcodes, and sparse words have the fewest modifiers.
            let words = (0..500).flat_map(|_| {
                [
                    rng.u32(..) & (rng.u32(..) | 0xffff_0000) | (rng.u32(..2) * (3 << 30)),
                    rng.u32(..) & (rng.u32(..) | 0x0402_0100),
                ]
            });
            let code: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
            let disassembler =
                Disassembler::new(Toolchain::find().unwrap(), arch.name(), wave_size).unwrap();
            let numerics = isa::Numerics { hardware_rounding: true, seed: rng.bool().then_some(1) };
            let context = Context::new(arch, wave_size, numerics);
            let function = Function::decode(&code, 0, 0, disassembler, context);
            let mut registers = Registers::new(wave_size);
            registers.reset(function.rows.max(usize::from(V0) + 3));
            for op in &function.ops {
                let full = if rng.bool() { u32::MAX } else { 0 };
                registers.scalars[..NULL.into()].fill_with(|| rng.u32(..) >> (rng.u32(..2) * 28));
                registers.scalars[EXEC.into()..][..2].iter_mut().for_each(|exec| *exec |= full);
                registers.mode = rng.u32(..);
                match &op.action {
                    Action::Scalar(op) => op.run(&mut registers),
                    Action::Vector(op) => _ = op.run(&mut registers),
                    Action::Compute(compute) => _ = compute.run(&mut registers),
                    Action::Fork(fork) => _ = fork(&mut registers),
                    _ => continue,
                }
                ran += 1;
            }
        }
        assert!(ran > 1000, "only {ran} instructions ran");
    }
}
