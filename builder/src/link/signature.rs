//! Reading the signatures that `#[kernel]` exports.

use super::entry::{Argument, Bounds, Entry};
use crate::error::{Error, Result};
use std::{collections::BTreeMap, ffi::CStr};
use wavesmith_object::{ElementType, Manifest, Parameter, ParameterKind, Signature};
use wavesmith_toolchain::llvm::Module;

const KINDS: [ParameterKind; 5] = [
    ParameterKind::Value,
    ParameterKind::Slice,
    ParameterKind::MutableSlice,
    ParameterKind::Pointer,
    ParameterKind::View,
];

type Sizes = BTreeMap<String, u64>;

pub(super) fn entries(module: &Module) -> Result<Vec<Entry>> {
    let exported = |prefix: &str| {
        let named = module.globals().into_iter().filter_map(|global| {
            let name = global.value().name().strip_prefix(prefix)?.to_owned();
            Some((name, global.bytes().unwrap_or_default()))
        });
        named.collect::<BTreeMap<_, _>>()
    };
    let (records, shared) = (exported("wavesmith.record."), exported("wavesmith.sizes."));
    let entry = |name: &str, bytes: &[u8]| {
        let mut entry = parse(name, bytes)?;
        let signature = entry.signature.as_mut()?;
        signature.sizes = read_record(records.get(name)?, &mut signature.parameters)?;
        for record in shared.values() {
            signature.sizes.extend(read_record(record, &mut [])?);
        }
        Some(entry)
    };
    let other_version = |name: &str| {
        Error::Setup(format!(
            "kernel `{name}` was declared with another version of `wavesmith-device`; \
             use the same version of it and of `wavesmith-builder`"
        ))
    };
    let signatures = exported("wavesmith.signature.").into_iter();
    signatures
        .map(|(name, bytes)| entry(&name, &bytes).ok_or_else(|| other_version(&name)))
        .collect()
}

fn text(bytes: &mut &[u8]) -> Option<String> {
    let text = CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?;
    *bytes = &bytes[text.len() + 1..];
    Some(text.to_owned())
}

/// Reads the device crate's `Record`: fills in what the parameters hold, and gives the sizes.
fn read_record(mut bytes: &[u8], parameters: &mut [Parameter]) -> Option<Sizes> {
    words(&mut bytes).filter(|&[version]| version == u64::from(Manifest::VERSION))?;
    for parameter in parameters {
        let element = parameter.element.insert(ElementType::default());
        [element.bytes, element.align] = words(&mut bytes)?;
        if parameter.kind == ParameterKind::Value {
            element.align = 1;
        }
        (element.name, element.fields) = (text(&mut bytes)?, text(&mut bytes)?);
    }
    let mut sizes = Sizes::new();
    while let Some([size]) = words(&mut bytes) {
        sizes.insert(text(&mut bytes)?, size);
    }
    Some(sizes)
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
