//! Functions of a table of words, each with a kernel that calls it for every work-item.

use wavesmith_device::prelude::*;

/// The input: every index that a function here takes is below this.
pub const WORDS: usize = 128;

/// Instantiates a kernel that sets `out[i]` to `function(words, i)`.
macro_rules! kernels {
    ($($kernel:ident: $function:ident),*) => {$(
        #[doc = concat!("[`", stringify!($function), "`] for each work-item.")]
        #[kernel(workgroup = 64)]
        pub fn $kernel(words: &[u64], out: &[Slot<u64>]) {
            let (Some(words), i) = (words.first_chunk(), work_item::rank()) else { return };
            let Some(out) = out.get(i) else { return };
            if let Some(result) = $function(words, i as u32) {
                out.set(result);
            }
        }
    )*};
}

kernels!(run_masked_product: masked_product, run_half_sign: half_sign, run_nested_branches: nested_branches, run_wide_or: wide_or);

fn at(words: &[u64; WORDS], index: u32) -> u64 {
    words[index as usize % WORDS]
}

/// A 24-bit multiply-add in 64 bits.
pub fn masked_product(words: &[u64; WORDS], i: u32) -> Option<u64> {
    let product = (at(words, i) & 0xff_ffff) * (at(words, i + 1) & 0xff_ffff);
    Some(product.wrapping_add(at(words, i + 2)))
}

/// An f16 that every lane loads from one address, and uses after a branch.
pub fn half_sign(words: &[u64; WORDS], i: u32) -> Option<u64> {
    let magnitude = bytemuck::cast_slice::<_, f16>(words)[5];
    let mut sign = at(words, i);
    while sign & 3 == 1 {
        sign = at(words, sign as u32 >> 8) >> 1 << 1;
    }
    let signed = magnitude.copysign(f16::from_bits(sign as u16 & 0xbfff) * f16::from_bits(0x3e00));
    Some((signed * f16::from_bits(0x3d00)).to_bits().into())
}

/// An index that is widened in two arms of a `match` with an early exit.
pub fn nested_branches(words: &[u64; WORDS], i: u32) -> Option<u64> {
    let index = (i + 28) % WORDS as u32;
    let (mut x, mut y) = (at(words, i + 3), at(words, i + 9));
    match at(words, i + 39) as u32 & 7 {
        case @ (1 | 2 | 5) => {
            if case == 1 {
                x = at(words, i + 18) >> 22;
            }
            y ^= words[index as usize];
        }
        6 => return None,
        _ => {}
    }
    Some(x ^ y.rotate_left(7) ^ u64::from(bytemuck::cast_slice::<_, u32>(words)[index as usize]))
}

/// Both sides of the choice have a high half of all ones.
pub fn wide_or(words: &[u64; WORDS], i: u32) -> Option<u64> {
    let low = u64::from(at(words, i + 1) as u32);
    let is_nan = f32::from_bits(at(words, i + 2) as u32 | 0x7f00_0000).is_nan();
    Some(at(words, i) | if is_nan { !0x3c00 } else { !low })
}
