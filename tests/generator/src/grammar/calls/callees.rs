//! The ways to name a function to call, of which `$3` picks one.

use super::signature::Signature;
use crate::grammar::writer::Writer;

const ARGUMENTS: [&str; 3] = ["a", "b", "c"];

impl Writer {
    /// A trait, one that extends it, and three types of different sizes that have both.
    pub(super) fn define_objects(&mut self, signature: &Signature) {
        let alike = self.functions.all.iter().filter(|it| it.signature == *signature);
        let targets = Vec::from_iter(alike.map(|it| it.name.clone()));
        if targets.is_empty() {
            return;
        }
        let ([name, types @ ..], ty) = (&signature.objects, signature.ty);
        let rest = format!("{}) -> {}", signature.parameters(&ARGUMENTS), signature.result());
        let text = format!(
            "trait {name}: {name}_base {{ fn second(&mut self, {rest} {{ self.first(x, depth, a + a, b, c) }} }} \
             trait {name}_base {{ fn first(&self, {rest}; }}"
        );
        self.define(name, text);
        for (len, own) in types.iter().enumerate() {
            let [first, second] = [(); 2].map(|()| &targets[self.rng.usize(..targets.len())]);
            let second = match self.rng.bool() {
                true => format!(
                    "fn second(&mut self, {rest} {{ self.0.reverse(); {second}(x, depth, a, b, c) }}"
                ),
                false => String::new(),
            };
            let text = format!(
                "struct {own}([{ty}; {len}]); impl {name} for {own} {{ {second} }} impl {name}_base for {own} \
                 {{ fn first(&self, {rest} {{ {first}(x, depth, self.0.iter().fold(a, |a, &it| a - it), b, c) }} }}"
            );
            self.define(own, text);
        }
    }

    /// What stands before the arguments.
    pub(super) fn callee(&mut self, signature: &Signature, targets: &[String]) -> String {
        let [f, g, h] = [(); 3].map(|()| &targets[self.rng.usize(..targets.len())]);
        let arrow = signature.arrow();
        let pointer = format!("fn{arrow}");
        // Distinct targets, even where the case has just one function.
        let (g, h) = (
            if g == f {
                format!("|x, depth, a, b, c| {g}(x, depth, a + a, b, c)")
            } else {
                g.clone()
            },
            format!("|x, depth, a, b, c| {h}(x, depth, a * a, b, c)"),
        );
        let (table, index) = (format!("[{pointer}; 3]"), "$3 as usize % 3");
        let [name, empty, small, large] = &signature.objects;
        let objects = format!(
            "[&mut {empty}([]) as &mut dyn {name}, &mut {small}([$1]), &mut {large}([$1, $1 + $1])][{index}]"
        );
        match self.rng.u8(..24) {
            0..10 => f.clone(),
            10 | 11 => {
                format!("(if $3 & 1 == 0 {{ {f} as {pointer} }} else {{ ({g}) as {pointer} }})")
            }
            12 => format!("([{f} as {pointer}, {g}, {h}][{index}])"),
            13 | 14 => format!("({{ static TABLE: {table} = [{f}, {g}, {h}]; TABLE[{index}] }})"),
            15 => format!(
                "({{ const TABLE: &[(u8, Option<{pointer}>)] = &[(0, Some({f})), (1, None), (3, Some({g})), (4, Some({h}))]; \
                 TABLE.iter().find(|it| it.0 == $3 as u8 % 5).and_then(|it| it.1).unwrap_or({f}) }})"
            ),
            16 => format!(
                "({{ let mut table: {table} = [{f}, {g}, {h}]; table.swap({index}, 1); table[$3 as usize >> 2 & 1] }})"
            ),
            17 => format!(
                "({{ let [mut now, mut next]: [{pointer}; 2] = [{f}, {g}]; for _ in 0..$3 % 4 {{ (now, next) = (next, now); }} now }})"
            ),
            18 | 19 => format!(
                "([&{f} as &dyn Fn{arrow}, &({g} as {pointer}), &|x, depth, a, b, c| {f}(x, depth, a * $1, b, c)][{index}])",
                g = format_args!("({g})")
            ),
            20 => format!("{objects}.first"),
            21 | 22 => format!("{objects}.second"),
            _ => format!("({objects} as &dyn {name}_base).first"),
        }
    }
}
