//! From values to polynomials.

use super::atoms::is_position;
use super::{Claim, Needs, Prover, Source, constant, source, width};
use wavesmith_toolchain::llvm::Opcode::*;
use wavesmith_toolchain::llvm::{Instruction, Value};

fn signed_constant(value: Value<'_>) -> Option<i128> {
    let (bits, spare) = (value.as_int()?, 128 - width(value));
    Some(i128::from(bits) << spare >> spare)
}

impl<'m> Prover<'m> {
    /// A polynomial that has the same low bits as the value, which has at most 64.
    pub(crate) fn congruent(&mut self, value: Value<'m>) -> Claim {
        let value = self.resolve(value);
        if let Some(number) = signed_constant(value) {
            return constant(number);
        }
        if let Some(known) = self.congruent.get(&value) {
            return known.clone();
        }
        let is_grid_size = || width(value) == 32 && source(value) == Some(Source::Grid);
        let made = value.as_instruction().filter(|&it| !is_position(it) && !is_grid_size());
        let claim = made.and_then(|instruction| self.expand(instruction));
        let claim = claim.unwrap_or_else(|| self.atoms.of(value).into());
        self.congruent.insert(value, claim.clone());
        claim
    }

    /// The same, from the instruction's operands.
    pub(super) fn expand(&mut self, instruction: Instruction<'m>) -> Option<Claim> {
        let operands = self.operands(instruction);
        if !(1..=64).contains(&width(*operands.first()?)) {
            return None;
        }
        self.deeper(|this| match instruction.opcode() {
            Truncate => Some(this.congruent(operands[0])),
            ZeroExtend => Some(this.unsigned(operands[0])),
            SignExtend => this.signed(operands[0]),
            Xor if signed_constant(operands[1]) == Some(-1) => {
                constant(-1).minus(&this.congruent(operands[0]))
            }
            Call if instruction.intrinsic()?.starts_with("umin.") => {
                // A cap that only a huge length meets.
                let cap = constant(operands[1].as_int().filter(|&cap| cap >= 1 << 30)?.into());
                let value = this.unsigned(operands[0]);
                let needs = this.prove_claim(&cap.minus(&value)?).filter(|it| !it.has_guess())?;
                Some(value.needing(&needs))
            }
            _ => this.arithmetic(instruction, Self::congruent),
        })
    }

    fn arithmetic(
        &mut self,
        instruction: Instruction<'m>,
        read: fn(&mut Self, Value<'m>) -> Claim,
    ) -> Option<Claim> {
        let [left, right] = self.operands(instruction)[..] else { return None };
        match instruction.opcode() {
            Add => read(self, left).plus(&read(self, right)),
            Or if instruction.is_disjoint() => read(self, left).plus(&read(self, right)),
            Subtract => read(self, left).minus(&read(self, right)),
            Multiply => read(self, left).times(&read(self, right)),
            ShiftLeft => {
                let by = right.as_int().filter(|&by| by < width(left).into())?;
                read(self, left).times(&constant(1 << by))
            }
            _ => None,
        }
    }

    /// A polynomial that equals the value, read as unsigned. At worst it is the value's atom.
    pub(crate) fn unsigned(&mut self, value: Value<'m>) -> Claim {
        let value = self.resolve(value);
        if let Some(number) = value.as_int() {
            return constant(number.into());
        }
        if let Some(known) = self.exact.get(&value) {
            return known.clone();
        }
        let whole = value.as_instruction().filter(|&it| it.never_wraps() || it.is_disjoint());
        let claim = self.within(value, 0, (1 << width(value)) - 1);
        let claim = claim.or_else(|| self.deeper(|this| this.arithmetic(whole?, Self::unsigned)));
        let claim = claim.unwrap_or_else(|| self.atoms.of(value).into());
        self.exact.insert(value, claim.clone());
        claim
    }

    /// A polynomial that equals the value, read as signed.
    pub(crate) fn signed(&mut self, value: Value<'m>) -> Option<Claim> {
        let half = 1 << (width(value) - 1);
        self.within(value, -half, half - 1)
    }

    fn within(&mut self, value: Value<'m>, least: i128, greatest: i128) -> Option<Claim> {
        let claim = self.congruent(value);
        let above = self.prove(&(&claim.sum + -least))?;
        let needs = above.and(&self.prove(&(&-&claim.sum + greatest))?);
        // Narrow numbers are meant to wrap.
        (width(value) >= 32 || !needs.has_guess()).then(|| claim.needing(&needs))
    }

    /// What it takes for a 64-bit value to equal its low half.
    pub(crate) fn fits_32_bits(&mut self, value: Value<'m>) -> Option<Needs> {
        let exact = self.unsigned(value);
        self.prove_claim(&constant(u32::MAX.into()).minus(&exact)?)
    }
}
