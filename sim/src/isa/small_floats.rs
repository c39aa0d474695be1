//! Conversions to and from floats of 8 bits or fewer, scaled and stochastic ones included.
//!
//! A name reads `v_cvt_[scalef32_][sr_][pk_|pk32_|2xpk16_]TO_FROM`, and the operands after the
//! destination are the values, the random bits and the scale.

use super::format::{Format, Rounding, power_of_two};
use super::mode::{FP16_OVERFLOW, Mode};
use super::registers::{Registers, lanes};
use super::syntax::{Operand, Place, Statement, bad};
use super::tables::next_random;
use super::value::Type;
use super::word::Word;
use super::{Compute, Context, Decoded};

struct Conversion {
    to: Format,
    from: Format,
    count: u32,
    /// One, or two that give elements in turn.
    sources: Vec<Source>,
    random: Option<Word>,
    scale: Option<Word>,
    /// The first row of the result, and the bit in it where the result starts.
    destination: (u16, u32),
}

struct Source {
    words: Vec<Word>,
    first_bit: u32,
    abs: bool,
    neg: bool,
}

/// The power of two in the low byte of a block's scale.
pub(super) fn scale_factor(exponent: u32) -> f64 {
    if exponent as u8 == u8::MAX { f64::NAN } else { power_of_two(i32::from(exponent as u8) - 127) }
}

pub(super) fn decode(text: &mut Statement<'_>, context: &Context) -> Decoded<Option<Compute>> {
    let Some(mut name) = text.name.strip_prefix("v_cvt_") else { return Ok(None) };
    let mut has = |word| name.strip_prefix(word).map(|rest| name = rest).is_some();
    let (is_scaled, is_stochastic) = (has("scalef32_"), has("sr_"));
    let count = if has("pk32_") || has("2xpk16_") { 32 } else { 1 + u32::from(has("pk_")) };
    let format = |name| Format::named(name, context.arch.family());
    let formats = name.split_once('_').and_then(|(to, from)| format(to).zip(format(from)));
    let Some((to, from)) =
        formats.filter(|(to, from)| is_stochastic || to.bits().min(from.bits()) <= 8)
    else {
        return Ok(None);
    };
    let mut operands = text.operands.clone();
    let mut last = |is_there: bool| {
        let operand = is_there.then(|| operands.pop()).flatten();
        operand.map(|operand| Word::of(operand.place, 0, Type::B32)).transpose()
    };
    let (scale, random) = (last(is_scaled)?, last(is_stochastic)?);
    let [destination, sources @ ..] = &operands[..] else { return super::unknown() };
    let source_bits = count * from.bits() / sources.len().clamp(1, 2) as u32;
    let (source_part, result_part) = parts(text, source_bits, count * to.bits())?;
    let (Place::Vector { row, count: rows, high }, 1 | 2) = (destination.plain()?, sources.len())
    else {
        return super::unknown();
    };
    if u32::from(rows) != (count * to.bits()).div_ceil(32) {
        return Err("its destination has the wrong size".into());
    }
    let sources =
        sources.iter().map(|operand| Source::new(operand, from, source_bits, source_part));
    let conversion = Conversion {
        to,
        from,
        count,
        sources: sources.collect::<Decoded<_>>()?,
        random,
        scale,
        destination: (row, if high { 16 } else { result_part }),
    };
    Ok(Some(Compute::effect(move |registers| conversion.run(registers))))
}

/// The first bit of a source and of a result that are narrower than a register.
fn parts(text: &mut Statement<'_>, source_bits: u32, result_bits: u32) -> Decoded<(u32, u32)> {
    let items = text.list("op_sel")?.unwrap_or_default();
    let item = |index: usize| items.get(index).map_or(0, |item| item & 1);
    let byte = text.number("byte_sel")?.map(|byte| byte as u32 & 3);
    let sdwa = match text.take("src0_sel") {
        None | Some("DWORD") => None,
        Some(part) => Some(match (part.split_once('_'), source_bits) {
            (Some(("BYTE", index)), 8) | (Some(("WORD", index)), 16) => index.parse().unwrap_or(0),
            _ => return Err(bad("src0_sel", part)),
        }),
    };
    let source = match source_bits {
        8 => 8 * sdwa.or(byte).unwrap_or(item(0) + 2 * item(1)),
        16 => 16 * sdwa.unwrap_or(item(0)),
        _ => 0,
    };
    let result = match result_bits {
        8 => 8 * byte.unwrap_or(item(2) + 2 * item(3)),
        16 => 16 * item(items.len().wrapping_sub(1)),
        _ => 0,
    };
    Ok((source, result))
}

impl Source {
    fn new(operand: &Operand, format: Format, bits: u32, part: u32) -> Decoded<Self> {
        let place = match operand.place {
            Place::Float(value) if format.bits() == 16 => {
                Place::Literal(format.encode(value, Rounding::Nearest, false))
            }
            place => place,
        };
        let words = (0..bits.div_ceil(32)).map(|word| Word::of(place, word, Type::B32));
        let first_bit = if matches!(place, Place::Vector { high: true, .. }) { 16 } else { part };
        let Operand { abs, neg, .. } = *operand;
        Ok(Self { words: words.collect::<Decoded<_>>()?, first_bit, abs, neg })
    }
}

impl Conversion {
    fn run(&self, registers: &mut Registers) {
        let read = |source: &Source| Vec::from_iter(source.words.iter().map(|w| w.read(registers)));
        let words: Vec<_> = self.sources.iter().map(read).collect();
        let random = self.random.map(|word| word.read(registers));
        let scale = self.scale.map(|word| word.read(registers));
        let saturates = Mode(registers.mode).has(FP16_OVERFLOW) && self.to.bits() <= 16;
        let ((row, first_bit), turns) = (self.destination, self.sources.len() as u32);
        for lane in lanes(registers.exec()) {
            let mut random = random.map(|words| words[lane as usize]);
            let scale = scale.map_or(1.0, |words| scale_factor(words[lane as usize] >> 23));
            let scale = if self.to.bits() < self.from.bits() { scale.recip() } else { scale };
            for element in 0..self.count {
                let turn = (element % turns) as usize;
                let (source, words) = (&self.sources[turn], &words[turn]);
                let bit = source.first_bit + element / turns * self.from.bits();
                let word = |n| words.get(n as usize).map_or(0, |all| u64::from(all[lane as usize]));
                let value =
                    self.from.decode((word(bit / 32) | word(bit / 32 + 1) << 32) >> (bit % 32));
                let value = if source.abs { value.abs() } else { value };
                let value = if source.neg { -value } else { value };
                let rounding = random.map_or(Rounding::Nearest, Rounding::Stochastic);
                let bits = self.to.encode(value * scale, rounding, saturates);
                let at = first_bit + element * self.to.bits();
                registers.set_bits(row, lane, at..at + self.to.bits(), bits as u32);
                random = random.map(next_random);
            }
        }
    }
}
