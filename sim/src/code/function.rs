//! The decoded instructions of one function.

use super::{Action, Class, Op, control, memory};
use crate::FindingKind;
use crate::check::Notes;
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
        for Listed { offset, len, text, .. } in disassembler.list(code) {
            let pc = start + offset as u32;
            let Some(text) = text else {
                function.push_illegal(pc, "these bytes are no instruction of this architecture");

                continue;
            };
            context.low_bits = u16::from_le_bytes([code[offset], code[offset + 1]]);

            let mut statements: Vec<_> = text.split(" :: ").map(Statement::parse).collect();
            let action = decode(&mut statements, pc + len as u32, base, &mut context);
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
        function.resolve_branches();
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

    fn resolve_branches(&mut self) {
        for at in 0..self.ops.len() {
            if let Action::Branch { condition, target, .. } = self.ops[at].action {
                let index = self.index_of(target).filter(|&index| index + 1 < self.ops.len());
                let index = index.map(|index| index as u32);
                self.ops[at].action = Action::Branch { condition, target, index };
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
        Action::Compute(isa::decode_dual(dual)?)
    } else if let Some(action) = control::decode(&mut statements[0], next, base)? {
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
