//! MFMA and WMMA: `D = A * B + C`, with each matrix spread over a whole wave, whatever EXEC is.
//!
//! With f32 and f64 inputs a sum is a chain of fused multiply-adds. With 16-bit inputs it is
//! rounded once, at the end; the manuals do not say where the hardware rounds.

mod layout;

use super::registers::Registers;
use super::syntax::{Operand, Place, Statement, bad};
use super::{Compute, Context, Decoded, Hazard, INEXACTNESS, unknown};
use layout::{Element, Shape, Slot};
use wavesmith_object::Family;

/// One of A, B, C and D.
struct Matrix {
    place: Place,
    element: Element,
    slots: Vec<Slot>,
    abs: bool,
    /// Whether the elements in the low and in the high half of a register are negated.
    negated: [bool; 2],
}

impl Matrix {
    fn new(operand: &Operand, element: Element, slots: Vec<Slot>) -> Decoded<Self> {
        let bits = slots.iter().map(|slot| u32::from(slot.bit) + element.bits()).max();
        if !matches!(operand.plain()?, Place::Integer(_) | Place::Float(_)) {
            operand.vector(bits.unwrap_or(0).div_ceil(32) as u16)?;
        }
        Ok(Self { place: operand.place, element, slots, abs: false, negated: [false; 2] })
    }

    fn move_lanes(&mut self, source: impl Fn(u8) -> u8) {
        self.slots.iter_mut().for_each(|slot| slot.lane = source(slot.lane) % 64);
    }

    #[inline(always)]
    fn read(&self, registers: &Registers, flush: bool) -> Vec<f64> {
        let mut values = vec![0.0; self.slots.len()];
        for (value, slot) in values.iter_mut().zip(&self.slots) {
            let plain = match self.place {
                Place::Vector { row, .. } => slot.read(registers, row, self.element),
                Place::Integer(bits) => self.element.decode(bits as u64),
                Place::Float(value) if matches!(self.element, Element::Integer { .. }) => {
                    self.element.decode((value as f32).to_bits().into())
                }
                Place::Float(value) => value,
                _ => 0.0,
            };
            let plain = if flush { self.element.flush(plain) } else { plain };
            let magnitude = if self.abs { plain.abs() } else { plain };
            *value =
                if self.negated[usize::from(slot.bit / 16 % 2)] { -magnitude } else { magnitude };
        }
        values
    }

    /// Whether every group of 16 lanes holds the same, as RDNA3 requires of A and B.
    fn is_replicated(&self, registers: &Registers) -> bool {
        let Place::Vector { row, count, .. } = self.place else { return true };
        (row..row + count).all(|row| {
            let lanes = &registers.read(row)[..registers.wave_size as usize];
            lanes.chunks(16).all(|group| *group == lanes[..16])
        })
    }
}

struct Product {
    shape: Shape,
    family: Family,
    sources: [Matrix; 3],
    /// The first row of D, whose slots are those of C.
    destination: u16,
    saturates: bool,
    is_inexact: bool,
}

impl Product {
    #[inline(always)]
    fn run(&self, registers: &mut Registers) -> Option<Hazard> {
        const KEEP_F32_DENORMALS: u32 = 1 << 4;
        let Shape { side, depth, input, output, .. } = self.shape;
        let (side, depth) = (side as usize, depth as usize);
        let [a, b, c] = &self.sources;
        if self.family == Family::Rdna3
            && !(a.is_replicated(registers) && b.is_replicated(registers))
        {
            return Some(Hazard::Unsupported(
                "a WMMA whose A or B differs between groups of 16 lanes",
            ));
        }
        let flush = match input {
            Element::F16 | Element::Bf16 => self.family == Family::Cdna2,
            Element::F32 => registers.mode & KEEP_F32_DENORMALS == 0,
            _ => false,
        };
        let flush_sums = flush && matches!(self.family, Family::Cdna1 | Family::Cdna2);
        let (left, right) = (a.read(registers, flush), b.read(registers, flush));
        let mut sums = c.read(registers, flush_sums);
        for (row, sums) in sums.chunks_mut(side).enumerate() {
            for start in (0..depth).map(|k| (row / side * depth + k) * side) {
                let x = left[start + row % side];
                for (sum, &y) in sums.iter_mut().zip(&right[start..]) {
                    *sum = match input {
                        Element::F32 => (x as f32).mul_add(y as f32, *sum as f32).into(),
                        _ if self.is_inexact && (x * y).is_normal() => {
                            x.mul_add(y, *sum) + INEXACTNESS * (x * y).abs()
                        }
                        _ => x.mul_add(y, *sum),
                    };
                }
            }
        }
        for (slot, sum) in c.slots.iter().zip(sums) {
            let sum =
                if self.saturates { sum.clamp(i32::MIN.into(), i32::MAX.into()) } else { sum };
            let sum = if flush_sums { output.flush(sum) } else { sum };
            slot.write(registers, self.destination, output, sum);
        }
        None
    }

    fn take_mfma_modifiers(&mut self, text: &mut Statement<'_>) -> Decoded<()> {
        if self.shape.input == Element::F64 {
            let negated = text.bits("neg")?.unwrap_or(0);
            (0..3).for_each(|n| self.sources[n].negated = [negated >> n & 1 != 0; 2]);
            return Ok(());
        }
        let [a, b, _] = &mut self.sources;
        let (size, block) = (text.number("cbsz")?.unwrap_or(0), text.number("abid")?.unwrap_or(0));
        if !(0..=self.shape.blocks.ilog2().into()).contains(&size) || block >> size != 0 {
            return Err(bad("cbsz", &format!("{size} abid:{block}")));
        }
        // Each run of `1 << size` blocks takes A from one of them.
        let side = self.shape.side as u8;
        a.move_lanes(|lane| lane & !(((1 << size) - 1) * side) | (block as u8 * side));
        match text.number("blgp")?.unwrap_or(0) as u8 & 7 {
            0 => {}
            half @ (1 | 2) => b.move_lanes(|lane| lane % 32 + (half - 1) * 32),
            3 => b.move_lanes(|lane| lane + 16),
            quarter => b.move_lanes(|lane| lane % 16 + (quarter - 4) * 16),
        }
        Ok(())
    }

    fn take_wmma_modifiers(&mut self, text: &mut Statement<'_>) -> Decoded<()> {
        let low = text.bits("neg_lo")?.unwrap_or(0);
        let [a, b, c] = &mut self.sources;
        if let Element::Integer { bits, .. } = self.shape.input {
            a.element = Element::Integer { bits, signed: low & 1 != 0 };
            b.element = Element::Integer { bits, signed: low & 2 != 0 };
            self.saturates = text.flag("clamp");
            return Ok(());
        }
        let high = text.bits("neg_hi")?.unwrap_or(0);
        a.negated = [low & 1 != 0, high & 1 != 0];
        b.negated = [low & 2 != 0, high & 2 != 0];
        (c.negated, c.abs) = ([low & 4 != 0; 2], high & 4 != 0);
        let is_half = self.family == Family::Rdna3 && c.element.bits() == 16;
        if is_half && text.bits("op_sel")?.is_some_and(|halves| halves & 4 != 0) {
            c.slots.iter_mut().for_each(|slot| slot.bit += 16);
        }
        Ok(())
    }
}

/// Reads `f32_32x32x4_2b_f16`, or the older `f32_32x32x4f16`, which leaves the blocks unsaid.
fn shape(name: &str, inputs: &Operand, context: &Context) -> Option<Shape> {
    let (output, rest) = name.trim_end_matches("_1k").split_once('_')?;
    let (sizes, input) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != 'x')?);
    let input = input.split_once("b_").map_or(input, |(_, input)| input).trim_start_matches('_');
    let (input, output) = (Element::named(input)?, Element::named(output)?);
    let mut sizes = sizes.split('x').map(|size| size.parse::<u32>().ok());
    let (side, depth) = (sizes.next()??, sizes.nth(1)??);
    let Place::Vector { count, .. } = inputs.place else { return None };
    let filled = u32::from(count) * 32 * 64 / (input.bits() * side * depth);
    let blocks = if context.generation() == 9 { filled } else { 1 };
    Some(Shape { blocks, side, depth, input, output })
}

pub(super) fn decode(text: &mut Statement<'_>, context: &Context) -> Decoded<Option<Compute>> {
    let Some(name) = text.name.strip_prefix("v_mfma_").or(text.name.strip_prefix("v_wmma_")) else {
        return Ok(None);
    };
    let [d, a, b, c] = text.exactly()?;
    let Some(shape) = shape(name, &a, context) else { return unknown() };
    let (inputs, outputs) = (shape.input_slots(context), shape.output_slots(context));
    let Place::Vector { row: destination, .. } =
        Matrix::new(&d, shape.output, outputs.clone())?.place
    else {
        return Err("its destination is not a vector register".into());
    };
    let sources = [
        Matrix::new(&a, shape.input, inputs.clone())?,
        Matrix::new(&b, shape.input, inputs)?,
        Matrix::new(&c, shape.output, outputs)?,
    ];
    let family = context.arch.family();
    let is_inexact = context.is_inexact && !matches!(shape.input, Element::Integer { .. });
    let mut product = Product { shape, family, sources, destination, saturates: false, is_inexact };
    if family.is_cdna() {
        product.take_mfma_modifiers(text)?;
    } else {
        product.take_wmma_modifiers(text)?;
    }
    Ok(Some(Compute::wave(move |registers| {
        crate::simd::best(
            #[inline(always)]
            || product.run(registers),
        )
    })))
}
