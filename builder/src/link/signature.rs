//! Reading the signatures that `#[kernel]` exports.

use super::entry::{Argument, Bounds, Entry};
use crate::error::{Error, Result};
use wavesmith_object::{Manifest, Parameter, ParameterKind, Signature};
use wavesmith_toolchain::llvm::Module;

const KINDS: [ParameterKind; 5] = [
    ParameterKind::Value,
    ParameterKind::Slice,
    ParameterKind::MutableSlice,
    ParameterKind::Pointer,
    ParameterKind::View,
];

pub(super) fn entries(module: &Module) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for global in module.globals() {
        if let Some(name) = global.value().name().strip_prefix("wavesmith.signature.") {
            entries.push(global.bytes().and_then(|bytes| parse(name, &bytes)).ok_or_else(
                || {
                    Error::Setup(format!(
                        "kernel `{name}` was declared with another version of `wavesmith-device`; \
                     use the same version of it and of `wavesmith-builder`"
                    ))
                },
            )?);
        }
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

fn words<const N: usize>(bytes: &mut &[u8]) -> Option<[u64; N]> {
    let taken = bytes.split_off(..N * 8)?.as_chunks().0;
    Some(std::array::from_fn(|i| u64::from_le_bytes(taken[i])))
}

fn parse(name: &str, mut bytes: &[u8]) -> Option<Entry> {
    let [version, fingerprint, x, y, z, max_workgroup, grid_dimensions, least, most, count] =
        words(&mut bytes)?;
    if version != u64::from(Manifest::VERSION) {
        return None;
    }
    let layouts = (0..count).map(|_| words::<4>(&mut bytes)).collect::<Option<Vec<_>>>()?;
    let mut texts = str::from_utf8(bytes).ok()?.split('\0');

    let mut signature = Signature::default();
    signature.name = name.to_owned();
    signature.fingerprint = fingerprint;
    signature.grid_dimensions = grid_dimensions as u32;
    let mut arguments = vec![Argument::Context];
    for [size, align, kind, element_bytes] in layouts {
        let mut parameter = Parameter::default();
        parameter.name = texts.next()?.to_owned();
        parameter.type_name = texts.next()?.to_owned();
        parameter.kind = *KINDS.get(kind as usize)?;
        parameter.element_bytes = element_bytes.try_into().ok()?;
        signature.parameters.push(parameter);
        // Dwords can be loaded into scalar registers.
        arguments.push(Argument::Bytes { size, align: align.max(4) });
    }
    let bounds = Bounds {
        workgroup: (x != 0).then_some([x, y, z]),
        max_workgroup,
        grid_dimensions,
        waves_per_eu: (least != 0).then_some([least, most]),
    };
    let body = format!("wavesmith.entry.{name}");
    Some(Entry { name: name.to_owned(), body, arguments, bounds, signature: Some(signature) })
}
