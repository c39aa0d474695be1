//! Decodes the scalar unit's loads, stores and atomics.

use super::memory::{cache_bits, size, strip};
use super::{Action, Address, Effect, Extension, Form, MemoryOp, ScalarLoad};
use crate::isa::atomic::Atomic;
use crate::isa::scalar::ScalarSource;
use crate::isa::syntax::Statement;
use crate::isa::{Context, Decoded, unknown};

pub(super) fn decode(text: &mut Statement<'_>, context: &Context) -> Decoded<Option<Action>> {
    let Some(name) = text.name.strip_prefix("s_") else { return Ok(None) };
    let (name, buffer) = strip(name, "buffer_");
    let (name, scratch) = strip(name, "scratch_");
    let Some((verb @ ("load" | "store" | "atomic"), rest)) = name.split_once('_') else {
        return Ok(None);
    };
    let [data, base, offset] = text.exactly()?;
    let (register_offset, offset) = match offset.immediate() {
        Ok(offset) => (ScalarSource::ZERO, offset),
        Err(_) => (ScalarSource::word(&offset)?, text.number("offset")?.unwrap_or(0)),
    };
    let (data, base) = (data.scalar_destination()?, base.scalar()?);
    let (coherent, returns) = cache_bits(text, context);
    let (bytes, operands, effect) = if verb == "atomic" {
        let Some(atomic) = Atomic::named(rest) else { return unknown() };
        let rows = [0, atomic.bytes as u16 / 4 * (atomic.operands - 1)];
        let effect = Effect::Atomic { atomic, data: rows, result: returns.then_some(0) };
        (atomic.bytes, atomic.operands, effect)
    } else {
        let (bytes, extension @ Extension { signed, .. }) = size(rest, context)?;
        if verb == "load" && !scratch {
            let load = ScalarLoad {
                destination: data,
                bytes,
                signed,
                base,
                buffer,
                register_offset,
                offset,
                coherent,
            };
            return Ok(Some(Action::ScalarLoad(load)));
        }
        let load = Effect::Load { row: 0, extension };
        (bytes, 1, if verb == "load" { load } else { Effect::Store { row: 0, high: false } })
    };
    let address = match buffer {
        true => Address::Buffer {
            descriptor: base,
            base: ScalarSource::ZERO,
            index: None,
            offset: Some(Form::OFFSET_ROW),
        },
        false => Address::Based { base, row: Form::OFFSET_ROW },
    };
    // A register's offset into scratch counts in units of 64 bytes.
    let (words, scale) = (bytes as u8 / 4 * operands as u8, if scratch { 64 } else { 1 });
    let op = MemoryOp::new(address, bytes, vec![(offset & !3, effect)]);
    let op = op.with(Form::Scalar { data, words, offset: register_offset, scale });
    Ok(Some(Action::Memory(Box::new(op))))
}
