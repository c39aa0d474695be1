//! Stable radix rank and sort of a tile.

use super::{Arrangement, barrier, exchange, exchange_scratch, len, scan, scatter, waves};
use crate::lds::Lds;
use crate::number::{bf16, f16};
use crate::op::Sum;
use crate::tuning::array;
use crate::{WAVE_SIZE, wave, work_item};
use bytemuck::Pod;
use core::ops::Range;

/// The bits that a sort takes in each pass.
const PASS_BITS: u32 = 8;

/// The words of scratch that [`radix_rank`] needs for digits of `bits` bits.
pub const fn radix_rank_scratch(workgroup_len: usize, bits: u32) -> usize {
    workgroup_len.div_ceil(WAVE_SIZE) << bits
}

/// Where each item of a [wave-striped](Arrangement::WaveStriped) tile goes in a stable sort by the
/// low `bits` bits of its digit. `scratch` is free for other uses afterwards.
///
/// `on_digit` is called once for each possible digit, with the positions that its items get, in
/// the work-item of rank `digit % workgroup::len()`.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// fn rank_by_low_byte(keys: [u32; 8], counts: &[Slot<u32>]) -> [usize; 8] {
///     let scratch = lds!(u32; workgroup::radix_rank_scratch(256, 8));
///     workgroup::radix_rank(keys, 8, scratch, |digit, run| counts[digit].set(run.len() as u32))
/// }
/// ```
///
/// # Panics
/// If `bits` is more than 12, or `scratch` is shorter than [`radix_rank_scratch`].
#[inline]
#[track_caller]
#[doc(alias = "block_radix_rank")]
pub fn radix_rank<const N: usize>(
    digits: [u32; N],
    bits: u32,
    scratch: &[Lds<u32>],
    on_digit: impl FnMut(usize, Range<usize>),
) -> [usize; N] {
    assert!(bits <= 12, "a radix digit can have 12 bits at most");
    assert!(
        scratch.len() >= radix_rank_scratch(len(), bits),
        "the scratch LDS is too short; size it with `workgroup::radix_rank_scratch`"
    );
    let radix = 1 << bits;
    let counters = &scratch[wave::id() * radix..][..radix];
    let counter = |digit: u32| &counters[digit as usize & (radix - 1)];
    for round in 0..radix.div_ceil(wave::len()) {
        if let Some(counter) = counters.get(round * wave::len() + wave::lane()) {
            counter.set(0);
        }
    }
    wave::barrier();

    let counts: [u32; N] = array(|i| {
        let (peers, earlier) = (wave::peers(digits[i], bits), counter(digits[i]).get());
        wave::barrier();
        // The last peer stores this sum, so LLVM cannot put it off and keep both terms.
        let up_to_here = earlier.wrapping_add(peers.rank() as u32 + 1);
        if (peers & !wave::LaneMask::below(wave::lane() + 1)).is_empty() {
            counter(digits[i]).set(up_to_here);
        }
        wave::barrier();
        up_to_here
    });
    barrier();
    counts_to_starts(scratch, radix, on_digit);
    barrier();
    let positions =
        array(|i| counts[i].wrapping_add(counter(digits[i]).get()).wrapping_sub(1) as usize);
    barrier();
    positions
}

/// Turns each wave's count of each digit into the position of the first such item.
#[inline]
fn counts_to_starts(
    counters: &[Lds<u32>],
    radix: usize,
    mut on_digit: impl FnMut(usize, Range<usize>),
) {
    let mut earlier_rounds = 0_u32;
    for round in 0..radix.div_ceil(len()) {
        let digit = round * len() + work_item::rank();
        let column = (0..waves()).map(|wave| &counters[wave * radix + digit]);
        let mut count = 0;
        if digit < radix {
            count = column.clone().map(Lds::get).fold(0, u32::wrapping_add);
        }
        let counts = scan(count, Sum);
        let start = earlier_rounds.wrapping_add(counts.inclusive).wrapping_sub(count);
        earlier_rounds = earlier_rounds.wrapping_add(counts.total);
        if digit < radix {
            let end = column.fold(start, |next, counter| {
                let count = counter.get();
                counter.set(next);
                next.wrapping_add(count)
            });
            on_digit(digit, start as usize..end as usize);
        }
    }
}

/// A key that can be sorted by its bits. Floats are ordered as by `total_cmp`.
pub trait RadixKey: Pod {
    /// How many low bits [`Self::ordered_bits`] uses.
    const KEY_BITS: u32;
    /// A key that no other comes after, with which to fill a ragged tile.
    const LAST: Self;

    /// A number that is ordered as the keys are.
    fn ordered_bits(self) -> u64;
}

macro_rules! keys {
    ($($type:ty as $bits:ty: $last:expr, $flipped:expr;)*) => {$(
        impl RadixKey for $type {
            const KEY_BITS: u32 = <$bits>::BITS;
            const LAST: Self = $last;

            #[inline]
            fn ordered_bits(self) -> u64 {
                let bits = <$bits>::from_ne_bytes(self.to_ne_bytes()) as u64;
                bits ^ $flipped(bits, 1 << (Self::KEY_BITS - 1))
            }
        }
    )*};
}

#[inline]
fn unsigned(_bits: u64, _sign: u64) -> u64 {
    0
}

#[inline]
fn signed(_bits: u64, sign: u64) -> u64 {
    sign
}

#[inline]
fn float(bits: u64, sign: u64) -> u64 {
    if bits & sign == 0 { sign } else { sign | (sign - 1) }
}

keys! {
    u8 as u8: Self::MAX, unsigned;
    u16 as u16: Self::MAX, unsigned;
    u32 as u32: Self::MAX, unsigned;
    u64 as u64: Self::MAX, unsigned;
    usize as usize: Self::MAX, unsigned;
    i8 as u8: Self::MAX, signed;
    i16 as u16: Self::MAX, signed;
    i32 as u32: Self::MAX, signed;
    i64 as u64: Self::MAX, signed;
    isize as usize: Self::MAX, signed;
    f16 as u16: Self::from_bits(u16::MAX >> 1), float;
    bf16 as u16: Self::from_bits(u16::MAX >> 1), float;
    f32 as u32: Self::from_bits(u32::MAX >> 1), float;
    f64 as u64: Self::from_bits(u64::MAX >> 1), float;
}

/// The words of scratch that sorting needs, for `items` in each work-item. `V` is `()` for [`sort`].
pub const fn sort_scratch<K, V>(workgroup_len: usize, items: usize) -> usize {
    const fn max(a: usize, b: usize) -> usize {
        if a > b { a } else { b }
    }
    let bytes = exchange_scratch(workgroup_len, items) * max(size_of::<K>(), size_of::<V>());
    max(bytes.div_ceil(4), radix_rank_scratch(workgroup_len, PASS_BITS))
}

/// Sorts a tile into ascending order. It comes and goes in the same `arrangement`.
///
/// ```
/// # use wavesmith_device::prelude::*;
/// use workgroup::{Arrangement::WaveStriped, RadixKey};
///
/// #[kernel(workgroup = 256)]
/// pub fn sort_up_to_1024(x: &[f32], sorted: &[Slot<f32>]) {
///     let scratch = lds!(u32; workgroup::sort_scratch::<f32, ()>(256, 4));
///     let keys: [f32; 4] = workgroup::load(x, WaveStriped, f32::LAST);
///     workgroup::store(sorted, WaveStriped, workgroup::sort(keys, WaveStriped, scratch));
/// }
/// ```
///
/// # Panics
/// If `scratch` is shorter than [`sort_scratch`].
#[inline]
#[track_caller]
#[doc(alias = "block_radix_sort")]
pub fn sort<K: RadixKey, const N: usize>(
    keys: [K; N],
    arrangement: Arrangement,
    scratch: &[Lds<u32>],
) -> [K; N] {
    sort_pairs(keys, [(); N], arrangement, scratch).0
}

/// Like [`sort`], with a value that follows each key. Equal keys keep their order.
#[inline]
#[track_caller]
pub fn sort_pairs<K: RadixKey, V: Pod, const N: usize>(
    keys: [K; N],
    values: [V; N],
    arrangement: Arrangement,
    scratch: &[Lds<u32>],
) -> ([K; N], [V; N]) {
    sort_pairs_by_bits(keys, values, arrangement, scratch, K::KEY_BITS, K::ordered_bits)
}

/// Like [`sort_pairs`], by the low `bits` bits of `order(key)`. Fewer bits take fewer passes, and
/// `|key| !key.ordered_bits()` sorts into descending order.
#[inline]
#[track_caller]
pub fn sort_pairs_by_bits<K: Pod, V: Pod, const N: usize>(
    keys: [K; N],
    values: [V; N],
    arrangement: Arrangement,
    scratch: &[Lds<u32>],
    bits: u32,
    order: impl Fn(K) -> u64,
) -> ([K; N], [V; N]) {
    assert!(
        scratch.len() >= sort_scratch::<K, V>(len(), N),
        "the scratch LDS is too short; size it with `workgroup::sort_scratch`"
    );
    let (for_keys, for_values) = (Lds::cast_slice(scratch), Lds::cast_slice(scratch));
    let (bits, mut current) = (bits.min(u64::BITS), Arrangement::WaveStriped);
    if bits == 0 {
        return (keys, values);
    }
    let mut keys = exchange(keys, arrangement, current, for_keys);
    let mut values = exchange(values, arrangement, current, for_values);
    for pass in 0..bits.div_ceil(PASS_BITS) {
        let shift = pass * PASS_BITS;
        if bits - shift <= PASS_BITS {
            current = arrangement;
        }
        let mask = (1 << PASS_BITS.min(bits - shift)) - 1;
        let digits = array(|i| (order(keys[i]) >> shift) as u32 & mask);
        let positions = radix_rank(digits, PASS_BITS, scratch, |_, _| {});
        keys = scatter(keys, positions, current, for_keys);
        values = scatter(values, positions, current, for_values);
    }
    (keys, values)
}
