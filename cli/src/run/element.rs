//! The element types that the command line can name.

use anyhow::{Context, Result, bail};
use std::{fmt, str::FromStr};

/// A type's Rust name, and NumPy's kind and size for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Element {
    name: &'static str,
    pub(super) kind: &'static str,
    pub(super) size: usize,
}

const fn element(name: &'static str, kind: &'static str, size: usize) -> Element {
    Element { name, kind, size }
}

const ELEMENTS: [Element; 15] = [
    element("bool", "b", 1),
    element("u8", "u", 1),
    element("u16", "u", 2),
    element("u32", "u", 4),
    element("u64", "u", 8),
    element("i8", "i", 1),
    element("i16", "i", 2),
    element("i32", "i", 4),
    element("i64", "i", 8),
    element("f16", "f", 2),
    element("f32", "f", 4),
    element("f64", "f", 8),
    // NumPy has no bfloat16 of its own; `ml_dtypes` saves it as raw bytes.
    element("bf16", "V", 2),
    element("c64", "c", 8),
    element("c128", "c", 16),
];

impl Element {
    pub(super) fn from_numpy(kind: &str, size: u64) -> Option<Self> {
        ELEMENTS.into_iter().find(|element| element.kind == kind && element.size as u64 == size)
    }

    /// A value written in decimal, or for integers in hexadecimal.
    pub(super) fn encode(self, text: &str) -> Result<Vec<u8>> {
        let wrong = || format!("`{text}` is not a value of {self}");
        let float = || text.parse::<f64>().with_context(wrong);
        Ok(match self.name {
            "bool" => {
                vec![u8::from(text == "1" || text != "0" && text.parse().with_context(wrong)?)]
            }
            "f16" => half::f16::from_f64(float()?).to_le_bytes().into(),
            "bf16" => half::bf16::from_f64(float()?).to_le_bytes().into(),
            "f32" => text.parse::<f32>().with_context(wrong)?.to_le_bytes().into(),
            "f64" => float()?.to_le_bytes().into(),
            _ if matches!(self.kind, "i" | "u") => {
                let value = text
                    .strip_prefix("0x")
                    .map_or(text.parse(), |hex| i128::from_str_radix(hex, 16));
                let span = 1_i128 << (8 * self.size);
                let least = if self.kind == "i" { -span / 2 } else { 0 };
                let value = value.ok().filter(|value| (least..least + span).contains(value));
                value.with_context(wrong)?.to_le_bytes()[..self.size].into()
            }
            _ => bail!("give a {self} as `bytes:HEX`"),
        })
    }
}

impl FromStr for Element {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = match name {
            "usize" => "u64",
            "isize" => "i64",
            other => other,
        };
        ELEMENTS.into_iter().find(|element| element.name == name).with_context(|| {
            format!("unknown type `{name}`; choose one of {}", ELEMENTS.map(|e| e.name).join(", "))
        })
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
