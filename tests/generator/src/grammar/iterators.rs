//! Loops over ranges and iterators, and their sums and searches.

use super::writer::{Role, Variable, Writer};
use crate::program::{Type, Value};

impl Writer {
    /// A short range, often at an end of its type, whose operands are `$0` and `$1`.
    fn range(&mut self) -> String {
        let ty = self.pick(&["u32", "u32", "usize", "usize", "i32", "i32", "u8", "i8", "i64"]);
        let (r, span) = (self.rng.u32(..6), format!("($0 % 12) as {ty}"));
        let (low, high) = match self.rng.u8(..10) {
            0 | 1 => (format!("1 as {ty}"), r.to_string()),
            2 if ty.starts_with('i') => (format!("-{r} as {ty}"), r.to_string()),
            2..5 => (format!("{} as {ty}", r % 2), span),
            5 => (format!("($1 % 8) as {ty}"), span),
            6 => (format!("{ty}::MAX - {span}"), format!("{ty}::MAX - ($1 & 1) as {ty}")),
            7 => (format!("{ty}::MIN"), format!("{ty}::MIN + {span}")),
            8 => (format!("$1 as {ty}"), format!("($1 as {ty}).saturating_add({span})")),
            _ => (format!("$1 as {ty}"), format!("$1 as {ty} + {span}")),
        };
        format!("({low}{}{high})", self.pick(&["..", "..=", "..="]))
    }

    /// An iterator over values of the slice's type.
    fn elements(&mut self, Variable { name, ty, .. }: &Variable) -> String {
        let any = self.rng.u32(1..5).to_string();
        let (n, other) = (self.pick(&[&any, &any, "1 + $1 as usize % 4"]), self.slice().name);
        match self.rng.u8(..12) {
            0..3 => format!("{name}.iter().copied()"),
            3 | 4 => format!("{name}.iter().zip({other}).map(|(&a, &b)| a - b as {ty})"),
            5 => format!(
                "{name}.iter().zip({other}.iter().rev().skip({n})).map(|(&a, &b)| a * b as {ty})"
            ),
            6 | 7 => format!("{name}.windows({n}).map(|it| it[0] + it[0] - it[it.len() - 1])"),
            8 | 9 => {
                let chunks = self.pick(&["chunks", "chunks", "chunks_exact", "rchunks"]);
                format!("{name}.{chunks}({n}).map(|it| it.iter().fold(it[0], |a, &b| a + a - b))")
            }
            10 => format!(
                "{name}.as_chunks::<{any}>().0.iter().map(|it| it[{any} - 1] - it[0] * it[0])"
            ),
            _ => format!("(0..{name}.len()).map(|i| {name}[i])"),
        }
    }

    /// Adaptors that keep an iterator able to run from both ends, if it knows its length.
    fn adapted(&mut self, mut iterator: String, knows_length: bool) -> String {
        for _ in 0..self.rng.u8(..3) {
            let any = self.rng.u32(1..5).to_string();
            let n = self.pick(&[&any, &any, "1 + $1 as usize % 5"]);
            let adaptor = self.pick(&["rev", "rev", "step_by", "step_by", "skip", "take"]);
            iterator +=
                &if adaptor == "rev" { ".rev()".into() } else { format!(".{adaptor}({n})") };
            if !knows_length {
                break;
            }
        }
        iterator
    }

    /// A `for` loop of a dozen turns at most, with the counter `m`.
    pub(super) fn for_each(&mut self, m: String, limit: Value, depth: u32) {
        let operands = [limit, self.other(Type::U32)];
        let mut declared = vec![Variable { name: m.clone(), ty: Type::U32, role: Role::Counter }];
        let text = if self.chance(60) {
            let range = self.range();
            let knows_length = !range.contains("..=") && !range.contains("i64");
            format!(
                "'{m}: for i in {} {{ let {m} = i as u32; $A }}",
                self.adapted(range, knows_length)
            )
        } else {
            let (slice, name) = (self.slice(), self.name());
            let elements = self.elements(&slice);
            let elements = self.adapted(elements, true);
            declared.push(Variable { name: name.clone(), ty: slice.ty, role: Role::Scalar });
            format!(
                "'{m}: for (i, mut {name}) in {elements}.enumerate().take(12) {{ let {m} = i as u32; $A }}"
            )
        };
        let body = self.block(|this| {
            this.variables.extend_from_slice(&declared);
            let read =
                if this.rng.bool() { this.slice() } else { declared[declared.len() - 1].clone() };
            let value = this.read(&read);
            this.keep(value);
            let rest = this.steps(depth, 2);
            this.case.body.extend(rest);
        });
        let line = self.statement(text, &operands);
        (line.blocks, line.declares) =
            (vec![body], declared.into_iter().map(|it| it.name).collect());
    }

    /// A loop that a method hides.
    pub(super) fn iterate(&mut self) {
        let slice = self.slice();
        let (ty, operands) = (slice.ty, [self.value(Type::U32), self.other(Type::U32)]);
        let iterator = if self.chance(30) {
            let range = self.range();
            format!("{}.map(|i| i as {ty})", self.adapted(range, false))
        } else {
            let elements = self.elements(&slice);
            self.adapted(elements, true)
        };
        let arrays =
            self.variables.iter().filter(|it| it.ty == ty && matches!(it.role, Role::Array(_)));
        if let Some(Variable { name, .. }) = self.rng.choice(Vec::from_iter(arrays.cloned())) {
            let target = self.pick(&[
                "iter_mut()",
                "iter_mut().rev()",
                "chunks_mut(2).map(|it| &mut it[0])",
            ]);
            let text =
                format!("for (a, b) in {name}.{target}.zip({iterator}) {{ *a = *a + *a - b; }}");
            self.statement(text, &operands);
            return;
        }
        let (fold, test) =
            (format!("fold(1 as {ty}, |a, b| a + a - b)"), format!("|it| it > $0 as {ty}"));
        let end = match self.rng.u8(..8) {
            0 | 1 => fold,
            2 => format!("sum::<{ty}>()"),
            3 => format!("position({test}).unwrap_or(99) as {ty}"),
            4 => format!("take_while(|&it| it != $0 as {ty}).{fold}"),
            5 => format!("filter(|&it| it > $0 as {ty}).chain([$1 as {ty}]).{fold}"),
            6 => format!("flat_map(|it| (0..it as u8 % 3).map(move |n| it + n as {ty})).{fold}"),
            _ => format!("last().unwrap_or($0 as {ty})"),
        };
        let value = self.op(ty, format!("{iterator}.{end}"), &operands);
        self.keep(value);
    }
}
