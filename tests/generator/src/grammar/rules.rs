//! How often each rule applies.

use super::writer::Writer;
use crate::program::{Type, Value};

/// It takes the type that is wanted, but may give another.
type Rule = fn(&mut Writer, Type) -> Value;

const INTEGER: &[(u32, Rule)] = &[
    (14, Writer::arithmetic),
    (7, Writer::known_bits_arithmetic),
    (8, Writer::shifted),
    (5, Writer::bit_operation),
    (4, Writer::overflow),
    (5, Writer::partly_known),
    (5, Writer::conversion),
    (5, Writer::choice),
    (2, Writer::truth),
    (3, Writer::logic),
    (4, Writer::masked),
    (5, Writer::subword),
    (3, Writer::bounded),
    (7, Writer::division),
    (4, Writer::products),
    (3, Writer::pixel),
    (2, Writer::hash),
    (2, Writer::checksum),
    (3, Writer::fixed_point),
    (5, Writer::limbs),
    (4, Writer::halves),
    (6, Writer::shuffle),
    (3, Writer::pack),
    (2, Writer::quantise),
    (1, Writer::float_bits),
];

const FLOAT: &[(u32, Rule)] = &[
    (18, Writer::float_arithmetic),
    (9, Writer::fused),
    (12, Writer::float_function),
    (8, Writer::extreme),
    (10, Writer::float_clamp),
    (10, Writer::conversion),
    (6, Writer::choice),
    (8, Writer::threshold),
    (9, Writer::mixed_precision),
    (3, Writer::dequantise),
    (3, Writer::interpolate),
    (2, Writer::fraction),
    (3, Writer::reinterpreted),
];

impl Writer {
    pub(super) fn rule(&mut self, ty: Type) -> Value {
        self.weighted(if ty.is_float() { FLOAT } else { INTEGER })(self, ty)
    }

    /// Writes a whole case with no control flow but its operators' own.
    pub(super) fn expression(&mut self) {
        self.fuel = self.rng.i32(-1..6);
        match self.rng.u8(..100) {
            0..7 => self.elementwise(),
            7..10 => self.atomic(),
            10..14 => {
                let condition = self.condition();
                let body = self.block(Self::stored);
                self.statement("if $0 $A", &[condition]).blocks = vec![body];
            }
            _ => self.stored(),
        }
    }

    pub(super) fn stored(&mut self) {
        let ty = self.any_type();
        let mut value = self.rule(ty);
        if self.fuel > 0 || self.case.body.len() < 2 {
            value = self.followed(value);
        }
        self.store(value);
        // Many folds ask whether a value has a second use.
        if let Some(&inner) = self.rng.choice(&self.values).filter(|&&it| it != value)
            && matches!(inner, Value::Local(..))
            && self.chance(12)
        {
            self.store(inner);
        }
    }

    /// One more operation on a result.
    pub(super) fn followed(&mut self, value: Value) -> Value {
        let ty = if self.chance(35) { self.any_type() } else { value.ty() };
        let ty = if ty == Type::Bool { Type::U32 } else { ty };
        let value = self.convert(value, ty);
        if ty.is_float() && self.chance(30) {
            return self.signed_somehow(value, 100);
        }
        let other = self.other(ty);
        self.combined(value, other)
    }

    fn conversion(&mut self, ty: Type) -> Value {
        let from = self.any_type();
        let value = if from.is_integer() && self.chance(25) {
            self.partly_known(from)
        } else {
            self.value(from)
        };
        self.convert(value, ty)
    }
}
