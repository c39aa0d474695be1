//! Decodes loads, stores and atomics, whose mnemonics are regular enough to need no table.

use super::Action;
use crate::isa::atomic::Atomic;
use crate::isa::scalar::ScalarSource;
use crate::isa::syntax::{Operand, Place, Statement};
use crate::isa::{Context, Decoded, unknown};

/// A vector memory or LDS instruction.
pub(crate) struct MemoryOp {
    pub(crate) address: Address,
    /// The bytes that each lane moves in each part.
    pub(crate) bytes: u32,
    /// An offset and what happens there. `ds_*2*` and wide buffer instructions have several.
    pub(crate) parts: Vec<(i64, Effect)>,
    /// Whether its cache bits make it reach memory that all workgroups agree on.
    pub(crate) coherent: bool,
}

/// Where a lane's address comes from. The `u16`s are rows, and the `u8`s scalar registers.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Address {
    /// 64 bits for each lane, which may point to LDS or scratch if `flat`.
    Pointer {
        row: u16,
        flat: bool,
    },
    /// A 64-bit base, and an unsigned 32-bit offset for each lane.
    Based {
        base: u8,
        row: u16,
    },
    Scratch {
        base: ScalarSource,
        row: Option<u16>,
    },
    Lds {
        row: u16,
    },
    Buffer {
        descriptor: u8,
        base: ScalarSource,
        index: Option<u16>,
        offset: Option<u16>,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Effect {
    Load { row: u16, extension: Extension },
    Store { row: u16, high: bool },
    Atomic { atomic: Atomic, data: [u16; 2], result: Option<u16> },
}

/// How a load of under four bytes fills its register.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extension {
    pub(crate) signed: bool,
    /// For `d16` loads, whether it fills the high half rather than the low one.
    pub(crate) half: Option<bool>,
    /// Whether a `d16` load clears the other half, as GPUs with ECC registers do.
    pub(crate) clears: bool,
}

pub(crate) struct ScalarLoad {
    pub(crate) destination: u8,
    pub(crate) bytes: u32,
    pub(crate) signed: bool,
    /// The pointer, or the descriptor if `buffer`.
    pub(crate) base: u8,
    pub(crate) buffer: bool,
    pub(crate) register_offset: ScalarSource,
    pub(crate) offset: i64,
    /// Whether it bypasses the scalar cache.
    pub(crate) coherent: bool,
}

pub(super) fn decode(text: &mut Statement<'_>, context: &Context) -> Decoded<Option<Action>> {
    let op = match text.name.split_once('_') {
        Some(("s", rest)) => {
            let (rest, buffer) = strip(rest, "buffer_");
            let Some(size) = rest.strip_prefix("load_") else { return Ok(None) };
            return scalar(text, size, buffer, context).map(|load| Some(Action::ScalarLoad(load)));
        }
        Some(("ds", "swizzle_b32" | "permute_b32" | "bpermute_b32")) => return Ok(None),
        Some(("ds", rest)) => lds(text, rest, context)?,
        Some((segment @ ("global" | "flat" | "scratch" | "buffer"), rest)) => {
            vector(text, segment, rest, context)?
        }
        _ => return Ok(None),
    };
    Ok(Some(Action::Memory(Box::new(op))))
}

fn strip<'a>(text: &'a str, prefix: &str) -> (&'a str, bool) {
    text.strip_prefix(prefix).map_or((text, false), |rest| (rest, true))
}

/// The size in a mnemonic, such as `dwordx2`, `sbyte_d16_hi` or `d16_hi_u8`.
fn size(name: &str, context: &Context) -> Decoded<(u32, Extension)> {
    let mut extension = Extension { clears: context.generation() == 9, ..Extension::default() };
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
fn cache_bits(text: &mut Statement<'_>, context: &Context) -> (bool, bool) {
    let [glc, dlc, sc0, sc1, ..] =
        ["glc", "dlc", "sc0", "sc1", "slc", "nt", "scc", "nv"].map(|bit| text.flag(bit));
    let scope = matches!(text.take("scope"), Some("SCOPE_DEV" | "SCOPE_SYS"));
    let returns = text.take("th").is_some_and(|hint| hint.contains("RETURN"));
    (glc && (dlc || context.generation() != 10) || sc1 || scope, glc || sc0 || returns)
}

fn scalar(
    text: &mut Statement<'_>,
    name: &str,
    buffer: bool,
    context: &Context,
) -> Decoded<ScalarLoad> {
    let (bytes, Extension { signed, .. }) = size(name, context)?;
    let [destination, base, offset] = text.exactly()?;
    let (register_offset, offset) = match offset.immediate() {
        Ok(offset) => (ScalarSource::ZERO, offset),
        Err(_) => (ScalarSource::word(&offset)?, text.number("offset")?.unwrap_or(0)),
    };
    let (destination, base) = (destination.scalar_destination()?, base.scalar()?);
    let coherent = cache_bits(text, context).0;
    Ok(ScalarLoad { destination, bytes, signed, base, buffer, register_offset, offset, coherent })
}

fn lds(text: &mut Statement<'_>, name: &str, context: &Context) -> Decoded<MemoryOp> {
    let (verb, rest) = name.split_once('_').unwrap_or_default();
    let (verb, by_64) = verb.strip_suffix("st64").map_or((verb, false), |verb| (verb, true));
    let (rest, two) = strip(rest, "2addr_");
    let (rest, strided) = strip(rest, "stride64_");
    let (two, stride) = (two || verb.ends_with('2'), if by_64 || strided { 64 } else { 1 });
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
            let Some(atomic) = Atomic::named(&name.replace("_rtn", "")) else { return unknown() };
            let first = usize::from(name.contains("_rtn"));
            let row = |index| operand(index)?.vector(registers(atomic.bytes));
            let data = [row(first + 1)?, row(first + usize::from(atomic.operands))?];
            let result = (first == 1).then(|| row(0)).transpose()?;
            (atomic.bytes, operand(first)?, [Effect::Atomic { atomic, data, result }; 2])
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
    Ok(MemoryOp {
        address: Address::Lds { row: address.vector(1)? },
        bytes,
        parts,
        coherent: false,
    })
}

fn vector(
    text: &mut Statement<'_>,
    segment: &str,
    name: &str,
    context: &Context,
) -> Decoded<MemoryOp> {
    let (verb, rest) = name.split_once('_').unwrap_or_default();
    let (coherent, returns) = cache_bits(text, context);
    let mut operands = text.operands.clone();
    if operands.len() < 2 + usize::from(verb == "atomic" && returns) {
        return unknown();
    }
    // Buffer instructions name their data first, and the others their address.
    let data = usize::from(segment != "buffer");
    let (bytes, effect) = match verb {
        "load" => {
            let (bytes, extension) = size(rest, context)?;
            (bytes, Effect::Load { row: operands.remove(0).vector(registers(bytes))?, extension })
        }
        "store" => {
            let (bytes, Extension { half, .. }) = size(rest, context)?;
            let row = operands.remove(data).vector(registers(bytes))?;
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
    let address = address(text, segment, &operands)?;
    let offset = text.number("offset")?.unwrap_or(0);
    // A buffer's range is checked for each word of a load or store.
    if segment == "buffer" && bytes > 4 && verb != "atomic" {
        let word = |word: u16| match effect {
            Effect::Load { row, extension } => Effect::Load { row: row + word, extension },
            Effect::Store { row, high } => Effect::Store { row: row + word, high },
            Effect::Atomic { .. } => effect,
        };
        let parts = (0..registers(bytes)).map(|n| (offset + 4 * i64::from(n), word(n))).collect();
        return Ok(MemoryOp { address, bytes: 4, parts, coherent });
    }
    let parts = vec![(offset, effect)];
    Ok(MemoryOp { address, bytes, parts, coherent })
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
