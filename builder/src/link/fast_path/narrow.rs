//! Finding the 64-bit arithmetic that 32 bits can hold.

use super::offsets::address_operand;
use super::proof::{Index, Needs, Prover, argument_read_by, constant, width};
use wavesmith_toolchain::llvm::{Instruction, Opcode, Value};

const GLOBAL: u32 = 1;

#[derive(Clone, Copy)]
pub(super) struct Narrowing<'m> {
    pub(super) instruction: Instruction<'m>,
    pub(super) change: Change<'m>,
}

impl Narrowing<'_> {
    pub(super) fn is_for_address(&self) -> bool {
        matches!(self.change, Change::Address { .. } | Change::Factors)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Change<'m> {
    /// The result equals its low half.
    Result,
    /// So does each side of a comparison.
    Sides,
    /// So does each factor of a product in an index.
    Factors,
    /// Only the low half of its operand is wanted.
    Truncation,
    /// That operand is `start + index * size + offset`, and the product is below 2^32. The hardware
    /// takes those three parts as they are.
    Address { operand: usize, start: Value<'m>, index: Value<'m>, size: u64, offset: i64 },
}

pub(super) fn find<'m>(
    prover: &mut Prover<'m>,
    instruction: Instruction<'m>,
) -> Option<(Narrowing<'m>, Needs)> {
    let (change, needs) = match instruction.opcode() {
        Opcode::Phi if width(instruction.value()) == 64 => {
            (Change::Result, prover.fits_32_bits(instruction.value())?)
        }
        Opcode::Truncate
            if width(instruction.operands()[0]) == 64 && width(instruction.value()) == 32 =>
        {
            (Change::Truncation, Needs::default())
        }
        Opcode::Compare => {
            let sides = Some(prover.operands(instruction)).filter(|it| width(it[0]) == 64)?;
            (Change::Sides, prover.fits_32_bits(sides[0])?.and(&prover.fits_32_bits(sides[1])?))
        }
        Opcode::Multiply
            if width(instruction.value()) == 64 && is_index(instruction.value(), 3) =>
        {
            let [a, b] = prover.operands(instruction)[..] else { return None };
            (Change::Factors, prover.fits_32_bits(a)?.and(&prover.fits_32_bits(b)?))
        }
        _ => address(prover, instruction, address_operand(instruction)?)?,
    };
    Some((Narrowing { instruction, change }, needs))
}

fn address<'m>(
    prover: &mut Prover<'m>,
    access: Instruction<'m>,
    operand: usize,
) -> Option<(Change<'m>, Needs)> {
    let (start, steps) = steps(prover, prover.operands(access)[operand])?;
    let bytes = steps.iter().try_fold(constant(0), |sum, &(index, size)| {
        sum.plus(&prover.congruent(index).times(&constant(size.into()))?)
    })?;
    let &(_, leading) = bytes.sum.terms().first()?;
    let by_way_of = |prover: &mut Prover<'m>, index: &Index<'m>| {
        let size = leading / index.congruent.sum.terms().first()?.1;
        let scale = Some(constant(size)).filter(|_| (1..=1 << 8).contains(&size))?;
        let rest = bytes.minus(&index.congruent.times(&scale)?)?;
        let offset = rest.sum.as_constant().filter(|offset| offset.abs() < 1 << 12)? as i64;
        let needs = prover.prove_claim(&constant(1 << 32).minus(&index.bound.times(&scale)?)?)?;
        let (index, size) = (index.value, size as u64);
        Some((Change::Address { operand, start, index, size, offset }, needs.and(&rest.needs)))
    };
    // The oldest checked index, so that neighbours share it and can be loaded together.
    let checked = prover.knowledge().indices.clone();
    checked.iter().find_map(|index| by_way_of(prover, index)).or_else(|| {
        let &(value, _) = steps.iter().find(|(index, _)| !index.is_constant())?;
        let (congruent, bound) = (prover.congruent(value), prover.unsigned(value).offset_by(1));
        by_way_of(prover, &Index { value, congruent, bound })
    })
}

/// The argument that an address is made from, and each index with the size of its element.
fn steps<'m>(
    prover: &Prover<'m>,
    mut address: Value<'m>,
) -> Option<(Value<'m>, Vec<(Value<'m>, u64)>)> {
    address.ty().address_space().filter(|&space| space == GLOBAL)?;
    let mut steps = Vec::new();
    while let Some((start, index, size)) = address.as_instruction()?.indexing() {
        steps.push((Some(prover.resolve(index)).filter(|&it| width(it) == 64)?, size));
        address = prover.resolve(start);
    }
    let cast = address.as_instruction().filter(|it| it.opcode() == Opcode::AddressSpaceCast);
    argument_read_by(cast.map_or(address, |it| it.operands()[0]).as_instruction()?)?;
    Some((address, steps))
}

/// Whether a value is an index, or a term of one.
fn is_index(value: Value<'_>, depth: u32) -> bool {
    value.users().into_iter().filter_map(Value::as_instruction).any(|user| match user.opcode() {
        Opcode::Add | Opcode::ShiftLeft => depth > 0 && is_index(user.value(), depth - 1),
        opcode => opcode == Opcode::ElementPointer,
    })
}
