//! What an inline constant means as a source of 16-bit floats. It depends on the instruction.

use super::syntax::{Operand, Place, Statement};
use half::f16;

/// How an inline constant becomes a word.
#[derive(Clone, Copy)]
enum Spread {
    /// A float fills the low half, and an integer is sign-extended.
    Low,
    /// The low half is repeated.
    Both,
    /// Like `Both`, but it is an integer's high half that is repeated.
    BothFromHigh,
}

/// The operands, with the inline constants of dot products and their like turned into words.
pub(super) fn expand(text: &Statement<'_>, generation: u32) -> Vec<Operand> {
    let (spread, sources) = match (text.name, generation) {
        ("v_dot2_f16_f16" | "v_dot2_bf16_bf16", _) => (Spread::Both, 3),
        ("v_dual_dot2acc_f32_f16" | "v_dual_dot2acc_f32_bf16", _)
        | ("v_dot2_f32_bf16", 12..)
        | ("v_pk_fmac_f16", 11..) => (Spread::Both, 2),
        ("v_dot2_f32_bf16", 11) => (Spread::BothFromHigh, 2),
        ("v_dot2_f32_f16" | "v_dot2c_f32_f16" | "v_dot2acc_f32_f16", _)
        | ("v_dot2_f32_bf16" | "v_dot2c_f32_bf16" | "v_cvt_f32_bf16", _) => (Spread::Low, 2),
        _ => (Spread::Low, 0),
    };
    let narrow = |value: f64| match text.name.ends_with("_bf16") {
        true => ((value as f32).to_bits() >> 16) as u16,
        false => f16::from_f64(value).to_bits(),
    };
    let twice = |half: u16| Place::Literal(u64::from(half) * 0x1_0001);
    let mut operands = text.operands.clone();
    for operand in operands.iter_mut().skip(1).take(sources) {
        operand.place = match (operand.place, spread) {
            (Place::Float(value), Spread::Low) => Place::Literal(narrow(value).into()),
            (Place::Float(value), Spread::Both | Spread::BothFromHigh) => twice(narrow(value)),
            (Place::Integer(value), Spread::Both) => twice(value as u16),
            (Place::Integer(value), Spread::BothFromHigh) => twice((value >> 16) as u16),
            (place, _) => place,
        };
    }
    operands
}
