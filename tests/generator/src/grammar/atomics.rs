//! Atomics whose outcome is the same in every order. Each array has one operation to itself.

use super::writer::Writer;
use crate::program::{Output, Source, Type, Value};

impl Writer {
    pub(super) fn atomic(&mut self) {
        let ty = self.weighted(&[
            (4, Type::U32),
            (3, Type::I32),
            (2, Type::U64),
            (1, Type::Signed(64)),
            (4, Type::F32),
            (1, Type::F64),
        ]);
        let len = self.pick(&[1, 1, 1, 3, 4, 8]);
        let (index, place) = if len == 1 {
            ("$0 as usize".into(), Value::Constant(Type::U32, 0))
        } else {
            self.index(len)
        };
        let is_equal = self.chance(if ty.is_float() { 60 } else { 25 });
        let zeroed = ty.is_float() && !is_equal;
        let y = self.output(Output { ty, len, shared: true, zeroed });
        let order = self.pick(&["Relaxed", "Relaxed", "Relaxed", "Relaxed", "AcqRel"]);
        if is_equal {
            let addend = if self.chance(35) {
                self.constant(ty)
            } else {
                Value::Input(ty, self.input(ty, 1, Source::Argument), None)
            };
            let mut text = format!("{y}[{index}].fetch_add($1, {order})");
            // Which work-item gets which old value is open, but not which values are given out.
            if self.chance(50) {
                let sums =
                    self.output(Output { ty: ty.unsigned(), len: 1, shared: true, zeroed: true });
                let bits = if ty.is_float() {
                    "if old.is_nan() { 1 } else { old.to_bits() }"
                } else {
                    "old as _"
                };
                text = format!("{{ let old = {text}; {sums}[0].fetch_add({bits}, Relaxed) }}");
            }
            self.statement(text + ";", &[place, addend]);
        } else if ty.is_float() {
            // Sums of small whole numbers are exact.
            let (value, name) =
                (self.value(Type::Signed(8)), self.pick(&["add", "add", "min", "max"]));
            self.statement(
                format!("{y}[{index}].fetch_{name}($1 as {ty}, {order});"),
                &[place, value],
            );
        } else {
            let value = self.other(ty);
            let call = match self
                .pick(&["add", "add", "sub", "min", "max", "and", "or", "xor", "change"])
            {
                "change" if self.chance(30) => {
                    format!("fetch_change({order}, |old| old * ($1 | 1))")
                }
                "change" => format!("fetch_add($1, {order})"),
                name => format!("fetch_{name}($1, {order})"),
            };
            self.statement(format!("{y}[{index}].{call};"), &[place, value]);
        }
    }
}
