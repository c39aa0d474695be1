//! Taking GGUF's blocks apart.

use std::array::from_fn;
use wavesmith_device::memory::Wide;
use wavesmith_nn_device::blocks::{
    Blocks, GROUP, Q4_0, Q4_1, Q4K, Q5_0, Q5_1, Q5K, Q6K, Q8_0, Quantized,
};

/// A group's digits, its own scales, and those that it shares.
type Parts = ([u8; GROUP], u32, u32);

/// A format as a file has it.
pub(crate) trait Block: Quantized {
    /// The weights and the bytes of a block.
    const LEN: usize;
    const BYTES: usize;

    fn group(block: &[u8], group: usize) -> Parts;
}

/// Row-major blocks, in the GPU's order.
pub(crate) fn repack<F: Block>(
    bytes: &[u8],
    shape @ [rows, columns]: [usize; 2],
) -> Vec<Wide<u32>> {
    let (mut chunks, groups) =
        (bytemuck::zeroed_vec(Blocks::<F>::len(rows, columns)), F::LEN / GROUP);
    for (row, blocks) in bytes.chunks_exact(columns / F::LEN * F::BYTES).enumerate() {
        for (index, block) in blocks.chunks_exact(F::BYTES).enumerate() {
            for group in 0..groups {
                let (digits, own, shared) = F::group(block, group);
                Blocks::<F>::pack(
                    (&mut chunks, shape),
                    (row, index * groups + group),
                    (&digits, own, shared),
                );
            }
        }
    }
    chunks
}

fn first<const N: usize>(bytes: &[u8]) -> &[u8; N] {
    bytes.first_chunk().expect("the block is whole")
}

fn half_word(bytes: &[u8]) -> u32 {
    u16::from_le_bytes(*first(bytes)).into()
}

fn word(bytes: &[u8]) -> u32 {
    u32::from_le_bytes(*first(bytes))
}

/// The first 16 digits are the low nibbles. `fifth` has a bit for each digit.
fn nibbles(bytes: &[u8], fifth: u32) -> [u8; GROUP] {
    let bytes = first::<16>(bytes);
    from_fn(|at| bytes[at % 16] >> (at / 16 * 4) & 15 | ((fifth >> at & 1) as u8) << 4)
}

/// Each digit has its low bits in a byte of one run, and any high bits in a byte of another.
fn spread(
    (low, low_shift): (&[u8], usize),
    (high, high_shift): (&[u8], usize),
    mask: u8,
) -> [u8; GROUP] {
    let (low, high) = (first::<GROUP>(low), first::<GROUP>(high));
    from_fn(|at| low[at] >> low_shift & 15 | (high[at] >> high_shift & mask) << 4)
}

/// A group's scale and minimum, of the eight pairs of six bits in twelve bytes.
fn six_bits(bytes: &[u8], group: usize) -> u32 {
    let [scale, minimum] = match group {
        ..4 => [bytes[group] & 63, bytes[group + 4] & 63],
        _ => [
            bytes[group + 4] & 15 | bytes[group - 4] >> 6 << 4,
            bytes[group + 4] >> 4 | bytes[group] >> 6 << 4,
        ],
    };
    half_word(&[scale, minimum])
}

macro_rules! blocks {
    ($($format:ty: $len:literal in $bytes:literal, |$block:ident, $group:pat_param| $parts:expr;)*) => {$(
        impl Block for $format {
            const LEN: usize = $len;
            const BYTES: usize = $bytes;

            fn group($block: &[u8], $group: usize) -> Parts {
                $parts
            }
        }
    )*};
}
blocks! {
    Q8_0: 32 in 34, |block, _| (*first(&block[2..]), half_word(block), 0);
    Q4_0: 32 in 18, |block, _| (nibbles(&block[2..], 0), half_word(block), 0);
    Q4_1: 32 in 20, |block, _| (nibbles(&block[4..], 0), word(block), 0);
    Q5_0: 32 in 22, |block, _| (nibbles(&block[6..], word(&block[2..])), half_word(block), 0);
    Q5_1: 32 in 24, |block, _| (nibbles(&block[8..], word(&block[4..])), word(block), 0);
    Q4K: 256 in 144, |block, group| {
        let low = (&block[16 + group / 2 * GROUP..], group % 2 * 4);
        (spread(low, low, 0), six_bits(&block[4..], group), word(block))
    };
    Q5K: 256 in 176, |block, group| {
        let low = (&block[48 + group / 2 * GROUP..], group % 2 * 4);
        (spread(low, (&block[16..], group), 1), six_bits(&block[4..], group), word(block))
    };
    Q6K: 256 in 210, |block, group| {
        let low = (&block[(group / 4 * 2 + group % 2) * GROUP..], group % 4 / 2 * 4);
        let high = (&block[128 + group / 4 * GROUP..], group % 4 * 2);
        (spread(low, high, 3), half_word(&block[192 + 2 * group..]), half_word(&block[208..]))
    };
}
