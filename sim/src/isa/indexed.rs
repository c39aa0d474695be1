//! Instructions whose registers M0 chooses.

use super::mode::INDEXING;
use super::registers::{A0, M0, Registers, V0, VCC};
use super::scalar::ScalarSource;
use super::syntax::{Place, Statement};
use super::value::Type;
use super::word::Word;
use super::{Compute, Context, Decoded, Hazard};
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// How far M0 moves an operand.
type Step = fn(u32) -> u32;

const STILL: Step = |_| 0;
const WHOLE: Step = |m0| m0;
const LOW_FIELD: Step = |m0| m0 & 0x3ff;
const HIGH_FIELD: Step = |m0| m0 >> 16 & 0x3ff;

pub(super) fn decode(text: &mut Statement<'_>, context: &mut Context) -> Decoded<Option<Compute>> {
    let set_field = |r: &mut Registers, mask: u32, bits: u32| {
        r.set_scalar(M0, r.scalar(M0) & !mask | bits & mask);
    };
    let modes = text.take("gpr_idx").unwrap_or_default();
    let modes = (12..)
        .zip(["SRC0", "SRC1", "SRC2", "DST"])
        .map(|(bit, name)| u32::from(modes.contains(name)) << bit);
    let modes = modes.sum();
    Ok(Some(match text.name {
        "s_set_gpr_idx_on" | "s_set_gpr_idx_idx" => {
            let [index] = text.exactly()?;
            let (index, starts) = (ScalarSource::word(&index)?, text.name.ends_with("on"));
            context.is_indexing |= starts;
            Compute::effect(move |r| {
                set_field(r, if starts { 0xf0ff } else { 0xff }, index.read_word(r) & 0xff | modes);
                r.mode |= if starts { INDEXING } else { 0 };
            })
        }
        "s_set_gpr_idx_mode" => Compute::effect(move |r| set_field(r, 0xf000, modes)),
        "s_set_gpr_idx_off" => {
            context.is_indexing = false;
            Compute::effect(|r| r.mode &= !INDEXING)
        }
        "v_movrels_b32" => move_vector(text, WHOLE, STILL)?,
        "v_movreld_b32" => move_vector(text, STILL, WHOLE)?,
        "v_movrelsd_b32" => move_vector(text, WHOLE, WHOLE)?,
        "v_movrelsd_2_b32" | "v_swaprel_b32" => move_vector(text, LOW_FIELD, HIGH_FIELD)?,
        "s_movrels_b32" | "s_movrels_b64" => move_scalar(text, Some(WHOLE), None)?,
        "s_movreld_b32" | "s_movreld_b64" => move_scalar(text, None, Some(WHOLE))?,
        "s_movrelsd_2_b32" => move_scalar(text, Some(LOW_FIELD), Some(HIGH_FIELD))?,
        _ => return Ok(None),
    }))
}

/// As on the hardware, a source past the last register reads `v0`, and a write past it is dropped.
fn move_vector(text: &Statement<'_>, source: Step, target: Step) -> Decoded<Compute> {
    let [to, from] = text.exactly()?;
    let (to, from) = (to.vector(1)?, Word::of(from.plain()?, 0, Type::B32)?);
    let swaps = text.name == "v_swaprel_b32";
    Ok(Compute::effect(move |r| {
        let (end, m0) = (r.halves[0].len().min(A0.into()) as u64, r.scalar(M0));
        let moved = |row: u16, step: Step| {
            Some(u64::from(row) + u64::from(step(m0)))
                .filter(|&row| row < end)
                .map(|row| row as u16)
        };
        let from = match from {
            Word::Row(row) => Word::Row(moved(row, source).unwrap_or(V0)),
            uniform => uniform,
        };
        let (values, Some(to)) = (from.read(r), moved(to, target)) else { return };
        if let (Word::Row(from), true) = (from, swaps) {
            r.write(from, &r.read(to), r.exec());
        }
        r.write(to, &values, r.exec());
    }))
}

fn move_scalar(
    text: &Statement<'_>,
    source: Option<Step>,
    target: Option<Step>,
) -> Decoded<Compute> {
    let [to, from] = text.exactly()?;
    let wide = text.name.ends_with("64");
    let value = ScalarSource::of(from.plain()?, if wide { Type::B64 } else { Type::B32 })?;
    let (to, from) = (to.scalar_destination()?, if source.is_some() { from.scalar()? } else { 0 });
    Ok(Compute::effect(move |r| {
        let m0 = r.scalar(M0);
        let moved = |index: u8, step: Step| {
            u8::try_from(step(m0)).ok()?.checked_add(index).filter(|&index| index < VCC)
        };
        let value = source.map_or(value.read(r), |step| r.pair(moved(from, step).unwrap_or(0)));
        match target.map_or(Some(to), |step| moved(to, step)) {
            Some(to) if wide => r.set_pair(to, value),
            Some(to) => r.set_scalar(to, value as u32),
            None => {}
        }
    }))
}

/// A vector instruction between `s_set_gpr_idx_on` and `off`. It is decoded anew for each index.
pub(super) fn under_indexing(
    text: &mut Statement<'_>,
    context: &Context,
    decode: fn(&mut Statement<'_>, &mut Context) -> Decoded<Compute>,
) -> Decoded<Compute> {
    let (written, context) = (text.written.to_owned(), Context { is_indexing: false, ..*context });
    decode(text, &mut { context })?;
    let variants = Mutex::new(HashMap::new());
    Ok(Compute::wave(move |r| {
        let m0 = if r.mode & INDEXING == 0 { 0 } else { r.scalar(M0) & 0xf0ff };
        let mut variants = variants.lock().unwrap_or_else(PoisonError::into_inner);
        let variant = variants.entry(m0).or_insert_with(|| {
            let mut text = Statement::parse(&written);
            shift_operands(&mut text, m0)?;
            decode(&mut text, &mut { context }).ok()
        });
        r.reserve(usize::from(A0) + 256);
        let past_the_end = Hazard::Unsupported("an index past the last vector register");
        variant.as_ref().map_or(Some(past_the_end), |compute| compute.run(r))
    }))
}

fn shift_operands(text: &mut Statement<'_>, m0: u32) -> Option<()> {
    // A carry's scalar destination comes before the sources.
    let has_carry =
        ["_co_", "div_scale", "mad_u64", "mad_i64"].iter().any(|it| text.name.contains(it));
    let bits: &[u32] = if has_carry { &[15, 31, 12, 13, 14] } else { &[15, 12, 13, 14] };
    for (operand, bit) in text.operands.iter_mut().zip(bits) {
        if let Place::Vector { row, count, .. } = &mut operand.place
            && m0 >> bit & 1 != 0
        {
            let end = if *row < A0 { A0 } else { A0 + 256 };
            *row = Some(*row + (m0 & 0xff) as u16).filter(|row| row + *count <= end)?;
        }
    }
    Some(())
}
