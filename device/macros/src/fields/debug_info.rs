//! Reading the debug information in LLVM IR as text.

use std::collections::HashMap;

/// The text of each node, by its name, such as `!12`.
pub(super) struct DebugInfo<'a>(HashMap<&'a str, &'a str>);

/// One node, such as `!DIBasicType(name: "u8", size: 8)` or the list `!{!3, !4}`.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    info: &'a DebugInfo<'a>,
    text: &'a str,
}

impl<'a> DebugInfo<'a> {
    pub(super) fn parse(ir: &'a str) -> Self {
        let nodes = ir.lines().filter(|line| line.starts_with('!'));
        Self(nodes.filter_map(|line| line.split_once(" = ")).collect())
    }

    /// The name and type of each static.
    pub(super) fn statics(&'a self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let statics = self.0.values().filter(|text| text.contains("!DIGlobalVariable("));
        statics
            .map(|text| Node { info: self, text })
            .filter_map(|it| Some((it.name(), it.node("type")?)))
    }
}

impl<'a> Node<'a> {
    /// What stands between the brackets, cut at the commas that are outside strings.
    fn items(self) -> impl Iterator<Item = &'a str> {
        let inside = self.text.split_once(['(', '{']).map_or("", |(_, inside)| inside);
        let mut is_quoted = false;
        let items = inside.strip_suffix([')', '}']).unwrap_or(inside).split(move |c| {
            is_quoted ^= c == '"';
            c == ',' && !is_quoted
        });
        items.map(str::trim)
    }

    fn named(self, name: &str) -> Option<Self> {
        Some(Self { text: self.info.0.get(name)?, ..self })
    }

    pub(super) fn value(self, key: &str) -> Option<&'a str> {
        let value = self.items().find_map(|item| item.strip_prefix(key)?.strip_prefix(": "))?;
        Some(value.trim_matches('"'))
    }

    pub(super) fn name(self) -> &'a str {
        self.value("name").unwrap_or_default()
    }

    /// LLVM leaves out a zero.
    pub(super) fn number(self, key: &str) -> u64 {
        self.value(key).and_then(|value| value.parse().ok()).unwrap_or(0)
    }

    pub(super) fn node(self, key: &str) -> Option<Self> {
        self.named(self.value(key)?)
    }

    pub(super) fn list(self, key: &str) -> impl Iterator<Item = Self> {
        self.node(key).into_iter().flat_map(Self::items).filter_map(move |name| self.named(name))
    }

    /// The crate that declares this type.
    pub(super) fn crate_name(self) -> &'a str {
        self.node("scope").map_or(self.name(), Self::crate_name)
    }
}
