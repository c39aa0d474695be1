//! MFMA and WMMA, dense, sparse and scaled: `D = A * B + C`, with each matrix spread over a whole
//! wave, whatever EXEC is.

mod layout;
mod operand;
mod product;

use super::format::Format;
use super::syntax::{Operand, Place, Statement, bad};
use super::value::Type;
use super::word::Word;
use super::{Compute, Context, Decoded, unknown};
use layout::{Shape, Slot};
use operand::{Element, Matrix};
use product::{Method, Product, Sparsity};
use wavesmith_object::Family;

const SIGN: u32 = 1 << 31;
const LOW_SIGN: u32 = 1 << 15;

/// What a mnemonic says, such as `f32_32x32x4_2b_f16`, `f32_32x32x4f16` or `f32_16x16x32_fp8_bf8`.
struct Name<'a> {
    output: &'a str,
    side: u32,
    depth: u32,
    inputs: [&'a str; 2],
}

impl<'a> Name<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let (output, rest) = name.trim_end_matches("_1k").split_once('_')?;
        let mut sizes = rest.splitn(3, 'x');
        let (side, rest) = (sizes.next()?.parse().ok()?, sizes.nth(1)?);
        let (depth, inputs) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let inputs = inputs.split_once("b_").map_or(inputs, |(_, it)| it).trim_start_matches('_');
        let inputs = inputs.split_once('_').unwrap_or((inputs, inputs)).into();
        Some(Self { output, side, depth: depth.parse().ok()?, inputs })
    }
}

pub(super) fn decode(text: &mut Statement<'_>, context: &Context) -> Decoded<Option<Compute>> {
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|it| text.name.strip_prefix(it));
    let sparse = after(&["v_smfmac_", "v_swmmac_"]);
    let Some(name) = sparse.or(after(&["v_mfma_scale_", "v_mfma_", "v_wmma_"])) else {
        return Ok(None);
    };
    let (Some(name), [d, a, b, last, scales @ ..]) =
        (Name::parse(name), &text.operands.clone()[..])
    else {
        return unknown();
    };
    let family = context.arch.family();
    let Some(output) = Element::named(name.output, family) else { return unknown() };
    let [of_a, of_b] = input_elements(text, name.inputs, family)?;
    let blocks = match a.place {
        Place::Vector { count, .. } if family.is_cdna() && sparse.is_none() => {
            (u32::from(count) * 32 * 64 / (of_a.bits() * name.side * name.depth)).max(1)
        }
        _ => 1,
    };
    let shape = Shape { blocks, side: name.side, depth: name.depth };
    let stored = Shape { depth: shape.depth >> u32::from(sparse.is_some()), ..shape };
    let outputs = shape.output_slots(output.bits(), context);
    let sources = [
        Matrix::new(a, of_a, stored.a_slots(of_a.bits(), context))?,
        Matrix::new(b, of_b, shape.b_slots(of_b.bits(), context))?,
        Matrix::new(if sparse.is_some() { d } else { last }, output, outputs.clone())?,
    ];
    let sparsity = sparse.map(|_| sparsity(text, last, &sources[0])).transpose()?;
    let scales = match scales {
        [a, b] => Some(scale_bytes(text, [a, b])?),
        _ => None,
    };
    let is_measured = sparsity.is_none() && scales.is_none();
    let method = match of_a {
        Element::Integer { .. } => Method::Integer { saturates: text.flag("clamp") },
        Element::Float(Format::F32 | Format::F64) => Method::Chain,
        _ if !context.numerics.hardware_rounding && scales.is_none() => Method::Chain,
        _ => measured(family, of_a, shape, text.name)
            .filter(|_| is_measured)
            .unwrap_or(Method::Once { seed: context.numerics.seed }),
    };
    let destination = Matrix::new(d, output, outputs)?;
    let mut product = Product { shape, family, method, sources, destination, sparsity, scales };
    if family.is_cdna() {
        take_mfma_modifiers(&mut product, text)?;
    } else {
        take_wmma_modifiers(&mut product, text)?;
    }
    Ok(Some(Compute::wave(move |registers| {
        crate::simd::best(
            #[inline(always)]
            || product.run(registers),
        )
    })))
}

/// How the hardware is known to add such products.
fn measured(family: Family, input: Element, shape: Shape, name: &str) -> Option<Method> {
    let is_old_bf16 = name.ends_with("bf16");
    Some(match (family, input.bits()) {
        (Family::Cdna1 | Family::Cdna2, _) => Method::Tree(if is_old_bf16 { 2 } else { 4 }),
        (Family::Cdna3, bits) => Method::Cdna3((128 / bits).min(shape.depth) as usize),
        (Family::Rdna3, _) => Method::Rdna3,
        (Family::Rdna4, _) => Method::Rdna4,
        _ => return None,
    })
}

/// The types of A and B. Modifiers give the signs of `iu8` and `iu4`, and the formats of `f8f6f4`.
fn input_elements(
    text: &mut Statement<'_>,
    names: [&str; 2],
    family: Family,
) -> Decoded<[Element; 2]> {
    let signs = if names[0].starts_with("iu") { text.bits("neg_lo")?.unwrap_or(0) } else { 0 };
    let mut element = |source: usize, modifier: &str| {
        let mut name = names[source];
        if name == "f8f6f4" {
            let index = text.number(modifier)?.unwrap_or(0);
            let formats = ["fp8", "bf8", "fp6", "bf6", "fp4"];
            name = formats.get(index as usize).ok_or_else(|| bad(modifier, &index.to_string()))?;
        }
        match Element::named(name, family) {
            Some(Element::Integer { bits, signed }) => {
                Ok(Element::Integer { bits, signed: signed || signs >> source & 1 != 0 })
            }
            element => element.map_or_else(unknown, Ok),
        }
    };
    Ok([element(0, "cbsz")?, element(1, "blgp")?])
}

/// A lane's indices follow its elements of A. One register has room for several such sets.
fn sparsity(text: &mut Statement<'_>, indices: &Operand, a: &Matrix) -> Decoded<Sparsity> {
    let (key, size, id) = (text.number("index_key")?, text.number("cbsz")?, text.number("abid")?);
    let set = key.or(id.filter(|_| size.unwrap_or(0) & 3 == 0)).unwrap_or(0) as u32;
    let item = |slot: &Slot| slot.bit() / a.element.bits();
    let items = a.slots.iter().map(item).max().unwrap_or(0) + 1;
    let slots =
        a.slots.iter().map(|slot| Slot::new(slot.lane(), 2 * (set * items + item(slot)) % 32));
    Ok(Sparsity { row: indices.vector(1)?, slots: slots.collect() })
}

fn scale_bytes(text: &mut Statement<'_>, operands: [&Operand; 2]) -> Decoded<[(Word, u32); 2]> {
    let (low, high) = (text.bits("op_sel")?.unwrap_or(0), text.bits("op_sel_hi")?.unwrap_or(7));
    let scale = |n: usize| {
        let word = Word::of(operands[n].plain()?, 0, Type::B32)?;
        // Of a constant, the exponent counts.
        let byte = (low >> n & 1) + 2 * (high >> n & 1);
        Decoded::Ok((word, if matches!(word, Word::Row(_)) { 8 * byte } else { 23 }))
    };
    Ok([scale(0)?, scale(1)?])
}

fn take_mfma_modifiers(product: &mut Product, text: &mut Statement<'_>) -> Decoded<()> {
    if product.sources[0].element.bits() == 64 {
        let negated = text.bits("neg")?.unwrap_or(0);
        (0..3).for_each(|n| product.sources[n].signs.1 = (negated >> n & 1) * SIGN);
        return Ok(());
    }
    let [a, b, _] = &mut product.sources;
    let move_lanes = |matrix: &mut Matrix, source: &dyn Fn(u32) -> u32| {
        matrix.move_slots(|slot| Slot::new(source(slot.lane()) % 64, slot.bit()));
    };
    let (size, block) = (text.number("cbsz")?.unwrap_or(0), text.number("abid")?.unwrap_or(0));
    if !(0..=product.shape.blocks.ilog2().into()).contains(&size) || block >> size != 0 {
        return Err(bad("cbsz", &format!("{size} abid:{block}")));
    }
    // Each run of `1 << size` blocks takes A from one of them.
    let side = product.shape.side;
    move_lanes(a, &|lane| lane & !(((1 << size) - 1) * side) | (block as u32 * side));
    match text.number("blgp")?.unwrap_or(0) as u32 & 7 {
        0 => {}
        half @ (1 | 2) => move_lanes(b, &|lane| lane % 32 + (half - 1) * 32),
        3 => move_lanes(b, &|lane| lane + 16),
        quarter => move_lanes(b, &|lane| lane % 16 + (quarter - 4) * 16),
    }
    Ok(())
}

fn take_wmma_modifiers(product: &mut Product, text: &mut Statement<'_>) -> Decoded<()> {
    let [a, b, c] = &mut product.sources;
    if matches!(a.element, Element::Integer { .. }) {
        return Ok(());
    }
    let (low, high) = (text.bits("neg_lo")?.unwrap_or(0), text.bits("neg_hi")?.unwrap_or(0));
    if a.element.bits() != 16 && (low | high) & 3 != 0 {
        return Err(bad("neg_lo", ""));
    }
    a.signs.1 = (low & 1) * LOW_SIGN + (high & 1) * SIGN;
    b.signs.1 = (low >> 1 & 1) * LOW_SIGN + (high >> 1 & 1) * SIGN;
    let is_half = c.element.bits() == 16;
    let signs = if is_half { SIGN | LOW_SIGN } else { SIGN };
    c.signs = ((high >> 2 & 1) * signs, (low >> 2 & 1) * signs);
    let has_halves = is_half && product.family == Family::Rdna3;
    if has_halves && text.bits("op_sel")?.is_some_and(|halves| halves & 4 != 0) {
        for matrix in [c, &mut product.destination] {
            matrix.move_slots(|slot| Slot { shift: 16, ..slot });
        }
    }
    Ok(())
}
