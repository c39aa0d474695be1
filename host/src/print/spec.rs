//! `std::fmt`'s options, read and applied at run time.

use std::fmt::{Binary, Debug, Display, LowerExp, LowerHex, Octal, UpperExp, UpperHex};
use wavesmith_device::abi::value::options;

/// `std` panics at a greater width or precision.
const MAX_COUNT: usize = u16::MAX as usize - 1;

/// What follows the colon in a placeholder.
#[derive(Clone, Copy, Default)]
pub(super) struct Spec<'a> {
    fill: Option<char>,
    align: Option<char>,
    plus: bool,
    pub(super) alternate: bool,
    zeros: bool,
    width: usize,
    precision: Option<usize>,
    /// Which trait formats: empty, `?`, `x` and so on.
    kind: &'a str,
}

/// Formats with one trait and no padding but zeros. The flags have to be literals.
macro_rules! format_as {
    ($kind:literal, $spec:expr, $value:expr) => {{
        let width = if $spec.zeros { $spec.width } else { 0 };
        match ($spec.plus, $spec.alternate) {
            (false, false) => format_as!(@ "", $kind, $spec, width, $value),
            (false, true) => format_as!(@ "#", $kind, $spec, width, $value),
            (true, false) => format_as!(@ "+", $kind, $spec, width, $value),
            (true, true) => format_as!(@ "+#", $kind, $spec, width, $value),
        }
    }};
    (@ $flags:literal, $kind:literal, $spec:expr, $width:expr, $value:expr) => {
        match $spec.precision {
            Some(digits) => format!(concat!("{:", $flags, "01$.2$", $kind, "}"), $value, $width, digits),
            None => format!(concat!("{:", $flags, "01$", $kind, "}"), $value, $width),
        }
    };
}

pub(super) trait Number: Display + Debug + LowerExp + UpperExp {}
impl<T: Display + Debug + LowerExp + UpperExp> Number for T {}

impl<'a> Spec<'a> {
    /// Reads options up to the closing brace. `argument` gives the count that an argument holds:
    /// the one of that number, or the next.
    pub(super) fn parse(
        rest: &mut &'a str,
        mut argument: impl FnMut(Option<usize>) -> Option<usize>,
    ) -> Option<Self> {
        let mut spec = Self::default();
        if eat(rest, ":") {
            let is_align = |c: &char| "<^>".contains(*c);
            let mut chars = rest.chars();
            if rest.chars().nth(1).filter(is_align).is_some() {
                spec.fill = chars.next();
            }
            spec.align = chars.next().filter(is_align);
            if spec.align.is_some() {
                *rest = chars.as_str();
            }
            spec.plus = !eat(rest, "-") && eat(rest, "+");
            spec.alternate = eat(rest, "#");
            spec.zeros = !rest.starts_with("0$") && eat(rest, "0");
            let mut count = |rest: &mut &str| {
                let count = match number(rest) {
                    Some(index) if eat(rest, "$") => argument(Some(index)),
                    None if eat(rest, "*") => argument(None),
                    literal => literal,
                };
                count.map(|count| count.min(MAX_COUNT))
            };
            spec.width = count(rest).unwrap_or(0);
            spec.precision = eat(rest, ".").then(|| count(rest)).flatten();
        }
        let (kind, after) = rest.split_once('}')?;
        *rest = after;
        Some(Self { kind: kind.trim(), ..spec })
    }

    /// From a word of [`options`], and the letter of a trait.
    pub(super) fn from_bits(bits: u64, letter: u32) -> Self {
        let has = |flag| bits & flag != 0;
        let kinds = ["?", "b", "o", "x", "X", "e", "E"];
        let alignment = (bits & options::ALIGNMENT) >> options::ALIGNMENT.trailing_zeros();
        Self {
            fill: char::from_u32((bits & options::FILL) as u32),
            align: "<>^".chars().nth(alignment as usize),
            plus: has(options::PLUS),
            alternate: has(options::ALTERNATE),
            zeros: has(options::ZEROS),
            width: usize::from((bits >> 32) as u16),
            precision: has(options::PRECISION).then(|| ((bits >> 48) as usize).min(MAX_COUNT)),
            kind: kinds.into_iter().find(|it| u32::from(it.as_bytes()[0]) == letter).unwrap_or(""),
        }
    }

    pub(super) fn is_debug(&self) -> bool {
        self.kind.ends_with('?')
    }

    /// The options for one part of a value that is padded as a whole.
    pub(super) fn unpadded(self) -> Self {
        Self { width: 0, ..self }
    }

    pub(super) fn pad(&self, text: String, default_align: char) -> String {
        let missing = self.width.saturating_sub(text.chars().count());
        let before = match self.align.unwrap_or(default_align) {
            '<' => 0,
            '^' => missing / 2,
            _ => missing,
        };
        let fill = self.fill.unwrap_or(' ').to_string();
        fill.repeat(before) + &text + &fill.repeat(missing - before)
    }

    pub(super) fn number(&self, value: &dyn Number) -> String {
        let text = match self.kind {
            "e" => format_as!("e", self, value),
            "E" => format_as!("E", self, value),
            _ if self.is_debug() => format_as!("?", self, value),
            _ => format_as!("", self, value),
        };
        self.pad(text, '>')
    }

    /// An integer, which shows its `bits` in the bases that have no sign.
    pub(super) fn integer(
        &self,
        value: &dyn Number,
        bits: impl Binary + Octal + LowerHex + UpperHex,
    ) -> String {
        let text = match self.kind {
            "b" => format_as!("b", self, bits),
            "o" => format_as!("o", self, bits),
            "x" | "x?" => format_as!("x", self, bits),
            "X" | "X?" => format_as!("X", self, bits),
            _ => return self.number(value),
        };
        self.pad(text, '>')
    }

    pub(super) fn pointer(&self, address: u64) -> String {
        self.pad(format_as!("p", self, std::ptr::without_provenance::<u8>(address as usize)), '>')
    }

    pub(super) fn text(&self, text: &str) -> String {
        self.pad(text.chars().take(self.precision.unwrap_or(usize::MAX)).collect(), '<')
    }

    /// A string or a character, which `Debug` quotes and does not pad.
    pub(super) fn quotable(&self, value: impl Display + Debug) -> String {
        if self.is_debug() { format!("{value:?}") } else { self.text(&value.to_string()) }
    }
}

pub(super) fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

pub(super) fn number(rest: &mut &str) -> Option<usize> {
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = std::mem::replace(rest, after);
    digits[..digits.len() - after.len()].parse().ok()
}
