//! Data-parallel primitives: an instruction's first source is read from another lane.

use super::Decoded;
use super::registers::{DPP_ROW, Registers};
use super::syntax::{Statement, bad};

pub(super) struct Dpp {
    row: u16,
    wide: bool,
    /// The lane that each lane reads, where `in_range` has it.
    sources: [u8; 64],
    in_range: u64,
    /// The lanes that `row_mask` and `bank_mask` leave on.
    enabled: u64,
    /// `bound_ctrl`: a lane with no source reads zero, in place of being switched off.
    zero_fill: bool,
    /// `fi`: lanes that are off can be read.
    fetch_inactive: bool,
}

/// The source of each lane, if it has one.
type Pattern = Box<dyn Fn(u32) -> Option<u32>>;

impl Dpp {
    /// Takes the DPP modifiers, if there are any, for a source that starts at `row`.
    pub(super) fn decode(text: &mut Statement<'_>, row: u16, wide: bool) -> Decoded<Option<Self>> {
        let eight = text.list("dpp8")?;
        let zero_fill = eight.is_some();
        let pattern: Pattern = match eight {
            Some(picks) => Box::new(move |lane| Some(lane & !7 | picks.get(lane as usize % 8)?)),
            None => match pattern(text)? {
                Some(pattern) => pattern,
                None => return Ok(None),
            },
        };
        let rows = text.number("row_mask")?.unwrap_or(0xf);
        let banks = text.number("bank_mask")?.unwrap_or(0xf);
        let (mut sources, mut in_range, mut enabled) = ([0; 64], 0, 0);
        for lane in 0..64 {
            let source = pattern(lane).filter(|&source| source < 64);
            sources[lane as usize] = source.unwrap_or(0) as u8;
            in_range |= u64::from(source.is_some()) << lane;
            enabled |= ((rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1) as u64) << lane;
        }
        let zero_fill = text.flag("bound_ctrl") || zero_fill;
        let fetch_inactive = text.number("fi")?.unwrap_or(0) != 0;
        if fetch_inactive && in_range != u64::MAX {
            return Err(
                "the manuals disagree on what `fi:1` gives a lane that has no source".into()
            );
        }
        Ok(Some(Self { row, wide, sources, in_range, enabled, zero_fill, fetch_inactive }))
    }

    /// Fills the DPP rows, and returns the lanes that run the instruction.
    #[inline(never)]
    pub(super) fn gather(&self, registers: &mut Registers) -> u64 {
        let (exec, size) = (registers.exec(), registers.wave_size as usize);
        let mut valid = self.in_range;
        if !self.fetch_inactive && exec.count_ones() as usize != size {
            let source_is_on = |lane: usize| (exec >> self.sources[lane] & 1) << lane;
            valid &= (0..size).map(source_is_on).sum::<u64>();
        }
        for word in 0..=u16::from(self.wide) {
            let (values, mut gathered) = (registers.read(self.row + word), [0; 64]);
            for (lane, value) in gathered.iter_mut().enumerate().take(size) {
                let keep = 0u32.wrapping_sub((valid >> lane) as u32 & 1);
                *value = values[usize::from(self.sources[lane] % 64)] & keep;
            }
            registers.write(DPP_ROW + word, &gathered, u64::MAX);
        }
        exec & self.enabled & if self.zero_fill { u64::MAX } else { valid }
    }
}

/// The source of a lane, given the control's number.
type Control = fn(u32, u32) -> Option<u32>;

const CONTROLS: [(&str, Control); 13] = [
    ("row_shl", |lane, n| (lane % 16 + n < 16).then(|| lane + n)),
    ("row_shr", |lane, n| (lane % 16 >= n).then(|| lane - n)),
    ("row_ror", |lane, n| Some(lane & !15 | lane.wrapping_sub(n) & 15)),
    ("wave_shl", |lane, n| Some(lane + n)),
    ("wave_shr", |lane, n| lane.checked_sub(n)),
    ("wave_rol", |lane, n| Some((lane + n) % 64)),
    ("wave_ror", |lane, n| Some(lane.wrapping_sub(n) % 64)),
    ("row_mirror", |lane, _| Some(lane ^ 15)),
    ("row_half_mirror", |lane, _| Some(lane ^ 7)),
    // 15: the last lane of the row before; 31: lane 31, for the upper half.
    ("row_bcast", |lane, n| (lane & !n).checked_sub(1)),
    ("row_share", |lane, n| Some(lane & !15 | n)),
    ("row_newbcast", |lane, n| Some(lane & !15 | n)),
    ("row_xmask", |lane, n| Some(lane ^ n)),
];

fn pattern(text: &mut Statement<'_>) -> Decoded<Option<Pattern>> {
    if let Some(picks) = text.list("quad_perm")? {
        return Ok(Some(Box::new(move |lane| Some(lane & !3 | picks.get(lane as usize % 4)?))));
    }
    for (name, control) in CONTROLS {
        if let Some(value) = text.take(name) {
            let number = if value.is_empty() { Ok(0) } else { value.parse::<u8>() };
            let number = number.map_err(|_| bad(name, value))?;
            return Ok(Some(Box::new(move |lane| control(lane, number.into()))));
        }
    }
    Ok(None)
}
