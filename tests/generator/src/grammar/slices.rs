//! Slices of tables in memory, and the ways to index them. Many of these checks are merged or
//! hoisted, which must neither lose a panic nor add one.

use super::writer::{Role, Variable, Writer};
use crate::program::{Input, Source, Type, Value};

impl Writer {
    pub(super) fn declare_slice(&mut self) {
        let ty = self.weighted(&[
            (4, Type::U32),
            (2, Type::U8),
            (2, Type::F32),
            (1, Type::Signed(16)),
            (1, Type::U64),
        ]);
        let source = if self.source() == Source::Lane { Source::Lane } else { Source::Uniform };
        let table = Value::Input(ty, self.input(ty, Input::TABLE, source), None);
        let range = self.pick(&[
            "..",
            "..$1 as usize % 41",
            "$1 as usize % 8..",
            "3..$1 as usize % 16 + 25",
        ]);
        let end = self.value(Type::U32);
        self.declare(ty, Role::Slice, &format!("&$0[{range}]"), &[table, end]);
    }

    pub(super) fn slice(&mut self) -> Variable {
        let slices = self.variables.iter().filter(|it| it.role == Role::Slice);
        self.rng.choice(Vec::from_iter(slices.cloned())).expect("each function of the kind has one")
    }

    /// A small number, best of all a loop's counter.
    fn place(&mut self) -> String {
        let counter = self.rng.choice(self.loops()).filter(|_| self.chance(85));
        counter.unwrap_or_else(|| self.pick(&["($0 & 7)", "($0 % 23)", "($0 as u8 as u32)"]).into())
    }

    pub(super) fn element(&mut self, name: &str, ty: Type) -> Value {
        let (i, j, k) = (self.place(), self.place(), self.rng.u32(1..5));
        let index = match self.rng.u8(..14) {
            0..3 => format!("{i} as usize"),
            3 => format!("{i} as usize + {k}"),
            4 => format!("{i} as usize - {k}"),
            5 => format!("({i} + $1) as usize"),
            6 => format!("({i} * {k} + {j}) as usize"),
            7 => format!("{i} as usize * ($1 as usize % 5) + {j} as usize"),
            8 => format!("({i} as i32 + $1 as i32 % 3) as usize"),
            9 => format!("({i} as usize).wrapping_add_signed($1 as i8 as isize >> 5)"),
            10 => format!("{name}.len() - 1 - {i} as usize"),
            11 => format!("({i} as usize + {k}).min({name}.len() - 1)"),
            12 => format!("({i} as usize).saturating_sub({k})"),
            _ => format!("({i} as usize * {k} << 31 >> ($1 & 31)) + {j} as usize"),
        };
        let zero = ty.literal(0);
        let text = match self.rng.u8(..12) {
            0..3 => format!("#{name}[{index}]"),
            3 | 4 => format!("#{{ let i = {index}; {name}[i] + {name}[i + 1] - {name}[i + {k}] }}"),
            5 => format!(
                "#{{ let i = {index}; if i >= 1 && i + {k} < {name}.len() {{ {name}[i - 1] - {name}[i + {k}] }} else {{ {zero} }} }}"
            ),
            6 => format!(
                "#{{ let i = {index}; if $1 & 1 == 0 && i > {k} {{ {name}[i - {k}] }} else {{ {zero} }} }}"
            ),
            7 => format!(
                "{name}.get({index}..).and_then(|rest| rest.get({k})).map_or({zero}, |&it| it)"
            ),
            8 => format!(
                "{{ let at = |i: usize| {name}.get(i).copied().unwrap_or({zero}); let i = {index}; at(i - 1) + at(i) - at(i + 1) }}"
            ),
            _ => format!("{name}.get({index}).copied().unwrap_or({zero})"),
        };
        // No slice is read for these, so that the writing ends.
        let all = self.variables.clone();
        self.variables.retain(|it| it.role != Role::Slice);
        let operands = [self.value(Type::U32), self.other(Type::U32)];
        self.variables = all;
        self.op(ty, text, &operands)
    }
}
