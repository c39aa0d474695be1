//! LLVM's assembly text, split into a mnemonic, operands and modifiers.

use super::Decoded;
use super::registers::{A0, EXEC, FLAT_SCRATCH, M0, NULL, SCC, SINK, TTMP, V0, VCC};
use super::value::Type;
use half::f16;

/// Where LDS and scratch appear in the flat address space. Each window is 4 GiB.
pub(crate) const LDS_APERTURE: u64 = 1 << 48;
pub(crate) const SCRATCH_APERTURE: u64 = 2 << 48;

/// What an operand names.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// `count` vector or accumulation registers; `high` for the `.h` half of one.
    Vector {
        row: u16,
        count: u16,
        high: bool,
    },
    Scalar {
        index: u8,
        count: u8,
    },
    /// An inline integer, a decimal field or an aperture. It is sign-extended.
    Integer(i64),
    /// A hexadecimal literal or field.
    Literal(u64),
    /// An inline float.
    Float(f64),
    Off,
}

/// An operand with its input modifiers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Operand {
    pub(crate) place: Place,
    pub(crate) neg: bool,
    pub(crate) abs: bool,
    pub(crate) sext: bool,
}

/// One instruction. Decoders take the modifiers that they understand; any left over is an error.
pub(crate) struct Statement<'a> {
    /// Its whole text.
    pub(crate) written: &'a str,
    /// The mnemonic without its encoding suffix.
    pub(crate) name: &'a str,
    pub(crate) operands: Vec<Operand>,
    /// `name`, `name:value` and `name(value)`.
    modifiers: Vec<(&'a str, &'a str)>,
}

impl<'a> Statement<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        let mut depth = 0;
        let separates = move |c: char| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            depth == 0 && matches!(c, ' ' | ',')
        };
        let mut tokens = text.split(separates).filter(|token| !token.is_empty());
        let mut name = tokens.next().unwrap_or_default();
        for suffix in ["_dpp", "_sdwa", "_e32", "_e64"] {
            name = name.strip_suffix(suffix).unwrap_or(name);
        }
        let (mut operands, mut modifiers) = (Vec::new(), Vec::new());
        for token in tokens {
            if let Some(operand) = Operand::parse(token) {
                operands.push(operand);
            } else {
                let call = || token.strip_suffix(')')?.split_once('(');
                modifiers.push(token.split_once(':').or_else(call).unwrap_or((token, "")));
            }
        }
        Self { written: text, name, operands, modifiers }
    }

    /// The operands, if there are exactly `N`.
    pub(crate) fn exactly<const N: usize>(&self) -> Decoded<[Operand; N]> {
        self.operands.as_slice().try_into().map_err(|_| format!("expected {N} operands"))
    }

    /// Takes a modifier, and gives its value.
    pub(crate) fn take(&mut self, name: &str) -> Option<&'a str> {
        let index = self.modifiers.iter().position(|modifier| modifier.0 == name)?;
        Some(self.modifiers.remove(index).1)
    }

    pub(crate) fn flag(&mut self, name: &str) -> bool {
        self.take(name).is_some()
    }

    pub(crate) fn number(&mut self, name: &str) -> Decoded<Option<i64>> {
        self.take(name).map(|text| number(text).ok_or_else(|| bad(name, text))).transpose()
    }

    /// Takes a modifier such as `quad_perm:[1,0,3,2]`.
    pub(crate) fn list(&mut self, name: &str) -> Decoded<Option<Vec<u32>>> {
        let Some(text) = self.take(name) else { return Ok(None) };
        let items = text.trim_matches(['[', ']']).split(',').map(|item| item.trim().parse().ok());
        items.collect::<Option<_>>().map(Some).ok_or_else(|| bad(name, text))
    }

    /// Takes a modifier such as `op_sel:[1,0,1]`, with the first item in bit 0.
    pub(crate) fn bits(&mut self, name: &str) -> Decoded<Option<u32>> {
        let pack = |items: Vec<u32>| items.iter().rev().fold(0, |bits, item| bits << 1 | item & 1);
        Ok(self.list(name)?.map(pack))
    }

    /// Drops the modifiers of an instruction that has no effect here.
    pub(crate) fn ignore_modifiers(&mut self) {
        self.modifiers.clear();
    }

    /// Fails if a modifier was not understood.
    pub(crate) fn finish(&self) -> Decoded<()> {
        self.modifiers.first().map_or(Ok(()), |(name, value)| Err(bad(name, value)))
    }
}

/// The reason given for a modifier that is not understood.
pub(crate) fn bad(name: &str, value: &str) -> String {
    let colon = if value.is_empty() { "" } else { ":" };
    format!("the simulator does not model `{name}{colon}{value}` on this instruction")
}

pub(crate) fn number(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    Some((magnitude.ok()? as i64).wrapping_mul(sign))
}

impl Operand {
    pub(crate) fn new(place: Place) -> Self {
        Self { place, neg: false, abs: false, sext: false }
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some(place) = Place::parse(text) {
            return Some(Self::new(place));
        }
        let inside = |open: &str, close: &str| text.strip_prefix(open)?.strip_suffix(close);
        if let Some(inner) = inside("-", "").or(inside("neg(", ")")) {
            Some(Self { neg: true, ..Self::parse(inner)? })
        } else if let Some(inner) = inside("|", "|").or(inside("abs(", ")")) {
            Some(Self { abs: true, ..Self::parse(inner)? })
        } else if let Some(inner) = inside("sext(", ")") {
            Some(Self { sext: true, ..Self::parse(inner)? })
        } else {
            Self::parse(inside("lit(", ")")?)
        }
    }

    /// The place, for an instruction that takes no input modifiers.
    pub(crate) fn plain(&self) -> Decoded<Place> {
        if self.neg || self.abs || self.sext {
            return Err("the simulator does not model input modifiers here".into());
        }
        Ok(self.place)
    }

    /// The first row of exactly `registers` vector registers.
    pub(crate) fn vector(&self, registers: u16) -> Decoded<u16> {
        match self.plain()? {
            Place::Vector { row, count, high: false } if count == registers => Ok(row),
            _ => Err(format!("expected {registers} vector registers")),
        }
    }

    /// The first of some scalar registers to read.
    pub(crate) fn scalar(&self) -> Decoded<u8> {
        match self.plain()? {
            Place::Scalar { index, .. } => Ok(index),
            _ => Err("expected a scalar register".into()),
        }
    }

    /// The first of one or two scalar registers to write.
    pub(crate) fn scalar_destination(&self) -> Decoded<u8> {
        self.scalar().map(|index| if index == NULL { SINK } else { index })
    }

    /// An integer field of the instruction.
    pub(crate) fn immediate(&self) -> Decoded<i64> {
        match self.plain()? {
            Place::Integer(value) => Ok(value),
            Place::Literal(value) => Ok(value as i64),
            _ => Err("expected a number".into()),
        }
    }
}

impl Place {
    fn parse(text: &str) -> Option<Self> {
        let scalar = |index, count| Some(Self::Scalar { index, count });
        match text {
            "off" => return Some(Self::Off),
            "null" => return scalar(NULL, 2),
            "m0" => return scalar(M0, 1),
            "src_scc" => return scalar(SCC, 1),
            "src_shared_limit" => return Some(Self::Integer(LDS_APERTURE as i64 | 0xffff_ffff)),
            "src_private_limit" => {
                return Some(Self::Integer(SCRATCH_APERTURE as i64 | 0xffff_ffff));
            }
            "src_shared_base" => return Some(Self::Integer(LDS_APERTURE as i64)),
            "src_private_base" => return Some(Self::Integer(SCRATCH_APERTURE as i64)),
            _ => {}
        }
        for (name, index) in [("vcc", VCC), ("exec", EXEC), ("flat_scratch", FLAT_SCRATCH)] {
            match text.strip_prefix(name) {
                Some("") => return scalar(index, 2),
                Some("_lo") => return scalar(index, 1),
                Some("_hi") => return scalar(index + 1, 1),
                _ => {}
            }
        }
        if text.starts_with("0x") {
            return number(text).map(|value| Self::Literal(value as u64));
        }
        if text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            return number(text).map(Self::Integer).or_else(|| text.parse().ok().map(Self::Float));
        }
        let (file, range) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase())?);
        let high = range.ends_with(".h");
        let range = range.trim_end_matches(".h").trim_end_matches(".l").trim_matches(['[', ']']);
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let (first, last) = (first.parse::<u8>().ok()?, last.parse::<u8>().ok()?);
        let count = last.checked_sub(first).filter(|&more| more < 32)? + 1;
        let vector =
            |base| Self::Vector { row: base + u16::from(first), count: count.into(), high };
        match file {
            "v" => Some(vector(V0)),
            "a" => Some(vector(A0)),
            "s" if last < TTMP => scalar(first, count),
            "ttmp" if last < 16 => scalar(TTMP + first, count),
            _ => None,
        }
    }

    /// The bits of a constant that is used as the given type.
    pub(crate) fn constant(self, kind: Type) -> Option<u64> {
        // The inline 1/(2 pi) is printed in decimal with enough digits for its operand's width.
        Some(match (self, kind) {
            (Self::Integer(value), _) => value as u64,
            (Self::Literal(bits), Type::F64) if bits >> 32 == 0 => bits << 32,
            (Self::Literal(bits), Type::I64) if bits >> 32 == 0 => i64::from(bits as i32) as u64,
            (Self::Literal(bits), _) => bits,
            (Self::Float(value), Type::F16) => f16::from_f64(value).to_bits().into(),
            (Self::Float(value), Type::B64 | Type::I64 | Type::F64) => value.to_bits(),
            (Self::Float(value), _) => (value as f32).to_bits().into(),
            _ => return None,
        })
    }
}
