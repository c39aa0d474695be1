//! The values that polynomials are made of. An atom stands for its value's bits, read as unsigned.

use super::{Atom, Polynomial};
use std::collections::HashMap;
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Instruction, Value};

/// The address space of a kernel's arguments, hidden ones included.
const ARGUMENTS: u32 = 4;
/// The hidden arguments start with the number of workgroups along each axis.
const COUNT_BYTES: u64 = 12;

/// Where a value comes from that a whole workgroup shares, and that is known from the start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Argument,
    /// The second word of an argument, as a slice's length is.
    Length,
    /// The size of the grid.
    Grid,
    /// The workgroup's id.
    Workgroup,
}

fn calls(value: Value<'_>, name: &str) -> bool {
    value.as_instruction().and_then(Instruction::intrinsic).is_some_and(|it| it.starts_with(name))
}

/// The argument that a load reads, and how many bytes into it.
pub(crate) fn argument_read_by(load: Instruction<'_>) -> Option<(Value<'_>, u64)> {
    let address = (load.opcode() == Load).then(|| load.operands()[0])?;
    let field = address.as_instruction().and_then(|it| Some((it, it.constant_offset()?)));
    let (start, offset) = field.map_or((address, 0), |(it, offset)| (it.operands()[0], offset));
    // An index that is out of bounds may have become a constant, in code that never runs.
    let parameters = load.block().function().parameters();
    let size = match parameters.iter().position(|&it| it == start) {
        Some(index) => load.block().function().referenced_bytes(index)?,
        None if calls(start, "amdgcn.implicitarg.ptr") => 2 * COUNT_BYTES,
        None => return None,
    };
    let is_inside = offset.checked_add(load.value().ty().bytes()).is_some_and(|end| end <= size);
    (is_inside && start.ty().address_space() == Some(ARGUMENTS)).then_some((start, offset))
}

/// Whether a guard could work the value out, and if so from what.
pub(crate) fn source(value: Value<'_>) -> Option<Source> {
    source_within(value, 4)
}

fn source_within(value: Value<'_>, depth: u32) -> Option<Source> {
    let instruction = value.as_instruction()?;
    value.ty().int_bits().filter(|&bits| bits <= 64)?;
    if let Some((argument, offset)) = argument_read_by(instruction) {
        return Some(match (argument.as_instruction(), offset) {
            (Some(_), ..COUNT_BYTES) => Source::Grid,
            (None, 8) if value.ty().int_bits() == Some(64) => Source::Length,
            _ => Source::Argument,
        });
    }
    let operands = instruction.operands();
    let is_safe = match instruction.opcode() {
        Call if calls(value, "amdgcn.workgroup.id.") => return Some(Source::Workgroup),
        Call => calls(value, "umin."),
        Add | Subtract | Multiply | ZeroExtend | Truncate => true,
        ShiftLeft => operands[1].as_int().is_some_and(|by| by < 32 && width(value) >= 32),
        _ => false,
    };
    if !is_safe || depth == 0 {
        return None;
    }
    let variables = operands.into_iter().take(2).filter(|it| it.as_int().is_none());
    let sources: Option<Vec<_>> = variables.map(|it| source_within(it, depth - 1)).collect();
    // What is made from a workgroup's id has bounds worth reasoning about, so it stays a variable.
    match sources?.into_iter().max()? {
        Source::Argument | Source::Length => Some(Source::Argument),
        Source::Grid => Some(Source::Grid),
        Source::Workgroup => None,
    }
}

/// Whether it is a position in the grid, or that of a workgroup's first work-item. Conditions are
/// about these as a whole, and the optimiser does not know that they never wrap.
pub(crate) fn is_position(instruction: Instruction<'_>) -> bool {
    let is_origin = |it: Instruction<'_>| {
        matches!(it.opcode(), Multiply | ShiftLeft)
            && it.operands().into_iter().any(|factor| calls(factor, "amdgcn.workgroup.id."))
    };
    let mut terms = instruction.operands().into_iter().filter_map(Value::as_instruction);
    is_origin(instruction) || matches!(instruction.opcode(), Add | Or) && terms.any(is_origin)
}

/// The bits of an integer; 0 for other types.
pub(crate) fn width(value: Value<'_>) -> u32 {
    value.ty().int_bits().unwrap_or(0)
}

pub(crate) struct Unknown<'m> {
    pub(crate) value: Value<'m>,
    pub(crate) source: Option<Source>,
    /// What its type allows.
    pub(crate) greatest: i128,
}

#[derive(Default)]
pub(crate) struct Atoms<'m> {
    list: Vec<Unknown<'m>>,
    numbers: HashMap<Value<'m>, Atom>,
}

impl<'m> Atoms<'m> {
    pub(crate) fn of(&mut self, value: Value<'m>) -> Polynomial {
        assert!((1..=64).contains(&width(value)));
        Polynomial::atom(*self.numbers.entry(value).or_insert_with(|| {
            let bits = if calls(value, "amdgcn.workitem.id.") { 10 } else { width(value) };
            self.list.push(Unknown { value, source: source(value), greatest: (1 << bits) - 1 });
            self.list.len().try_into().expect("only kernels of modest size are studied")
        }))
    }

    pub(crate) fn get(&self, atom: Atom) -> &Unknown<'m> {
        &self.list[usize::from(atom) - 1]
    }

    pub(crate) fn is_shared(&self, sum: &Polynomial) -> bool {
        sum.atoms().all(|atom| self.get(atom).source.is_some())
    }
}
