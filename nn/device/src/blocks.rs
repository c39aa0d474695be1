//! Quantised weights as they lie on the GPU. They have the values of GGUF's blocks, in another order.
//!
//! GGUF's blocks are not aligned, so a work-item could not read them in chunks. Here a tile has one
//! group from each of 16 rows: their low digits, then any high bits, then their scales, each ordered
//! so that eight neighbouring lanes with two rows each read neighbouring bytes. The tiles of 16 rows
//! follow one another. After all the tiles come the scales that eight groups share, if the format has any.

use crate::Digits;
use core::marker::PhantomData;
use wavesmith_device::bytemuck::{cast, cast_slice, cast_slice_mut};
use wavesmith_device::memory::load_nontemporal;
use wavesmith_device::number::dot4;
use wavesmith_device::prelude::*;

/// The neighbouring weights of a row that are read together.
pub const GROUP: usize = 32;
const PAIRS: usize = 8;
const TILE_ROWS: usize = 2 * PAIRS;
/// The groups that share scales in a K format.
const SHARING: usize = 8;

/// One of GGUF's block formats.
pub trait Quantized: sealed::Layout {}

mod sealed {
    use wavesmith_device::prelude::*;

    /// What a digit `q` stands for. `d` and `m` are a group's `f16`s, `s` and `t` its bytes, and `D` and
    /// `M` the shared `f16`s.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Scaling {
        /// `d q`, with `q` less half its range unless it is a signed byte.
        Centred,
        /// `d q + m`
        Shifted,
        /// `D s q - M t`
        SharedShifted,
        /// `D s (q - 32)` in the first half, and the same with `t` in the second. The bytes are signed.
        SharedCentred,
    }

    pub trait Layout: Copy + 'static {
        const BITS: usize;
        const SCALING: Scaling;
        type Tile: Pod + AsRef<[Wide<u32>]>;

        /// For each row of a tile: the chunks of low digits, the words of high bits, and the half words of scales.
        const LOW: usize = Self::BITS / 4;
        const HIGH: usize = Self::BITS % 4;
        const SCALES: usize = if matches!(Self::SCALING, Scaling::Shifted) { 2 } else { 1 };
        const SHARES: bool =
            matches!(Self::SCALING, Scaling::SharedShifted | Scaling::SharedCentred);
    }
}
use sealed::{Layout, Scaling};

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident: $bits:literal, $scaling:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy)]
        pub struct $name;

        impl Quantized for $name {}

        impl Layout for $name {
            const BITS: usize = $bits;
            const SCALING: Scaling = Scaling::$scaling;
            type Tile = [Wide<u32>; 4 * $bits + 2 * <$name as Layout>::SCALES];
        }
    )*};
}
formats! {
    /// 4 bits, with a scale for each 32.
    Q4_0: 4, Centred;
    /// 4 bits, with a scale and a minimum for each 32.
    Q4_1: 4, Shifted;
    /// 5 bits, with a scale for each 32.
    Q5_0: 5, Centred;
    /// 5 bits, with a scale and a minimum for each 32.
    Q5_1: 5, Shifted;
    /// 8 bits, with a scale for each 32.
    Q8_0: 8, Centred;
    /// Q4_K: 4 bits, in blocks of 256.
    Q4K: 4, SharedShifted;
    /// Q5_K: 5 bits, in blocks of 256.
    Q5K: 5, SharedShifted;
    /// Q6_K: 6 bits, in blocks of 256.
    Q6K: 6, SharedCentred;
}

/// A matrix of quantised weights.
#[derive(Clone, Copy)]
pub struct Blocks<'a, F: Quantized> {
    tiles: &'a [F::Tile],
    shared: &'a [[u64; PAIRS]],
    groups: u32,
}

impl<'a, F: Quantized> Blocks<'a, F> {
    /// The chunks of all the tiles, and of the shared scales.
    #[inline]
    const fn lens(rows: usize, columns: usize) -> [usize; 2] {
        // With 32 bits, the compiler sees that these divide evenly.
        let tiles = (rows as u32).div_ceil(TILE_ROWS as u32).wrapping_mul((columns / GROUP) as u32)
            as usize;
        [
            tiles * (size_of::<F::Tile>() / 16),
            if F::SHARES { tiles / SHARING * PAIRS / 2 } else { 0 },
        ]
    }

    /// The chunks that a matrix takes.
    #[doc(hidden)]
    pub const fn len(rows: usize, columns: usize) -> usize {
        Self::lens(rows, columns)[0] + Self::lens(rows, columns)[1]
    }

    /// The matrix in `chunks`, which the host's `Weights::as_buffer_of` gives.
    ///
    /// # Panics
    /// If there are too few.
    #[inline]
    pub fn new(chunks: &'a [Wide<u32>], rows: usize, columns: usize) -> Self {
        let (tiles, shared) = (Self::lens(rows, columns)[0], Self::lens(rows, columns)[1]);
        let (tiles, shared) = chunks[..tiles + shared].split_at(tiles);
        Self {
            tiles: cast_slice(tiles),
            shared: cast_slice(shared),
            groups: (columns / GROUP) as u32,
        }
    }

    /// `N` neighbouring groups of the rows `2 * pair` and `2 * pair + 1`, from `N * run` on. `N` is 1, 2, 4 or 8.
    /// It is fastest when neighbouring lanes have neighbouring pairs. Up to a multiple of 16, rows past the
    /// last are zeros. The reads are non-temporal.
    ///
    /// # Panics
    /// If they lie past the matrix's end.
    #[inline]
    pub fn pairs<const N: usize>(&self, pair: usize, run: usize) -> [[Group<F>; 2]; N] {
        const { assert!(SHARING.is_multiple_of(N), "a run has 1, 2, 4 or 8 groups") };
        let index = ((pair / PAIRS) as u32).wrapping_mul(self.groups).wrapping_add((N * run) as u32)
            as usize;
        let (tiles, lane) = (&self.tiles[index..index + N], pair % PAIRS);
        let shared =
            if F::SHARES { load_nontemporal(&self.shared[index / SHARING][lane]) } else { 0 };
        tuning::array(|group| {
            let (low, rest) = tiles[group].as_ref().split_at(TILE_ROWS * F::LOW);
            let (high, scales) = rest.split_at(TILE_ROWS * F::HIGH / 4);
            let (high, scales) = (words(high, lane, 2 * F::HIGH), words(scales, lane, F::SCALES));
            tuning::array(|row| Group {
                low: tuning::array(|at| match at < F::LOW {
                    true => load_nontemporal(&low[(row * F::LOW + at) * PAIRS + lane]),
                    false => Wide::zeroed(),
                }),
                high: tuning::array(|at| high[row * F::HIGH + at]),
                scales: if F::SCALES == 2 { scales[row] } else { scales[0] >> (16 * row) },
                shared: (shared >> (32 * row)) as u32,
                format: PhantomData,
            })
        })
    }

    /// A group of one row.
    #[inline]
    pub fn group(&self, row: usize, group: usize) -> Group<F> {
        let [[even, odd]] = self.pairs(row / 2, group);
        let pick = |even: u32, odd: u32| if row.is_multiple_of(2) { even } else { odd };
        Group {
            low: tuning::array(|at| {
                Wide::from_fn(|word| pick(even.low[at][word], odd.low[at][word]))
            }),
            high: tuning::array(|at| pick(even.high[at], odd.high[at])),
            scales: pick(even.scales, odd.scales),
            shared: pick(even.shared, odd.shared),
            format: PhantomData,
        }
    }

    /// Puts a group in its place among `chunks`, which start as zeros. The scales are as they lie in memory.
    #[doc(hidden)]
    pub fn pack(
        (chunks, [rows, columns]): (&mut [Wide<u32>], [usize; 2]),
        (row, group): (usize, usize),
        (digits, scales, shared): (&[u8; GROUP], u32, u32),
    ) {
        let (index, lane, odd) =
            (row / TILE_ROWS * (columns / GROUP) + group, row / 2 % PAIRS, row % 2);
        let (tiles, all_shared) = chunks.split_at_mut(Self::lens(rows, columns)[0]);
        let len = size_of::<F::Tile>() / 16;
        let (low, rest) = tiles[index * len..][..len].split_at_mut(TILE_ROWS * F::LOW);
        let (high, all_scales) = rest.split_at_mut(TILE_ROWS * F::HIGH / 4);
        let (words, place): ([u32; 8], _) = (cast(*digits), row % TILE_ROWS);
        for at in 0..F::LOW {
            low[(odd * F::LOW + at) * PAIRS + lane] = Wide::from_fn(|word| match F::BITS {
                8 => words[4 * at + word],
                _ => words[word] & NIBBLES | (words[word + 4] & NIBBLES) << 4,
            });
        }
        for (at, word) in words.into_iter().enumerate().filter(|_| F::HIGH != 0) {
            let (bit, bits) = (at * F::HIGH, (word & !NIBBLES) >> 4);
            cast_slice_mut::<_, u32>(high)[place * F::HIGH + bit / 8] |= bits << (bit % 8);
        }
        let halves: [u16; 2] = cast(scales);
        cast_slice_mut(all_scales)[place * F::SCALES..][..F::SCALES]
            .copy_from_slice(&halves[..F::SCALES]);
        if F::SHARES {
            cast_slice_mut(all_shared)[index / SHARING * TILE_ROWS + place] = shared;
        }
    }
}

const NIBBLES: u32 = 0x0f0f_0f0f;

/// A lane's 0, 1, 2 or 4 words, read with one access.
#[inline]
fn words(chunks: &[Wide<u32>], lane: usize, count: usize) -> [u32; 4] {
    match count {
        0 => [0; 4],
        1 => [load_nontemporal(&cast_slice(chunks)[lane]), 0, 0, 0],
        2 => cast([load_nontemporal::<u64>(&cast_slice(chunks)[lane]), 0]),
        _ => cast(load_nontemporal(&chunks[lane])),
    }
}

/// [`GROUP`] weights, in registers.
#[derive(Clone, Copy)]
pub struct Group<F> {
    low: [Wide<u32>; 2],
    high: [u32; 2],
    scales: u32,
    shared: u32,
    format: PhantomData<F>,
}

impl<F: Quantized> Group<F> {
    /// Four neighbouring digits.
    #[inline]
    fn word(&self, at: usize) -> [i8; 4] {
        if F::BITS == 8 {
            return cast(self.low[at / 4][at % 4]);
        }
        let (bit, mask) = (at * F::HIGH, 0x1010_1010 * ((1 << F::HIGH) - 1));
        let high = self.high[bit / 8].rotate_right(bit as u32 % 8).rotate_left(4) & mask;
        cast(self.low[0][at % 4] >> (4 * (at / 4)) & NIBBLES | high)
    }

    /// What the digits of a half are multiplied by, and what is then added.
    #[inline]
    fn line(&self, half: usize) -> (f32, f32) {
        let floats = |word: u32| cast::<_, [f16; 2]>(word).map(f16::to_f32);
        let ([d, m], [shared, least]) = (floats(self.scales), floats(self.shared));
        let bytes: [u8; 4] = cast(self.scales);
        let centred = |scale: f32| (scale, -scale * (1 << (F::BITS - 1)) as f32);
        match F::SCALING {
            Scaling::Centred if F::BITS == 8 => (d, 0.0),
            Scaling::Centred => centred(d),
            Scaling::Shifted => (d, m),
            Scaling::SharedShifted => (shared * f32::from(bytes[0]), -least * f32::from(bytes[1])),
            Scaling::SharedCentred => centred(shared * f32::from(bytes[half] as i8)),
        }
    }

    /// The weights.
    #[inline]
    pub fn values(&self) -> [f32; GROUP] {
        tuning::array(|at| {
            let (scale, offset) = self.line(at / (GROUP / 2));
            Number::mul_add(scale, self.word(at / 4)[at % 4].into(), offset)
        })
    }

    /// `sum` plus the products of the weights with some activations.
    #[inline]
    pub fn dot(&self, x: &Digits, sum: f32) -> f32 {
        let half = |half: usize, mut sum: i32| {
            tuning::repeat::<4>(|at| {
                sum = dot4(self.word(4 * half + at), x.word(4 * half + at), sum)
            });
            sum
        };
        if F::SCALING == Scaling::SharedCentred {
            let scaled = |at: usize| half(at, -32 * x.sums()[at]) as f32 * self.line(at).0;
            return Number::mul_add(scaled(0) + scaled(1), x.scale(), sum);
        }
        let (scale, offset) = self.line(0);
        let sum = Number::mul_add(half(1, half(0, 0)) as f32, scale * x.scale(), sum);
        if F::BITS == 8 { sum } else { Number::mul_add(offset, x.total(), sum) }
    }
}
