//! A type as the list of its scalars: a line for each, with its offset, its path and its kind.
//!
//! Types' names and nesting are left out, so a vector that wraps a SIMD register on the host
//! agrees with the four floats that it is on a GPU. Code objects store these lines, so what is
//! written for a type is part of the stored format.

use super::debug_info::Node;

/// The library's types that only carry their last type argument to the GPU.
const CARRIERS: [&str; 6] = ["RawSlice", "RawShaped", "RawBox", "RawView", "RawOrder", "Given"];
/// An array with more scalars than this is described by its first element.
const MAX_LISTED: u64 = 64;

struct Scalar {
    offset: u64,
    path: String,
    kind: String,
}

/// The lines for what the parameter behind a `Probe` holds.
pub(super) fn probe(probe: Node<'_>) -> Option<String> {
    let raw = last_argument(probe)?;
    let held = match library_name(raw) {
        Some(name) if CARRIERS.contains(&name) => last_argument(raw)?,
        _ if raw.value("tag") == Some("DW_TAG_pointer_type") => raw.node("baseType")?,
        _ => raw,
    };
    let mut scalars = scalars(held, true)?;
    scalars.sort_by_key(|scalar| scalar.offset);
    let line = |Scalar { offset, path, kind }| format!("{offset} {path} {kind}\n");
    Some(scalars.into_iter().map(line).collect())
}

fn last_argument(ty: Node<'_>) -> Option<Node<'_>> {
    ty.list("templateParams").last()?.node("type")
}

fn library_name(ty: Node<'_>) -> Option<&str> {
    let is_ours = matches!(ty.crate_name(), "wavesmith_device" | "wavesmith_algorithms" | "half");
    ty.name().split('<').next().filter(|_| is_ours)
}

fn one(kind: impl Into<String>) -> Vec<Scalar> {
    vec![Scalar { offset: 0, path: String::new(), kind: kind.into() }]
}

fn placed(scalars: &[Scalar], start: u64, step: &str) -> impl Iterator<Item = Scalar> {
    scalars.iter().map(move |Scalar { offset, path, kind }| Scalar {
        offset: start + offset,
        path: format!("{step}{path}"),
        kind: kind.clone(),
    })
}

fn primitive(ty: Node<'_>) -> &str {
    match ty.name() {
        "usize" if ty.number("size") == 64 => "u64",
        "isize" if ty.number("size") == 64 => "i64",
        name => name,
    }
}

fn scalars(ty: Node<'_>, follow_pointers: bool) -> Option<Vec<Scalar>> {
    let bytes = ty.number("size") / 8;
    Some(match (ty.value("tag"), library_name(ty)) {
        (_, Some(name @ ("f16" | "bf16"))) => one(name),
        (_, Some("Wide")) => {
            let element = last_argument(ty)?;
            let len = bytes.checked_div(element.number("size") / 8)?;
            array(scalars(element, follow_pointers)?, len, bytes)
        }
        (None, _) if bytes == 0 => Vec::new(),
        (None, _) => one(primitive(ty)),
        (Some("DW_TAG_array_type"), _) => {
            let len = ty.list("elements").next()?.number("count");
            array(scalars(ty.node("baseType")?, follow_pointers)?, len, bytes)
        }
        (Some("DW_TAG_enumeration_type"), _) => {
            let variant = |it: Node<'_>| Some(format!("{} = {}", it.name(), it.value("value")?));
            let mut variants = ty.list("elements").map(variant).collect::<Option<Vec<_>>>()?;
            variants.sort();
            one(format!("{} {{{}}}", primitive(ty.node("baseType")?), variants.join(", ")))
        }
        (Some("DW_TAG_pointer_type"), _) => {
            // Only an `unsafe impl` puts one here. It is followed once, as types can be recursive.
            let pointee = ty.node("baseType").filter(|_| follow_pointers);
            let pointee = pointee.and_then(|pointee| scalars(pointee, false));
            let kinds: String = pointee.iter().flatten().flat_map(|it| [" ", &it.kind]).collect();
            one(format!("*{kinds}"))
        }
        // A struct, a union, or an enum with fields, whose variants are its members.
        (Some(_), _) => {
            let mut all = Vec::new();
            for member in ty.node("discriminator").into_iter().chain(ty.list("elements")) {
                let (offset, name) = (member.number("offset") / 8, member.name());
                let step = format!(".{}", name.strip_prefix("__").unwrap_or(name));
                let Some(inner) = member.node("baseType") else {
                    all.extend(scalars(member, follow_pointers)?);
                    continue;
                };
                if let Some(tag) = member.value("extraData").and_then(|it| it.rsplit(' ').next()) {
                    all.extend(placed(&one(format!("variant {tag}")), offset, &step));
                }
                all.extend(placed(&scalars(inner, follow_pointers)?, offset, &step));
            }
            all
        }
    })
}

fn array(mut element: Vec<Scalar>, len: u64, bytes: u64) -> Vec<Scalar> {
    let Some(stride) = bytes.checked_div(len).filter(|_| !element.is_empty()) else {
        return Vec::new();
    };
    if len.saturating_mul(element.len() as u64) > MAX_LISTED {
        for scalar in &mut element {
            scalar.kind += &format!(" ({len} of them, {stride} bytes apart)");
        }
        return placed(&element, 0, "[..]").collect();
    }
    let steps: Vec<_> = (0..len).map(|index| (index * stride, format!("[{index}]"))).collect();
    steps.iter().flat_map(|(offset, step)| placed(&element, *offset, step)).collect()
}
