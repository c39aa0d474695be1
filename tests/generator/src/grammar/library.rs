//! The parts of `core` that recurse or call through pointers: sorts, strings and formatting.
//!
//! Each use gives a hash of its result.

use super::writer::Writer;
use crate::program::{Type, Value};

const HASH: &str =
    "fold(7_u32, |hash, it| (hash ^ it as u32).wrapping_mul(0x0100_0193).rotate_left(5))";

/// Some letters have several bytes, and some words begin like others.
const WORDS: [&str; 14] =
    ["a", "ab", "aab", "abab", " ", ", ", "\\n", "ß", "é", "☕", "𝄞", "12", "-0.5e1", "Straße"];

impl Writer {
    pub(super) fn use_library(&mut self) {
        self.fuel = self.rng.i32(-2..2);
        let hash = self.pick(&[Self::sorting, Self::searching, Self::formatting])(self);
        self.keep(hash);
    }

    /// No two elements compare equal unless they are, since the order of those is open.
    fn sorting(&mut self) -> Value {
        let len = self.weighted(&[(3, 25), (3, 33), (2, 65), (1, 130)]) + self.rng.usize(..8);
        let random =
            "(i ^ $0).wrapping_mul($0 | 0x9e37_79b1).rotate_left(13).wrapping_mul(0x85eb_ca6b)";
        let key = match self.rng.u8(..6) {
            0 => format!("({random} >> 8) % (1 + $0 % 7)"),
            1 => format!("if i % 16 == $0 % 19 {{ {random} }} else {{ i }}"),
            2 => "i.abs_diff($0 % 99)".into(),
            _ => random.into(),
        };
        let (element, number) = self.pick(&[
            ("key", "it"),
            ("key as i8", "it"),
            ("(key as u64) << 20", "it >> 20"),
            ("(key as u8, key >> 8)", "it.1 + it.0 as u32"),
            ("[key & 3, key, i, 0, 1]", "it[2]"),
        ]);
        let (part, place) =
            (self.pick(&["..", "..$1 as usize % LEN", "$1 as usize % 9.."]), "$1 as usize % LEN");
        let sort = match self.rng.u8(..8) {
            0..3 => format!("items[{part}].sort_unstable();"),
            3 => format!("items[{part}].sort_unstable_by(|a, b| b.cmp(a));"),
            4 => format!("items[{part}].sort_unstable_by_key(|&it| (({number}) as u32 % 5, it));"),
            5 => format!("let nth = *items.select_nth_unstable({place}).1; let items = [nth];"),
            6 => format!("items.rotate_left({place});"),
            _ => "let first = items[0]; items.sort_unstable(); \
                  let items = &items[items.partition_point(|&it| it < first)..];"
                .into(),
        };
        let text = format!(
            "{{ const LEN: usize = {len}; let mut items: [_; LEN] = core::array::from_fn(|i| {{ let i = i as u32; let key = {key}; {element} }}); \
             {sort} items.iter().map(|&it| {number}).{HASH} }}"
        );
        let operands = [self.value(Type::U32), self.value(Type::U32)];
        self.op(Type::U32, text, &operands)
    }

    fn words(&mut self, most: usize) -> String {
        let words = (0..self.rng.usize(most / 3..=most)).map(|_| self.pick(&WORDS));
        format!("\"{}\"", String::from_iter(words))
    }

    fn searching(&mut self) -> Value {
        let (whole, words) = (self.words(40), [1, 2, 6].map(|most| self.words(most)).join(", "));
        let text = self.pick(&[
            "#&whole[$0 as usize % 50..]",
            "&whole[whole.floor_char_boundary($0 as usize % 50)..]",
            "whole.get($0 as usize % 16..$0 as usize % 61).unwrap_or(whole)",
            "whole.split_at_checked($0 as usize % 70).map_or(\"\", |it| it.0)",
        ]);
        let pattern = self.weighted(&[
            (5, "word"),
            (2, "['a', ' ', 'é', '☕'][$1 as usize % 4]"),
            (1, "['b', 'ß']"),
            (1, "char::is_alphabetic"),
            (1, "|it: char| it as u32 > $1 % 300"),
        ]);
        let letters = ".flat_map(|it| it.bytes().chain([0]))";
        let numbers = match self.rng.u8(..12) {
            0 => format!("text.find({pattern}).into_iter()"),
            1 => format!("text.rfind({pattern}).into_iter()"),
            2 => format!("[text.contains({pattern}), text.starts_with({pattern}), text > word].into_iter()"),
            3 => format!("text.match_indices({pattern}).map(|it| it.0)"),
            4 | 5 => format!("text.{}({pattern}){letters}", self.pick(&["split", "rsplit", "split_inclusive"])),
            6 => format!("text.split_once({pattern}).into_iter().flat_map(<[_; 2]>::from){letters}"),
            7 => format!("text.trim_start_matches({pattern}).trim_end().chars().rev()"),
            8 => format!("text.{}(){letters}", self.pick(&["lines", "split_whitespace"])),
            9 => "text.char_indices().map(|(i, it)| i * it as usize).chain([text.chars().count()])".into(),
            10 => format!(
                "text.split(|it: char| !\"-.0125e\".contains(it)).map(|it| it.parse::<{}>().map_or(1, |it| it as i64))",
                self.pick(&["i32", "u8", "f32"])
            ),
            _ => "text.as_bytes()[text.len().min($1 as usize % 7)..].utf8_chunks().map(|it| it.valid().len())".into(),
        };
        let text = format!(
            "{{ let (whole, word) = ({whole}, [{words}][$1 as usize % 3]); let text = {text}; {numbers}.{HASH} }}"
        );
        let operands = [self.value(Type::U32), self.value(Type::U32)];
        self.op(Type::U32, text, &operands)
    }

    fn formatting(&mut self) -> Value {
        let types = [self.any_type(), self.any_type(), Type::U32];
        let mut template = String::new();
        let mut arguments = String::new();
        for (n, ty) in types.into_iter().enumerate().take(self.rng.usize(1..=3)) {
            let (argument, styles): (String, &[&str]) = match self.rng.u8(..10) {
                0..3 => (self.debugged(), &["?", "?", "$+?", "x?"]),
                3 => {
                    (format!("[{}, {}][$2 as usize & 1]", self.words(3), self.words(6)), &["", "?"])
                }
                4 => ("char::from_u32($2 % 0x3000).unwrap_or('a')".into(), &["", "?"]),
                _ if ty.is_float() => (format!("${n}"), &["", "?", "e"]),
                _ => (format!("${n}"), &["", "", "?", "x", "$+X", "b", "o", "e"]),
            };
            let style = self.pick(styles);
            let (alternate, style) = style.strip_prefix("$+").map_or(("", style), |it| ("$+", it));
            let (fill, width) =
                self.pick(&[("", ""), ("", ""), ("+", "07"), ("é^", "11"), ("<", "width$$")]);
            let precision = self.pick(&["", "", "", ".2", ".width$$"]);
            template +=
                &format!("{{:{fill}{alternate}{width}{precision}{style}}}{}", self.pick(&WORDS));
            arguments += &format!(", {argument}");
        }
        let text = format!(
            "{{ use core::fmt::{{Error, Result, Write}}; struct Buffer([u8; {}], usize); impl Write for Buffer {{ \
             fn write_str(&mut self, text: &str) -> Result {{ let end = self.1 + text.len(); \
             self.0.get_mut(self.1..end).ok_or(Error)?.copy_from_slice(text.as_bytes()); Ok(self.1 = end) }} }} \
             $+[derive(Debug)] struct Record<A, B> {{ first: A, second: Choice<B> }} \
             $+[derive(Debug)] enum Choice<T> {{ Empty, Pair(T, bool), Named {{ value: T }} }} \
             $+[derive(Debug)] struct Chain<'a, T>(T, Option<&'a Chain<'a, T>>); \
             let (mut buffer, width) = (Buffer([0; _], 0), $2 as usize % 9); \
             let fits = write!(buffer, \"{template}\"{arguments}).is_ok(); \
             buffer.0[..buffer.1].iter().copied().chain([fits as u8]).{HASH} }}",
            self.pick(&[24, 100, 200])
        );
        let operands = types.map(|ty| self.value(ty));
        self.op(Type::U32, text, &operands)
    }

    fn debugged(&mut self) -> String {
        let choice = "match $2 % 3 { 0 => Choice::Empty, 1 => Choice::Pair($1, $2 > 9), _ => Choice::Named { value: $1 } }";
        match self.rng.u8(..5) {
            0 | 1 => format!("Record {{ first: $0, second: {choice} }}"),
            2 => format!("($2 & 4 == 0).then_some(($0, {choice}))"),
            3 => "&[$1; 3][..$2 as usize % 4]".into(),
            _ => "Chain($0, ($2 & 1 == 0).then_some(&Chain($0, ($2 & 2 == 0).then_some(&Chain($0, None)))))".into(),
        }
    }
}
