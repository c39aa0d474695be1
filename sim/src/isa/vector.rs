//! Runs a vector ALU instruction: operands become rows, the table's loop runs, the result is merged.

use super::Hazard;
use super::dpp::Dpp;
use super::mode::{self, DX10_CLAMP, IEEE, PLAIN as PLAIN_MODE};
use super::registers::{EXEC, FLAG_ROW, RESULT_ROWS, Registers, Row, SINK, SOURCE_ROWS};
use super::scalar::ScalarSource;
use super::table::{TABLE, VectorEntry};
use super::value::{RowFn, Type, apply_by_lane};
use crate::simd;
use half::f16;

static LANE_NUMBERS: [[u32; 32]; 2] = {
    let (mut numbers, mut lane) = ([[0; 32]; 2], 0);
    while lane < 64 {
        numbers[lane / 32][lane % 32] = lane as u32;
        lane += 1;
    }
    numbers
};

/// Where a source's lanes come from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Input {
    Row(u16),
    Uniform(ScalarSource),
    Mask(ScalarSource),
    Lane,
}

/// Some bits of a register.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Field {
    pub(super) shift: u8,
    pub(super) bits: u8,
}

impl Field {
    pub(super) const WHOLE: Self = Self { shift: 0, bits: 32 };

    pub(super) fn half(high: bool) -> Self {
        Self { shift: 16 * u8::from(high), bits: 16 }
    }

    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.shift
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Source {
    pub(super) input: Input,
    pub(super) kind: Type,
    pub(super) field: Field,
    pub(super) sext: bool,
    /// The field is an f16, to be used as an f32.
    pub(super) widen: bool,
    pub(super) abs: bool,
    pub(super) neg: bool,
}

/// What becomes of the bits outside a result's field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rest {
    Zero,
    SignExtend,
    Keep,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Destination {
    pub(super) row: u16,
    pub(super) kind: Type,
    pub(super) field: Field,
    pub(super) rest: Rest,
    /// The output modifier's factor.
    pub(super) scale: Option<f32>,
    /// Whether the factor applies in every mode, as it does from gfx12 on.
    pub(super) always_scales: bool,
    /// Whether a float is clamped to 0..=1.
    pub(super) clamp: bool,
}

/// One decoded operation, before the work that it needs has been planned.
pub(super) struct Parts {
    pub(super) entry: &'static VectorEntry,
    pub(super) run: &'static dyn RowFn,
    pub(super) sources: Vec<Source>,
    pub(super) destination: Option<Destination>,
    /// The scalar register that takes the mask of flags.
    pub(super) flag: Option<u8>,
    /// Whether the flags go to EXEC too.
    pub(super) writes_exec: bool,
    pub(super) dpp: Option<Box<Dpp>>,
}

impl Parts {
    fn direct(&self) -> Option<(u16, Vec<(u16, ScalarSource)>)> {
        let mut uniforms = Vec::new();
        for (source, row) in self.sources.iter().zip(SOURCE_ROWS) {
            match source.input {
                Input::Row(_) => {}
                Input::Uniform(value) => {
                    uniforms.push((row, value));
                    uniforms.extend(source.kind.is_wide().then(|| (row + 1, value.high_word())));
                }
                Input::Mask(_) | Input::Lane => return None,
            }
        }
        let is_direct = self.dpp.is_none() && self.flag.is_none_or(|flag| flag == SINK);
        Some((self.destination.filter(|_| is_direct)?.row, uniforms))
    }
}

pub(crate) struct VectorOp {
    parts: Parts,
    outside_ieee: &'static dyn RowFn,
    /// The row that each source is read from: its register, or the row that it is prepared in.
    rows: [u16; 4],
    /// The sources that are not simply a register, by bit.
    prepared: u8,
    /// The sources with modifiers, by bit.
    modified: u8,
    /// Whether the result fills whole registers as it is.
    plain_result: bool,
    /// The MODE bits that matter.
    mode_bits: u32,
    /// If it has no modifiers, masks or flags: the row of the result, and the rows to fill with a word.
    direct: Option<(u16, Vec<(u16, ScalarSource)>)>,
}

impl VectorOp {
    pub(super) fn new(parts: Parts) -> Self {
        let (mut rows, mut prepared, mut modified) = (SOURCE_ROWS, 0, 0);
        for (index, source) in parts.sources.iter().enumerate() {
            let truncates = source.kind.bits() == 16 && source.field == Field::half(false);
            let whole = (source.field == Field::WHOLE || truncates) && !source.widen;
            let plain = whole && !source.abs && !source.neg;
            modified |= u8::from(!plain) << index;
            match source.input {
                Input::Row(row) if plain => rows[index] = row,
                _ => prepared |= 1 << index,
            }
        }
        let plain_result = parts.destination.is_none_or(|to| {
            let fills = to.field == Field::WHOLE || to.rest == Rest::Zero && to.kind.bits() == 16;
            fills && to.field.shift == 0 && to.field.bits >= 16 && to.scale.is_none() && !to.clamp
        });
        let inputs = parts.sources.iter().map(|source| denormal_bit(source.kind));
        let output = parts.destination.map_or(0, |to| denormal_bit(to.kind) << 1);
        let entry = parts.entry;
        let mut mode_bits = if entry.ignores_mode { 0 } else { inputs.fold(output, |a, b| a | b) };
        if entry.in_modes.is_some() {
            mode_bits |= mode::UNUSUAL;
        } else if entry.needs_nearest {
            mode_bits |= parts.destination.map_or(0, |to| rounding_bits(to.kind));
        }
        let twin = entry.outside_ieee.as_ref().and_then(|name| TABLE.vector(name));
        let outside_ieee = twin.map_or(parts.run, |(twin, _)| &*twin.run);
        mode_bits |= twin.map_or(0, |_| IEEE);
        let direct = parts.direct().filter(|_| modified == 0 && plain_result);
        Self { parts, outside_ieee, rows, prepared, modified, plain_result, mode_bits, direct }
    }

    #[inline(always)]
    pub(crate) fn run(&self, registers: &mut Registers) -> Option<Hazard> {
        let is_usual = registers.is_full() && (registers.mode ^ PLAIN_MODE) & self.mode_bits == 0;
        let Some((result, uniforms)) = self.direct.as_ref().filter(|_| is_usual) else {
            return simd::best(
                #[inline(always)]
                || self.run_in_general(registers),
            );
        };
        self.run_directly(registers, 0, *result, uniforms);
        if registers.wave_size == 64 {
            self.run_directly(registers, 1, *result, uniforms);
        }
        None
    }

    #[inline(always)]
    fn run_directly(
        &self,
        registers: &mut Registers,
        half: usize,
        result: u16,
        uniforms: &[(u16, ScalarSource)],
    ) {
        for (row, source) in uniforms {
            registers.halves[half][usize::from(*row)].0 = [source.read_word(registers); 32];
        }
        self.parts.run.apply(&mut registers.halves[half], &self.rows, result);
    }

    #[inline(always)]
    fn run_in_general(&self, registers: &mut Registers) -> Option<Hazard> {
        let unusual = (registers.mode ^ PLAIN_MODE) & self.mode_bits;
        if unusual & mode::UNUSUAL != 0 && self.parts.entry.needs_nearest {
            return Some(Hazard::Unsupported("this instruction in this rounding or overflow mode"));
        }
        let exec = self.parts.dpp.as_ref().map_or(registers.exec(), |dpp| dpp.gather(registers));
        let mut flags = 0;
        for half in 0..2 {
            let lanes = (exec >> (32 * half)) as u32;
            if lanes == 0 {
                continue;
            }
            let direct = lanes == u32::MAX && self.plain_result && unusual == 0;
            let row = self.parts.destination.filter(|_| direct).map_or(RESULT_ROWS[0], |to| to.row);
            self.compute(registers, half, unusual, row);
            if !direct {
                self.commit(registers, half, unusual, row, lanes);
            }
            if self.parts.flag.is_some() {
                let row = &registers.halves[half][usize::from(FLAG_ROW)];
                let bits = (0..32).fold(0, |bits, lane| bits | row[lane] & 1 << lane);
                flags |= u64::from(bits & lanes) << (32 * half);
            }
        }
        if let Some(index) = self.parts.flag {
            registers.set_mask(index, flags);
            if self.parts.writes_exec {
                registers.set_mask(EXEC, flags);
            }
        }
        None
    }

    /// Runs two operations that have no flags and no DPP.
    #[inline(always)]
    pub(crate) fn run_pair(pair: &[Self; 2], registers: &mut Registers) -> Option<Hazard> {
        let unusual = registers.mode ^ PLAIN_MODE;
        for half in 0..2 {
            let lanes = (registers.exec() >> (32 * half)) as u32;
            if lanes != 0 {
                for (op, row) in pair.iter().zip(RESULT_ROWS) {
                    op.compute(registers, half, unusual & op.mode_bits, row);
                }
                for (op, row) in pair.iter().zip(RESULT_ROWS) {
                    op.commit(registers, half, unusual & op.mode_bits, row, lanes);
                }
            }
        }
        None
    }

    #[inline(always)]
    fn compute(&self, registers: &mut Registers, half: usize, flush: u32, result: u16) {
        let (mut pending, mut rows) = (self.prepared, &self.rows);
        if flush != 0 {
            (pending, rows) = ((1 << self.parts.sources.len()) - 1, &SOURCE_ROWS);
        }
        while pending != 0 {
            let index = pending.trailing_zeros() as usize % 4;
            pending &= pending - 1;
            let (source, row) = (&self.parts.sources[index], usize::from(SOURCE_ROWS[index]));
            source.fetch(registers, half, row);
            if self.modified & 1 << index != 0 || flush != 0 {
                source.modify(&mut registers.halves[half][row..row + 2], flush);
            }
        }
        let (all, entry) = (&mut registers.halves[half], self.parts.entry);
        match &entry.in_modes {
            Some(run) if flush & mode::UNUSUAL != 0 => {
                apply_by_lane(&**run, entry.signature, all, rows, result, registers.mode);
            }
            _ if flush & IEEE != 0 => self.outside_ieee.apply(all, rows, result),
            _ => self.parts.run.apply(all, rows, result),
        }
    }

    #[inline(always)]
    fn commit(&self, registers: &mut Registers, half: usize, flush: u32, from: u16, lanes: u32) {
        let Some(to) = &self.parts.destination else { return };
        let (own, vectors) = registers.halves[half].split_at_mut(usize::from(to.row));
        let result = &mut own[usize::from(from)..][..2];
        if !self.plain_result || flush != 0 {
            to.finish(result, &vectors[0], flush, registers.mode);
        }
        vectors[0].merge(&result[0], lanes);
        if to.kind.is_wide() {
            vectors[1].merge(&result[1], lanes);
        }
    }
}

/// The MODE bits that say how results of a type are rounded.
fn rounding_bits(kind: Type) -> u32 {
    ((denormal_bit(kind) >> 4) * 3) | if kind == Type::F16 { mode::FP16_OVERFLOW } else { 0 }
}

/// The MODE bit that keeps denormal inputs of a type. The next bit keeps denormal results.
pub(super) fn denormal_bit(kind: Type) -> u32 {
    match kind {
        Type::F32 => mode::KEEPS_F32_DENORMALS,
        Type::F16 | Type::F64 => mode::KEEPS_OTHER_DENORMALS,
        _ => 0,
    }
}

impl Source {
    #[inline(always)]
    fn fetch(&self, registers: &mut Registers, half: usize, row: usize) {
        let wide = self.kind.is_wide();
        match self.input {
            Input::Uniform(source) => {
                registers.halves[half][row].0 = [source.read_word(registers); 32];
                if wide {
                    registers.halves[half][row + 1].0 = [(source.read(registers) >> 32) as u32; 32];
                }
            }
            Input::Mask(source) => {
                let mask = (source.read(registers) >> (32 * half)) as u32;
                for (lane, flag) in registers.halves[half][row].iter_mut().enumerate() {
                    *flag = mask & 1 << lane;
                }
            }
            Input::Row(from) => {
                let rows = &mut registers.halves[half];
                rows[row] = rows[usize::from(from)];
                if wide {
                    rows[row + 1] = rows[usize::from(from) + 1];
                }
            }
            Input::Lane => {
                registers.halves[half][row].0 = LANE_NUMBERS[half];
            }
        }
    }

    #[inline(always)]
    fn modify(&self, rows: &mut [Row], flush: u32) {
        if self.field != Field::WHOLE || self.widen {
            self.select(&mut rows[0]);
        }
        let sign = 1 << ((self.kind.bits() - 1) % 32);
        let (keep, flip) = (if self.abs { !sign } else { !0 }, if self.neg { sign } else { 0 });
        rows[usize::from(self.kind.is_wide())].iter_mut().for_each(|v| *v = *v & keep ^ flip);
        if flush & denormal_bit(self.kind) != 0 {
            flush_denormals(rows, self.kind);
        }
    }

    #[inline(never)]
    fn select(&self, row: &mut Row) {
        let (up, down) = (32 - self.field.bits - self.field.shift, 32 - self.field.bits);
        let keep = if self.sext { u32::MAX } else { u32::MAX >> down };
        row.iter_mut().for_each(|v| *v = ((*v << up) as i32 >> down) as u32 & keep);
        if self.widen {
            row.iter_mut().for_each(|v| *v = f16::from_bits(*v as u16).to_f32().to_bits());
        }
    }
}

impl Destination {
    /// Applies the output modifiers, and places the result in its field of `old`.
    #[inline(never)]
    fn finish(&self, result: &mut [Row], old: &Row, flush: u32, mode: u32) {
        // Before gfx12, the IEEE mode and denormal results each switch the output modifier off.
        let switches = IEEE | denormal_bit(self.kind) << 1;
        let scale = self.scale.filter(|_| self.always_scales || mode & switches == 0);
        if scale.is_some() {
            flush_denormals(result, self.kind);
        }
        if scale.is_some() || self.clamp {
            (0..32).for_each(|lane| self.scale_and_clamp(result, lane, scale, mode));
        }
        if scale.is_some() || flush & denormal_bit(self.kind) << 1 != 0 {
            flush_denormals(result, self.kind);
        }
        let (Field { shift, bits }, mask) = (self.field, self.field.mask());
        let extend = if self.rest == Rest::SignExtend { u32::MAX << shift } else { mask };
        let keep = if self.rest == Rest::Keep { !mask } else { 0 };
        for (value, old) in result[0].iter_mut().zip(old.iter()) {
            let placed = (*value << (32 - bits)) as i32 >> (32 - bits) << shift;
            *value = placed as u32 & extend | old & keep;
        }
    }

    fn scale_and_clamp(&self, result: &mut [Row], lane: usize, scale: Option<f32>, mode: u32) {
        let (low, high) = (result[0][lane], result[1][lane]);
        let mut value = f64::from(scale.unwrap_or(1.0))
            * match self.kind {
                Type::F16 => f16::from_bits(low as u16).to_f64(),
                Type::F32 => f32::from_bits(low).into(),
                _ => f64::from_bits(u64::from(low) | u64::from(high) << 32),
            };
        if scale.is_some() && value == 0.0 {
            value = 0.0;
        }
        if self.clamp {
            let to_zero = value <= 0.0 || value.is_nan() && mode & DX10_CLAMP != 0;
            value = if to_zero { 0.0 } else { value.clamp(0.0, 1.0) };
        }
        let bits = match self.kind {
            Type::F16 => f16::from_f64(value).to_bits().into(),
            Type::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        (result[0][lane], result[1][lane]) = (bits as u32, (bits >> 32) as u32);
    }
}

#[inline(never)]
fn flush_denormals(rows: &mut [Row], kind: Type) {
    let (exponent, sign) = match kind {
        Type::F16 => (0x7c00, 1 << 15),
        Type::F32 => (0x7f80_0000, 1 << 31),
        _ => (0x7ff0_0000, 1 << 31),
    };
    let top = usize::from(kind.is_wide());
    for (lane, word) in rows[top].0.into_iter().enumerate() {
        if word & exponent == 0 {
            rows[0][lane] = 0;
            rows[top][lane] = word & sign;
        }
    }
}
