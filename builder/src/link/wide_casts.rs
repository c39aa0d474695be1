//! Casts between floats and 128-bit integers, for which LLVM would call a library.
//!
//! They have no branches, so they fold for constants and cost every lane the same.

use crate::error::Result;
use std::collections::BTreeSet;
use wavesmith_toolchain::llvm::{Builder, Function, Instruction, Linkage, Module, Opcode, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cast {
    float_bits: u32,
    is_signed: bool,
    is_to_float: bool,
}

pub(super) fn lower(module: &mut Module) -> Result<()> {
    let needed: BTreeSet<_> = casts(module).map(|(_, cast)| cast).collect();
    if needed.is_empty() {
        return Ok(());
    }
    module.link_text(&needed.iter().map(|cast| cast.to_ir()).collect::<String>())?;
    for (instruction, cast) in casts(module) {
        if let Some(function) = module.function(&cast.name()) {
            function.set_linkage(Linkage::Internal);
            let call = Builder::before(instruction).call(function, &instruction.operands()[..1]);
            instruction.replace_with(call.value());
        }
    }
    Ok(())
}

fn casts(module: &Module) -> impl Iterator<Item = (Instruction<'_>, Cast)> {
    let instructions = module.functions().into_iter().flat_map(Function::instructions);
    instructions.filter_map(|instruction| Some((instruction, Cast::of(instruction)?)))
}

impl Cast {
    fn of(instruction: Instruction<'_>) -> Option<Self> {
        let is_wide = |value: Value<'_>| value.ty().int_bits() == Some(128);
        let (result, operand) = (instruction.value(), || instruction.operands()[0]);
        let (float, is_signed) = match instruction.opcode() {
            Opcode::IntegerToFloat if is_wide(operand()) => (result, instruction.is_signed_cast()),
            Opcode::FloatToInteger if is_wide(result) => (operand(), instruction.is_signed_cast()),
            Opcode::Call if is_wide(result) => {
                match instruction.intrinsic()?.split_once(".sat.")? {
                    ("fptosi", _) => (operand(), true),
                    ("fptoui", _) => (operand(), false),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let float_bits = float.ty().float_bits().filter(|&bits| bits >= 32)?;
        Some(Self { float_bits, is_signed, is_to_float: float == result })
    }

    fn name(self) -> String {
        let integer = if self.is_signed { "i128" } else { "u128" };
        let direction = if self.is_to_float { "to" } else { "from" };
        format!("wavesmith.cast.{integer}.{direction}.f{}", self.float_bits)
    }

    /// The float's type, the integer as wide, the bits of its fraction and its exponent's bias.
    fn format(self) -> (&'static str, &'static str, u32, u64) {
        if self.float_bits == 32 { ("float", "i32", 23, 127) } else { ("double", "i64", 52, 1023) }
    }

    fn to_ir(self) -> String {
        if self.is_to_float { self.rounding_ir() } else { self.saturating_ir() }
    }

    /// The leading 64 bits round as the whole does, once the last of them stands for all below it.
    fn rounding_ir(self) -> String {
        let (name, is_signed, (float, word, fraction, bias)) =
            (self.name(), self.is_signed, self.format());
        format!(
            "define {float} @{name}(i128 %x) nounwind {{
  %top.bit = icmp slt i128 %x, 0
  %is.negative = and i1 %top.bit, {is_signed}
  %negated = sub i128 0, %x
  %magnitude = select i1 %is.negative, i128 %negated, i128 %x
  %shifted = lshr i128 %magnitude, 64
  %high = trunc i128 %shifted to i64
  %zeros = call i64 @llvm.ctlz.i64(i64 %high, i1 false)
  %zeros.wide = zext i64 %zeros to i128
  %normal = shl i128 %magnitude, %zeros.wide
  %normal.high = lshr i128 %normal, 64
  %kept = trunc i128 %normal.high to i64
  %lost = trunc i128 %normal to i64
  %is.inexact = icmp ne i64 %lost, 0
  %sticky = zext i1 %is.inexact to i64
  %leading = or i64 %kept, %sticky
  %rounded = uitofp i64 %leading to {float}
  %zeros.word = trunc i128 %zeros.wide to {word}
  %exponent = sub {word} {}, %zeros.word
  %scale.bits = shl {word} %exponent, {fraction}
  %scale = bitcast {word} %scale.bits to {float}
  %positive = fmul {float} %rounded, %scale
  %negative = fneg {float} %positive
  %result = select i1 %is.negative, {float} %negative, {float} %positive
  ret {float} %result
}}
",
            bias + 64
        )
    }

    /// A shift that is out of range gives poison, which is never the value selected.
    fn saturating_ir(self) -> String {
        let (name, (float, word, fraction, bias)) = (self.name(), self.format());
        let (one, infinity) = (1_u64 << fraction, (2 * bias + 1) << fraction);
        let (mask, unsigned) = (one - 1, infinity | (one - 1));
        let whole = bias + u64::from(fraction);
        let (too_large, least, most, negative) = match self.is_signed {
            true => (bias + 127, i128::MIN, i128::MAX, "%negated"),
            false => (bias + 128, 0, -1, "0"),
        };
        format!(
            "define i128 @{name}({float} %x) nounwind {{
  %bits = bitcast {float} %x to {word}
  %is.negative = icmp slt {word} %bits, 0
  %absolute = and {word} %bits, {unsigned}
  %exponent = lshr {word} %absolute, {fraction}
  %fraction = and {word} %bits, {mask}
  %significand = or {word} %fraction, {one}
  %down.by = sub {word} {whole}, %exponent
  %down = lshr {word} %significand, %down.by
  %down.wide = zext {word} %down to i128
  %up.by = sub {word} %exponent, {whole}
  %up.by.wide = zext {word} %up.by to i128
  %significand.wide = zext {word} %significand to i128
  %up = shl i128 %significand.wide, %up.by.wide
  %is.whole = icmp uge {word} %exponent, {whole}
  %magnitude = select i1 %is.whole, i128 %up, i128 %down.wide
  %negated = sub i128 0, %magnitude
  %exact = select i1 %is.negative, i128 {negative}, i128 %magnitude
  %is.too.large = icmp uge {word} %exponent, {too_large}
  %bound = select i1 %is.negative, i128 {least}, i128 {most}
  %saturated = select i1 %is.too.large, i128 %bound, i128 %exact
  %is.below.one = icmp ult {word} %exponent, {bias}
  %is.nan = icmp ugt {word} %absolute, {infinity}
  %is.zero = or i1 %is.below.one, %is.nan
  %result = select i1 %is.zero, i128 0, i128 %saturated
  ret i128 %result
}}
"
        )
    }
}
