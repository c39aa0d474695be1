//! Decodes vector loads, stores and atomics, whose mnemonics are regular enough to need no table.

use super::{Action, Address, Effect, Extension, Form, MemoryOp, Transposition};
use crate::isa::atomic::Atomic;
use crate::isa::registers::NULL;
use crate::isa::scalar::ScalarSource;
use crate::isa::syntax::{Operand, Place, Statement};
use crate::isa::{Context, Decoded, unknown};

pub(super) fn decode(text: &mut Statement<'_>, context: &Context) -> Decoded<Option<Action>> {
    let op = match text.name.split_once('_') {
        Some(("ds", "swizzle_b32" | "permute_b32" | "bpermute_b32" | "bpermute_fi_b32")) => {
            return Ok(None);
        }
        Some(("ds", rest)) if rest.contains("_tr_") => transposed_lds(text, rest, context)?,
        Some(("ds", rest)) if rest.ends_with("addtid_b32") => lds_by_lane(text, rest, context)?,
        Some(("ds", rest @ ("append" | "consume"))) => lds_count(text, rest, context)?,
        Some(("ds", rest)) => lds(text, rest, context)?,
        Some((segment @ ("global" | "flat" | "scratch" | "buffer"), rest)) => {
            vector(text, segment, rest, context)?
        }
        _ => return Ok(None),
    };
    Ok(Some(Action::Memory(Box::new(op))))
}

pub(super) fn strip<'a>(text: &'a str, prefix: &str) -> (&'a str, bool) {
    text.strip_prefix(prefix).map_or((text, false), |rest| (rest, true))
}

/// The size in a mnemonic, such as `dwordx2`, `sbyte_d16_hi` or `d16_hi_u8`.
pub(super) fn size(name: &str, context: &Context) -> Decoded<(u32, Extension)> {
    let clears = context.arch.family().is_cdna();
    let mut extension = Extension { clears, ..Extension::default() };
    let mut bytes = None;
    for word in name.split('_') {
        extension.signed |= matches!(word, "sbyte" | "sshort" | "i8" | "i16");
        match word {
            "d16" => extension.half = Some(false),
            "hi" => extension.half = Some(true),
            "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => bytes = Some(1),
            "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => bytes = Some(2),
            "dword" | "b32" => bytes = Some(4),
            "dwordx2" | "b64" => bytes = Some(8),
            "dwordx3" | "b96" => bytes = Some(12),
            "dwordx4" | "b128" => bytes = Some(16),
            "dwordx8" | "b256" => bytes = Some(32),
            "dwordx16" | "b512" => bytes = Some(64),
            _ => return unknown(),
        }
    }
    bytes.map_or_else(unknown, |bytes| Ok((bytes, extension)))
}

fn registers(bytes: u32) -> u16 {
    bytes.div_ceil(4) as u16
}

/// Takes the cache bits. Returns whether they are those of a device-scope atomic access, and
/// whether they ask an atomic for its old value.
pub(super) fn cache_bits(text: &mut Statement<'_>, context: &Context) -> (bool, bool) {
    let [glc, dlc, sc0, sc1, ..] =
        ["glc", "dlc", "sc0", "sc1", "slc", "nt", "scc", "nv"].map(|bit| text.flag(bit));
    let scope = matches!(text.take("scope"), Some("SCOPE_DEV" | "SCOPE_SYS"));
    let returns = text.take("th").is_some_and(|hint| hint.contains("RETURN"));
    (glc && (dlc || context.generation() != 10) || sc1 || scope, glc || sc0 || returns)
}

fn lds(text: &mut Statement<'_>, name: &str, context: &Context) -> Decoded<MemoryOp> {
    let (verb, rest) = name.split_once('_').unwrap_or_default();
    let (verb, by_64) = verb.strip_suffix("st64").map_or((verb, false), |verb| (verb, true));
    let (rest, two) = strip(rest, "2addr_");
    let (rest, strided) = strip(rest, "stride64_");
    let two = two || matches!(verb, "read2" | "write2" | "wrxchg2");
    let stride = if by_64 || strided { 64 } else { 1 };
    let operands = text.operands.clone();
    let operand = |index: usize| operands.get(index).ok_or("an operand is missing");
    let (bytes, address, effects) = match verb.trim_end_matches('2') {
        "read" | "load" => {
            let (bytes, extension) = size(rest, context)?;
            let row = operand(0)?.vector(registers(bytes) << u8::from(two))?;
            let rows = [row, row + registers(bytes)];
            (bytes, operand(1)?, rows.map(|row| Effect::Load { row, extension }))
        }
        "write" | "store" => {
            let (bytes, Extension { half, .. }) = size(rest, context)?;
            let row = |index| operand(index)?.vector(registers(bytes));
            let rows = [row(1)?, row(1 + usize::from(two))?];
            (bytes, operand(0)?, rows.map(|row| Effect::Store { row, high: half == Some(true) }))
        }
        _ => {
            let verb = if two { verb.trim_end_matches('2') } else { verb };
            let name = format!("{verb}_{rest}");
            let Some(atomic) = Atomic::named(&name.replace("_rtn", "")) else { return unknown() };
            let (first, count) = (usize::from(name.contains("_rtn")), registers(atomic.bytes));
            let row = |index| operand(index)?.vector(count);
            let data =
                [row(first + 1)?, row(first + usize::from(atomic.operands + u16::from(two)))?];
            let result =
                (first == 1).then(|| operand(0)?.vector(count << u8::from(two))).transpose()?;
            let second = Effect::Atomic {
                atomic,
                data: [data[1]; 2],
                result: result.map(|row| row + count),
            };
            (atomic.bytes, operand(first)?, [Effect::Atomic { atomic, data, result }, second])
        }
    };
    let mut offset = |name| text.number(name).map(Option::unwrap_or_default);
    let offsets = match two {
        true => {
            [offset("offset0")?, offset("offset1")?].map(|n| n * stride * i64::from(bytes)).into()
        }
        false => vec![offset("offset")?],
    };
    let parts = offsets.into_iter().zip(effects).collect();
    Ok(MemoryOp::new(Address::Lds { row: address.vector(1)? }, bytes, parts))
}

fn transposed_lds(text: &mut Statement<'_>, name: &str, context: &Context) -> Decoded<MemoryOp> {
    let (size_name, element) =
        name.trim_start_matches("read_").split_once("_tr_b").unwrap_or_default();
    let (bytes, extension) = size(size_name, context)?;
    let ([to, address], Ok(bits)) = (text.exactly()?, element.parse()) else { return unknown() };
    let parts = vec![(text.number("offset")?.unwrap_or(0), Effect::Load { row: 0, extension })];
    let op = MemoryOp::new(Address::Lds { row: address.vector(1)? }, bytes, parts);
    Ok(op.with(Form::Transposed(Transposition::Lds(bits), to.vector(registers(bytes))?)))
}

/// The LDS address of a lane, for instructions that have none of their own.
fn after_m0(stride: u32, context: &Context) -> Address {
    Address::LdsByLane { mask: context.arch.lds_bytes().next_power_of_two() - 1, stride }
}

fn lds_by_lane(text: &mut Statement<'_>, name: &str, context: &Context) -> Decoded<MemoryOp> {
    let row = text.exactly::<1>()?[0].vector(1)?;
    let effect = match name.starts_with("read") || name.starts_with("load") {
        true => Effect::Load { row, extension: Extension::default() },
        false => Effect::Store { row, high: false },
    };
    Ok(MemoryOp::new(after_m0(4, context), 4, vec![(text.number("offset")?.unwrap_or(0), effect)]))
}

fn lds_count(text: &mut Statement<'_>, name: &str, context: &Context) -> Decoded<MemoryOp> {
    let result = text.exactly::<1>()?[0].vector(1)?;
    let operation = if name == "append" { "add_u32" } else { "sub_u32" };
    let Some(atomic) = Atomic::named(operation) else { return unknown() };
    let effect = Effect::Atomic { atomic, data: [0; 2], result: Some(0) };
    let parts = vec![(text.number("offset")?.unwrap_or(0), effect)];
    Ok(MemoryOp::new(after_m0(0, context), 4, parts).with(Form::Count { result }))
}

fn vector(
    text: &mut Statement<'_>,
    segment: &str,
    name: &str,
    context: &Context,
) -> Decoded<MemoryOp> {
    let (verb, rest) = name.split_once('_').unwrap_or_default();
    let (rest, named_lds) = strip(rest, "lds_");
    let into_lds = verb == "load" && (named_lds | text.flag("lds"));
    let (rest, by_lane) = strip(rest, "addtid_");
    let (rest, transposes) = strip(rest, "tr_");
    let (rest, is_block) = if rest == "block" { ("b32", true) } else { (rest, false) };
    let (coherent, returns) = cache_bits(text, context);
    let mut operands = text.operands.clone();
    if operands.len() < 2 - usize::from(into_lds) + usize::from(verb == "atomic" && returns) {
        return unknown();
    }
    // Buffer instructions name their data first, and the others their address, if they have one.
    let data = usize::from(segment != "buffer" && !by_lane);
    let rows = |bytes| if is_block { 32 } else { registers(bytes) };
    let mut form = is_block.then_some(Form::Block);
    let (bytes, effect) = match verb {
        "load" => {
            let (bytes, extension) = size(rest, context)?;
            let mut destination = |count| operands.remove(0).vector(count);
            if transposes {
                let row = destination(registers(bytes * 32 / context.wave_size))?;
                form = Some(Form::Transposed(Transposition::Global(bytes), row));
            }
            let row = if into_lds || transposes { 0 } else { destination(rows(bytes))? };
            (bytes, Effect::Load { row, extension })
        }
        "store" => {
            let (bytes, Extension { half, .. }) = size(rest, context)?;
            let row = operands.remove(data).vector(rows(bytes))?;
            (bytes, Effect::Store { row, high: half == Some(true) })
        }
        "atomic" => {
            let Some(atomic) = Atomic::in_memory(rest, context.arch.family()) else {
                return unknown();
            };
            let count = registers(atomic.bytes);
            let own =
                (returns && data == 1).then(|| operands.remove(0).vector(count)).transpose()?;
            let row = operands.remove(data).vector(count * atomic.operands)?;
            let data = [row, row + count * (atomic.operands - 1)];
            (atomic.bytes, Effect::Atomic { atomic, data, result: own.or(returns.then_some(row)) })
        }
        _ => return unknown(),
    };
    let address = match operands[..] {
        [base] if by_lane && base.place == Place::Off => Address::ByLane { base: NULL },
        [base] if by_lane => Address::ByLane { base: base.scalar()? },
        _ => address(text, segment, &operands)?,
    };
    let offset = text.number("offset")?.unwrap_or(0);
    if into_lds {
        // The offset moves both ends. A lane has a whole word of LDS, and four if it loads three.
        let (bytes, store) = (bytes.max(4), Effect::Store { row: 0, high: false });
        let to = after_m0(bytes.next_power_of_two(), context);
        form = Some(Form::IntoLds(MemoryOp::new(to, bytes, vec![(offset, store)])));
    }
    // A buffer's range is checked for each word of a load or store.
    let (bytes, parts) = if segment == "buffer" && bytes > 4 && verb != "atomic" {
        (4, (0..registers(bytes)).map(|n| (offset + 4 * i64::from(n), effect.moved(n))).collect())
    } else {
        (bytes, vec![(offset, effect)])
    };
    Ok(MemoryOp { address, bytes, parts, coherent, form: form.map(Box::new) })
}

fn address(text: &mut Statement<'_>, segment: &str, operands: &[Operand]) -> Decoded<Address> {
    let is_off = |operand: &Operand| operand.place == Place::Off;
    Ok(match (segment, operands) {
        ("flat", [pointer]) => Address::Pointer { row: pointer.vector(2)?, flat: true },
        ("global", [pointer, base]) if is_off(base) => {
            Address::Pointer { row: pointer.vector(2)?, flat: false }
        }
        ("global", [offset, base]) => {
            Address::Based { base: base.scalar()?, row: offset.vector(1)? }
        }
        ("scratch", [offset, base]) => Address::Scratch {
            base: if is_off(base) { ScalarSource::ZERO } else { ScalarSource::word(base)? },
            row: (!is_off(offset)).then(|| offset.vector(1)).transpose()?,
        },
        ("buffer", [lanes, descriptor, base]) => {
            let (indexed, offset) = (text.flag("idxen"), text.flag("offen"));
            let count = u16::from(indexed) + u16::from(offset);
            let row = if count == 0 { 0 } else { lanes.vector(count)? };
            Address::Buffer {
                descriptor: descriptor.scalar()?,
                base: ScalarSource::word(base)?,
                index: indexed.then_some(row),
                offset: offset.then_some(row + u16::from(indexed)),
            }
        }
        _ => return unknown(),
    })
}
