//! Matches a vector instruction's operands and modifiers to its entry in the tables.

use super::dpp::Dpp;
use super::registers::{DPP_ROW, EXEC, NULL, VCC};
use super::scalar::ScalarSource;
use super::syntax::{Operand, Place, Statement, bad};
use super::table::{Mixed, TABLE, VectorEntry};
use super::value::Type;
use super::vector::{Destination, Field, Input, Parts, Rest, Source, VectorOp};
use super::{Compute, Context, Decoded, packed_constant, unknown};

fn find(name: &str, context: &Context) -> Option<(&'static VectorEntry, bool)> {
    context.variants(name).find_map(|name| TABLE.vector(&name)).or_else(|| TABLE.vector(name))
}

pub(super) fn decode(statement: &mut Statement<'_>, context: &Context) -> Decoded<Compute> {
    let compare = statement.name.strip_prefix("v_cmpx_").map(|rest| format!("v_cmp_{rest}"));
    let Some((entry, packed)) = find(compare.as_deref().unwrap_or(statement.name), context) else {
        return unknown();
    };
    statement.operands = packed_constant::expand(statement, context.generation());
    if packed {
        return decode_packed(statement, entry);
    }
    let mut operands = statement.operands.clone();
    if compare.is_some() && context.generation() >= 10 {
        operands.insert(0, Operand::new(Place::Scalar { index: EXEC, count: 1 }));
    }
    let first_to_keep_halves = if statement.name == "v_sat_pk_u8_i16" { 11 } else { 10 };
    let mut parts = bind(entry, &operands, context.generation() >= first_to_keep_halves)?;
    parts.writes_exec = compare.is_some();
    take_controls(statement, &mut parts, context)?;
    select_halves(statement, entry, &mut parts)?;
    select_sdwa(statement, &mut parts)?;
    modify_output(statement, entry, &mut parts)?;
    if let Some(to) = &mut parts.destination {
        to.always_scales = context.generation() >= 12;
    }
    if let Some(Source { input: Input::Row(row), kind, .. }) = parts.sources.first_mut() {
        parts.dpp = Dpp::decode(statement, *row, kind.is_wide())?.map(Box::new);
        if parts.dpp.is_some() {
            *row = DPP_ROW;
        }
    }
    Ok(Compute::Vector(VectorOp::new(parts)))
}

pub(super) fn decode_half_of_dual(half: &Statement<'_>, context: &Context) -> Decoded<VectorOp> {
    // Dual issue treats constants alike on every generation that has it.
    let operands = packed_constant::expand(half, 11);
    match find(&half.name.replacen("v_dual_", "v_", 1), context) {
        Some((entry, false)) => Ok(VectorOp::new(bind(entry, &operands, true)?)),
        _ => unknown(),
    }
}

fn take_controls(text: &mut Statement<'_>, parts: &mut Parts, context: &Context) -> Decoded<()> {
    let Some(source) = parts.sources.last_mut().filter(|last| last.kind == Type::Controls) else {
        return Ok(());
    };
    let controls = if text.name.starts_with("v_bitop3") {
        text.number("bitop3")?.unwrap_or(0) as u32
    } else {
        let mut bits =
            |name, default| text.bits(name).map(|bits| bits.unwrap_or(default) ^ default);
        bits("neg_lo", 0)?
            | bits("neg_hi", 0)? << 3
            | bits("op_sel", 0)? << 6
            | bits("op_sel_hi", 7)? << 9
            | context.seed_bits()
    };
    source.input = Input::Uniform(ScalarSource::of(Place::Literal(controls.into()), Type::B32)?);
    Ok(())
}

/// Pairs the operands with the entry's types.
fn bind(entry: &'static VectorEntry, operands: &[Operand], keeps_halves: bool) -> Decoded<Parts> {
    let mut rest = operands.iter();
    let mut next = || rest.next().copied().ok_or_else(|| "an operand is missing".to_owned());
    let keeps = keeps_halves || entry.keeps_high_half;
    let destination = entry.signature.result.map(|kind| destination(&next()?, kind, keeps));
    let destination = destination.transpose()?;
    let flag = entry.signature.flag.then(|| next()?.scalar_destination()).transpose()?;
    let mut sources = Vec::new();
    for &kind in entry.signature.sources {
        let operand = match kind {
            Type::Lane => Operand::new(Place::Off),
            Type::Controls => Operand::new(Place::Integer(0)),
            Type::Flag => next().unwrap_or(Operand::new(Place::Scalar { index: VCC, count: 2 })),
            _ if entry.accumulates => next().unwrap_or(operands[0]),
            _ => next()?,
        };
        sources.push(source(&operand, kind)?);
    }
    if next().is_ok() {
        return Err("it has too many operands".into());
    }
    let run = &*entry.run;
    Ok(Parts { entry, run, sources, destination, flag, writes_exec: false, dpp: None })
}

fn destination(operand: &Operand, kind: Type, keeps_half: bool) -> Decoded<Destination> {
    match operand.plain()? {
        Place::Vector { row, count, high } if count == 1 + u16::from(kind.is_wide()) => {
            let field = if kind.bits() == 16 { Field::half(high) } else { Field::WHOLE };
            let rest = if keeps_half { Rest::Keep } else { Rest::Zero };
            Ok(Destination {
                row,
                kind,
                field,
                rest,
                scale: None,
                always_scales: false,
                clamp: false,
            })
        }
        _ => Err("its destination is not a vector register of the right size".into()),
    }
}

fn source(operand: &Operand, kind: Type) -> Decoded<Source> {
    let Operand { place, neg, abs, sext } = *operand;
    let mut field = Field::WHOLE;
    let input = match (kind, place) {
        (Type::Lane, _) => Input::Lane,
        (Type::Flag, _) => Input::Mask(ScalarSource::of(operand.plain()?, Type::B64)?),
        (_, Place::Vector { row, count, high }) if count == 1 + u16::from(kind.is_wide()) => {
            if high {
                field = Field::half(true);
            }
            Input::Row(row)
        }
        _ => Input::Uniform(ScalarSource::of(place, kind)?),
    };
    Ok(Source { input, kind, field, sext, widen: false, abs, neg })
}

/// Applies `op_sel`, whose items are the sources in the text and then the destination.
fn select_halves(text: &mut Statement<'_>, entry: &VectorEntry, parts: &mut Parts) -> Decoded<()> {
    let items = text.list("op_sel")?.unwrap_or_default();
    if let Some(half) = entry.mixed {
        let halves = text.bits("op_sel_hi")?.unwrap_or(0);
        for (index, source) in parts.sources.iter_mut().enumerate() {
            if halves >> index & 1 != 0 {
                if let Some(bits) = text.operands[index + 1].place.constant(Type::F16) {
                    source.input =
                        Input::Uniform(ScalarSource::of(Place::Literal(bits), Type::B32)?);
                }
                (source.field, source.widen) = (Field::half(items.get(index) == Some(&1)), true);
            }
        }
        if let Some(to) = parts.destination.as_mut().filter(|to| to.kind == Type::F16) {
            to.field = Field::half(half == Mixed::High);
        }
        return Ok(());
    }
    let Some((&last, for_sources)) = items.split_last() else { return Ok(()) };
    let unexpected = || bad("op_sel", &format!("{items:?}"));
    // Instructions with no destination half list their sources alone.
    let has_destination = parts.destination.is_some();
    let for_sources = if has_destination { for_sources } else { &items };
    for (index, _) in for_sources.iter().enumerate().filter(|(_, item)| **item != 0) {
        let source = parts.sources.get_mut(index).filter(|source| source.kind.bits() == 16);
        source.ok_or_else(unexpected)?.field = Field::half(true);
    }
    if last != 0 && has_destination {
        let to = parts.destination.as_mut().filter(|to| to.kind.bits() == 16);
        let to = to.ok_or_else(unexpected)?;
        (to.field, to.rest) = (Field::half(true), Rest::Keep);
        if entry.accumulates && text.operands.len() == parts.sources.len() {
            parts.sources.last_mut().ok_or_else(unexpected)?.field = to.field;
        }
    }
    Ok(())
}

fn select_sdwa(statement: &mut Statement<'_>, parts: &mut Parts) -> Decoded<()> {
    let mut field = |name: &str| {
        let Some(value) = statement.take(name) else { return Ok(None) };
        let (bits, index) = match value.split_once('_') {
            Some(("BYTE", index @ ("0" | "1" | "2" | "3"))) => (8, index.as_bytes()[0] - b'0'),
            Some(("WORD", index @ ("0" | "1"))) => (16, index.as_bytes()[0] - b'0'),
            None if value == "DWORD" => (32, 0),
            _ => return Err(bad(name, value)),
        };
        Ok(Some(Field { shift: bits * index, bits }))
    };
    for (source, name) in parts.sources.iter_mut().zip(["src0_sel", "src1_sel"]) {
        source.field = field(name)?.unwrap_or(source.field);
    }
    if let Some(to) = &mut parts.destination
        && let Some(field) = field("dst_sel")?
    {
        to.field = field;
        to.rest = match statement.take("dst_unused") {
            Some("UNUSED_PAD") => Rest::Zero,
            Some("UNUSED_SEXT") => Rest::SignExtend,
            Some("UNUSED_PRESERVE") => Rest::Keep,
            other => return Err(bad("dst_unused", other.unwrap_or_default())),
        };
    }
    Ok(())
}

fn modify_output(
    statement: &mut Statement<'_>,
    entry: &'static VectorEntry,
    parts: &mut Parts,
) -> Decoded<()> {
    if let Some(to) = parts.destination.as_mut().filter(|to| to.kind.is_float()) {
        let (times, over) = (statement.number("mul")?, statement.number("div")?);
        to.scale = times.map(|n| n as f32).or(over.map(|n| 1.0 / n as f32));
        to.clamp = statement.flag("clamp");
    } else if let Some(clamped) = &entry.clamped
        && statement.flag("clamp")
    {
        parts.run = &**clamped;
    }
    Ok(())
}

/// A `v_pk_*` instruction, as its element operation applied to the low and the high halves.
fn decode_packed(statement: &mut Statement<'_>, entry: &'static VectorEntry) -> Decoded<Compute> {
    let selects =
        [statement.bits("op_sel")?.unwrap_or(0), statement.bits("op_sel_hi")?.unwrap_or(7)];
    let negates = [statement.bits("neg_lo")?.unwrap_or(0), statement.bits("neg_hi")?.unwrap_or(0)];
    let Some(kind) = entry.signature.result else { return unknown() };
    let half = |high: usize| {
        let mut operands = statement.operands.clone();
        for (position, operand) in operands.iter_mut().enumerate() {
            let bit = |bits: u32| position.checked_sub(1).map(|index| bits >> index & 1 != 0);
            operand.place =
                element(operand.plain()?, kind, bit(selects[high]).unwrap_or(high == 1))?;
            operand.neg = bit(negates[high]).unwrap_or(false);
        }
        let mut parts = bind(entry, &operands, true)?;
        for (index, source) in parts.sources.iter_mut().enumerate().take(operands.len() - 1) {
            if kind.bits() == 16 {
                source.field = Field::half(selects[high] >> index & 1 != 0);
            }
        }
        Decoded::Ok(parts)
    };
    let (mut low, mut high) = (half(0)?, half(1)?);
    modify_output(statement, entry, &mut low)?;
    high.run = low.run;
    if let (Some(low), Some(high)) = (&low.destination, &mut high.destination) {
        high.clamp = low.clamp;
    }
    Ok(Compute::Pair(Box::new([VectorOp::new(low), VectorOp::new(high)])))
}

/// The place that holds the low or high element of a packed operand.
fn element(place: Place, kind: Type, high: bool) -> Decoded<Place> {
    Ok(match place {
        Place::Vector { row, count: 1, .. } if kind.bits() == 16 => {
            Place::Vector { row, count: 1, high }
        }
        _ if kind.bits() == 16 => place,
        Place::Vector { row, count: 2, .. } => {
            Place::Vector { row: row + u16::from(high), count: 1, high: false }
        }
        Place::Scalar { index, count: 2 } => {
            Place::Scalar { index: index + u8::from(high), count: 1 }
        }
        Place::Integer(value) if high => Place::Integer(value >> 32),
        Place::Float(_) | Place::Literal(_) if high => Place::Scalar { index: NULL, count: 1 },
        Place::Integer(_) | Place::Float(_) | Place::Literal(_) => place,
        _ => return Err("a packed operand has the wrong size".into()),
    })
}
