//! Reading the words of [`wavesmith_device::abi::value`], and formatting them as `std` would.

use super::built::Built;
use super::spec::{Spec, eat, number};
use std::fmt;
use wavesmith_device::abi::value as kind;

/// What stands for words that were cut off, or that an `unsafe` kernel overwrote.
pub(crate) const UNREADABLE: &str = "…";
/// Deeper than any real value, and shallow enough for the stack.
const MAX_DEPTH: usize = 64;

/// Gives the text of so many bytes at a device address.
pub(super) type Templates<'a> = &'a mut dyn FnMut(u64, u64) -> Option<String>;

pub(super) enum Value {
    Scalar {
        kind: u16,
        size: u32,
        bits: u128,
    },
    Text(String),
    Group(u16, Vec<Value>),
    Message(String, Vec<Value>),
    /// A value with options of its own.
    Styled(Spec<'static>, Box<Value>),
    Built(Built),
    Unreadable,
}

/// Every value in `words`, displayed one after the other.
pub(crate) fn text(mut words: &[u64], templates: Templates<'_>) -> String {
    let values = read_many(&mut words, u32::MAX, templates, 0);
    values.iter().map(|value| value.format(Spec::default())).collect()
}

/// Up to `count` values. Inside another value, missing ones leave a mark.
fn read_many(words: &mut &[u64], count: u32, templates: Templates<'_>, depth: usize) -> Vec<Value> {
    let mut values = Vec::new();
    while values.len() < count as usize && (depth > 0 || !words.is_empty()) {
        let Some(value) = read(words, templates, depth + 1) else {
            *words = &[];
            values.push(Value::Unreadable);
            break;
        };
        values.push(value);
    }
    values
}

pub(super) fn read(words: &mut &[u64], templates: Templates<'_>, depth: usize) -> Option<Value> {
    let header = *words.split_off_first().filter(|_| depth < MAX_DEPTH)?;
    let (kind, size, count) =
        (header as u16, u32::from((header >> 16) as u16), (header >> 32) as u32);
    Some(match (kind, size) {
        (kind::TEXT, _) => {
            let len = (count as usize).min(8 * words.len());
            let bytes: &[u8] = bytemuck::cast_slice(words.split_off(..len.div_ceil(8))?);
            let ending = if len < count as usize { UNREADABLE } else { "" };
            Value::Text(String::from_utf8_lossy(&bytes[..len]).into_owned() + ending)
        }
        (kind::MESSAGE, _) => {
            let place = words.split_off(..2)?;
            let template =
                if place[1] == 0 { String::new() } else { templates(place[0], place[1])? };
            Value::Message(template, read_many(words, count, templates, depth))
        }
        (kind::CONSTANT_TEXT, _) => match (*words.split_off_first()?, count) {
            (_, 0) => Value::Text(String::new()),
            (address, len) => Value::Text(templates(address, len.into())?),
        },
        (kind::OPTIONS, _) => {
            let spec = Spec::from_bits(*words.split_off_first()?, count);
            Value::Styled(spec, Box::new(read(words, templates, depth + 1)?))
        }
        (kind::OPEN, _) => Value::Built(Built::read(count, words, templates, depth)?),
        (_, 0) => Value::Group(kind, read_many(words, count, templates, depth)),
        (_, 1..=4) => Value::Scalar { kind, size, bits: count.into() },
        (_, 8 | 16) => {
            let parts = words.split_off(..size as usize / 8)?.iter().rev();
            Value::Scalar {
                kind,
                size,
                bits: parts.fold(0, |bits, &word| bits << 64 | u128::from(word)),
            }
        }
        _ => return None,
    })
}

/// Fills in a template, whose placeholders name their arguments by number or not at all.
fn render(mut template: &str, values: &[Value]) -> String {
    let (mut text, mut next) = (String::new(), 0..);
    let mut argument = |index: Option<usize>| values.get(index.or_else(|| next.next())?);
    while let Some(brace) = template.find(['{', '}']) {
        text += &template[..brace];
        let (brace, mut rest) = template[brace..].split_at(1);
        if eat(&mut rest, brace) {
            text += brace;
        } else {
            let index = number(&mut rest);
            let spec = Spec::parse(&mut rest, |index| match argument(index)? {
                Value::Scalar { bits, .. } => usize::try_from(*bits).ok(),
                _ => None,
            });
            let value = argument(index).unwrap_or(&Value::Unreadable);
            text += &value.format(spec.unwrap_or_default());
        }
        template = rest;
    }
    text + template
}

impl Value {
    pub(super) fn format(&self, spec: Spec<'_>) -> String {
        match self {
            &Self::Scalar { kind, size, bits } => scalar(kind, size, bits, spec),
            Self::Text(text) => spec.quotable(text),
            Self::Message(template, values) => render(template, values),
            Self::Group(kind::COMPLEX, parts) if !spec.is_debug() && parts.len() == 2 => {
                let [re, im] = [0, 1].map(|part| parts[part].format(spec.unpadded()));
                let sign = if im.starts_with(['+', '-']) { "" } else { "+" };
                spec.pad(format!("{re}{sign}{im}i"), '>')
            }
            Self::Group(..) if spec.alternate => format!("{:#?}", Formatted(self, spec)),
            Self::Group(..) => format!("{:?}", Formatted(self, spec)),
            Self::Styled(spec, value) => value.format(*spec),
            Self::Built(built) => built.text(),
            Self::Unreadable => UNREADABLE.into(),
        }
    }
}

fn scalar(kind: u16, size: u32, bits: u128, spec: Spec<'_>) -> String {
    let unused = 128 - 8 * size;
    match (kind, size) {
        (kind::UNSIGNED, _) => spec.integer(&bits, bits),
        (kind::SIGNED, _) => {
            spec.integer(&((bits << unused) as i128 >> unused), bits << unused >> unused)
        }
        (kind::FLOAT, 4) => spec.number(&f32::from_bits(bits as u32)),
        (kind::FLOAT, _) => spec.number(&f64::from_bits(bits as u64)),
        (kind::BOOL, _) => spec.text(&(bits != 0).to_string()),
        (kind::CHAR, _) => spec.quotable(char::from_u32(bits as u32).unwrap_or_default()),
        (kind::POINTER, _) => spec.pointer(bits as u64),
        _ => UNREADABLE.into(),
    }
}

/// A value whose scalars take the options, as with a derived `Debug`.
struct Formatted<'a>(&'a Value, Spec<'a>);

impl fmt::Debug for Formatted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Value::Group(kind, values) = self.0 else { return f.write_str(&self.0.format(self.1)) };
        let parts: Vec<_> = values.iter().map(|value| Formatted(value, self.1)).collect();
        match (*kind, &parts[..]) {
            (kind::OPTION, []) => f.write_str("None"),
            (kind::OPTION, [inner]) => f.debug_tuple("Some").field(inner).finish(),
            (kind::RANGE, [start, end]) => write!(f, "{start:?}..{end:?}"),
            (kind::COMPLEX, [re, im]) => {
                f.debug_struct("Complex").field("re", re).field("im", im).finish()
            }
            (kind::DIM3, [x, y, z]) => {
                f.debug_struct("Dim3").field("x", x).field("y", y).field("z", z).finish()
            }
            (kind::TUPLE, _) => {
                parts.iter().fold(&mut f.debug_tuple(""), |tuple, part| tuple.field(part)).finish()
            }
            _ => f.debug_list().entries(parts).finish(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overwritten_words_never_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces =
            ["{", "}", ":", "0", "1$", ".*", ".", "#", "é", "<", "x?", "99999999", "e", "{}"];
        for _ in 0..2000 {
            let template: String = (0..12).filter_map(|_| random.choice(pieces)).collect();
            let mut words = vec![kind::header(kind::MESSAGE, 3), 0, 1];
            words.extend((0..random.usize(..12)).map(|_| {
                let count = random.u32(..) >> random.u32(..32);
                kind::header(random.u16(..21), count) | random.u64(..18) << 16
            }));
            text(&words, &mut |_, _| Some(template.clone()));
        }
        let nested = vec![kind::header(kind::LIST, 1); 100_000];
        assert!(text(&nested, &mut |_, _| None).contains(UNREADABLE));
    }
}
