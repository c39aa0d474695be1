//! A matrix in a wave's registers.

use half::{bf16, f16};
use std::collections::HashMap;

/// Block, row and column; for A and B, block, row or column, and depth.
pub(super) type Index = [usize; 3];

/// What the lanes hold of one operand, as `[lane][item]`.
pub(super) type Items = Vec<Vec<f64>>;

/// One column of `layouts.txt`, with its element type.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) layout: &'static str,
    element: &'static str,
    /// The bits from one item to the next.
    pub(super) stride: usize,
}

impl Operand {
    pub(super) fn new(layout: &'static str, element: &'static str) -> Self {
        let stride = element.trim_start_matches(char::is_alphabetic).parse().unwrap();
        Self { layout, element, stride }
    }

    pub(super) fn items(self) -> usize {
        1 << (self.layout.split_once('/').unwrap().1.len() / 2)
    }

    pub(super) fn dwords(self) -> usize {
        (self.items() * self.stride).div_ceil(32)
    }

    /// The element in that place, unless the lane is unused.
    pub(super) fn index(self, lane: usize, item: usize) -> Option<Index> {
        let (lanes, items) = self.layout.split_once('/').unwrap();
        let mut index = [0; 3];
        for (names, number) in [(lanes, lane), (items, item)] {
            for (bit, name) in names.as_bytes().chunks(2).enumerate() {
                let axis = match name[0] {
                    b'b' => 0,
                    b'i' => 1,
                    b'j' | b'k' => 2,
                    _ => continue,
                };
                index[axis] |= (number >> bit & 1) << (name[1] - b'0');
            }
        }
        (lane >> (lanes.len() / 2) == 0).then_some(index)
    }

    pub(super) fn depth(self) -> usize {
        1 << self.layout.matches('k').count()
    }

    /// Its registers, as a type of C.
    pub(super) fn c_type(self) -> String {
        match self.dwords() {
            1 => "unsigned".to_owned(),
            n => format!("unsigned __attribute__((ext_vector_type({n})))"),
        }
    }

    /// Small whole numbers, so that no type rounds. Lanes that repeat an element agree.
    pub(super) fn random(self, wave: usize, rng: &mut fastrand::Rng) -> Items {
        let mut values = HashMap::new();
        let mut at = |index| *values.entry(index).or_insert_with(|| f64::from(rng.i8(-3..=3)));
        (0..wave).map(|l| (0..self.items()).map(|i| at(self.index(l, i))).collect()).collect()
    }

    pub(super) fn matrix(self, items: &Items) -> HashMap<Index, f64> {
        let places = (0..items.len()).flat_map(|lane| (0..self.items()).map(move |i| (lane, i)));
        places.filter_map(|(lane, i)| Some((self.index(lane, i)?, items[lane][i]))).collect()
    }

    /// A register with one float in it, rounded to a whole number that it must be very near.
    pub(super) fn nearest_whole(self, word: u32) -> u32 {
        let value = match self.element {
            "f16" => f16::from_bits(word as u16).to_f32(),
            "bf16" => bf16::from_bits(word as u16).to_f32(),
            _ => f32::from_bits(word),
        };
        assert!(self.element != "f32" || (value - value.round()).abs() < 1e-4, "{value}");
        self.encode(&vec![vec![f64::from(value.round()) + 0.0]])[0]
    }

    /// The registers of each lane in turn.
    pub(super) fn encode(self, items: &Items) -> Vec<u32> {
        let mut words = vec![0; items.len() * self.dwords()];
        for (words, items) in words.chunks_mut(self.dwords()).zip(items) {
            for (item, &value) in items.iter().enumerate() {
                let bits = match self.element {
                    "f64" => value.to_bits(),
                    "f32" | "xf32" => (value as f32).to_bits().into(),
                    "f16" => f16::from_f64(value).to_bits().into(),
                    "bf16" => bf16::from_f64(value).to_bits().into(),
                    "fp8" | "bf8" | "fnuz8" | "bfnuz8" => small_float(self.element, value),
                    _ => value as i64 as u64 & ((1 << self.stride) - 1),
                };
                let at = item * self.stride;
                words[at / 32] |= (bits << (at % 32)) as u32;
                if self.stride == 64 {
                    words[at / 32 + 1] = (bits >> 32) as u32;
                }
            }
        }
        words
    }
}

/// The bits of a zero or a normal value that an 8-bit format holds exactly.
fn small_float(format: &str, value: f64) -> u64 {
    let (fraction_bits, bias) = match format {
        "fp8" => (3, 7),
        "bf8" => (2, 15),
        "fnuz8" => (3, 8),
        _ => (2, 16),
    };
    if value == 0.0 {
        return 0;
    }
    let magnitude = value.abs().to_bits() - ((1023 - bias) << 52);
    magnitude >> (52 - fraction_bits) | u64::from(value < 0.0) << 7
}

/// The type that a mnemonic calls `name`. CDNA 3 has 8-bit floats of its own.
pub(super) fn element(name: &'static str, is_cdna3: bool) -> &'static str {
    match name {
        "fp8" if is_cdna3 => "fnuz8",
        "bf8" if is_cdna3 => "bfnuz8",
        _ => name,
    }
}
