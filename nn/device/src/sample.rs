//! Choosing a token. Chances are counted in integers, so the choice is the same on every GPU.

use wavesmith_device::prelude::*;

/// The work-items in a workgroup that calls [`sample`].
pub const SAMPLE_WORKGROUP: usize = 1024;
/// The logits that a work-item has in flight.
const IN_FLIGHT: usize = 8;
/// A threshold is found so many bits at a time, with two bins for each work-item.
const DIGIT_BITS: u32 = (2 * SAMPLE_WORKGROUP).ilog2();

/// How a token is chosen from its logits.
///
/// ```
/// use wavesmith_nn_device::Sampling;
///
/// let varied = Sampling::random(0.8, 7).top_k(40).top_p(0.95);
/// assert!(varied.is_valid() && !varied.top_p(2.0).is_valid());
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sampling {
    seed: u64,
    top_k: u64,
    temperature: f32,
    top_p: f32,
}

impl Sampling {
    /// The first of the greatest.
    pub const GREEDY: Self = Self::random(0.0, 0);

    /// With the chances `softmax(logits / temperature)`. A temperature of 0 is [`Self::GREEDY`].
    pub const fn random(temperature: f32, seed: u64) -> Self {
        Self { seed, top_k: 0, temperature, top_p: 1.0 }
    }

    /// The same among only the `count` greatest, and any that equal the last of those. 0 keeps all.
    pub const fn top_k(self, count: usize) -> Self {
        Self { top_k: count as u64, ..self }
    }

    /// The same among the fewest greatest that have this share of the chance that `top_k` leaves, and any
    /// that equal the last of those.
    pub const fn top_p(self, share: f32) -> Self {
        Self { top_p: share, ..self }
    }

    /// Whether the temperature is finite and not negative, and the share from 0 to 1.
    pub fn is_valid(&self) -> bool {
        (0.0..f32::INFINITY).contains(&self.temperature) && (0.0..=1.0).contains(&self.top_p)
    }
}

/// A number that is ordered as logits are.
#[inline]
fn rank_of(logit: f32) -> u32 {
    let bits = (logit + 0.0).to_bits();
    bits ^ (((bits as i32 >> 31) as u32) | 1 << 31)
}

/// Calls `visit` with the work-item's tokens that have any chance.
#[inline]
fn each(logits: &[f32], mut visit: impl FnMut(u32, f32)) {
    for first in (work_item::rank()..logits.len()).step_by(IN_FLIGHT * SAMPLE_WORKGROUP) {
        tuning::unroll_by::<1>();
        let token = |turn: usize| first + turn * SAMPLE_WORKGROUP;
        let batch: [f32; IN_FLIGHT] =
            tuning::array(|turn| logits.get(token(turn)).copied().unwrap_or(f32::NAN));
        tuning::repeat::<IN_FLIGHT>(|turn| {
            if batch[turn] > f32::NEG_INFINITY {
                visit(token(turn) as u32, batch[turn]);
            }
        });
    }
}

/// The value of the one work-item that has one, in all.
#[inline]
fn from_one(value: Option<u64>) -> u64 {
    workgroup::reduce(value.unwrap_or(0), op::Max)
}

/// The greatest rank from which on the weights come to what is `wanted` of their total, which is not 0.
#[inline]
fn threshold(logits: &[f32], weight: impl Fn(f32) -> u64, wanted: impl Fn(u64) -> u64) -> u32 {
    let bins = lds!(u64; 2 * SAMPLE_WORKGROUP);
    let (mut found, mut left) = (0_u64, 0);
    // The greatest digits come first.
    let own = bins.len() - 2 - 2 * work_item::rank();
    for pass in (0..u32::BITS.div_ceil(DIGIT_BITS)).rev() {
        tuning::unroll_by::<1>();
        bins[own..own + 2].iter().for_each(|bin| bin.set(0));
        workgroup::barrier();
        each(logits, |_, logit| {
            let digits = u64::from(rank_of(logit) >> (pass * DIGIT_BITS));
            let weight = if digits >> DIGIT_BITS == found { weight(logit) } else { 0 };
            if weight != 0 {
                bins[digits as usize % bins.len()]
                    .atomic()
                    .fetch_add(weight, (Relaxed, Scope::Workgroup));
            }
        });
        workgroup::barrier();
        let [low, high] = [bins[own].get(), bins[own + 1].get()];
        let scan = workgroup::scan(low + high, op::Sum);
        left = if left == 0 { wanted(scan.total).clamp(1, scan.total.max(1)) } else { left };
        let rest = left.wrapping_sub(scan.inclusive - low - high);
        let (digit, rest) = if rest <= high { (own + 1, rest) } else { (own, rest - high) };
        let is_here = scan.inclusive - low - high < left && left <= scan.inclusive;
        found = found << DIGIT_BITS | from_one(is_here.then_some(digit as u64));
        left = from_one(is_here.then_some(rest));
    }
    found as u32
}

/// SplitMix64's output with this number.
#[inline]
fn random_bits(seed: u64, draw: u64) -> u64 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
    let state = seed.wrapping_add(draw.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    mix(mix(mix(state, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1)
}

/// Chooses among fewer than 2^32 tokens. A whole workgroup of [`SAMPLE_WORKGROUP`] calls it, and all get
/// the choice. That depends only on the logits, the sampling and `draw`.
///
/// NaN has no chance, nor has a token with less than 2^-31 of the best one's. If none has any, it gives 0.
#[inline]
pub fn sample(logits: &[f32], sampling: Sampling, draw: u64) -> u32 {
    let mut best = 0;
    each(logits, |token, logit| {
        best = best.max(u64::from(rank_of(logit)) << 32 | u64::from(!token))
    });
    let best = workgroup::reduce(best, op::Max);
    let token = if best == 0 { 0 } else { !(best as u32) };
    if best == 0 || sampling.temperature == 0.0 {
        return token;
    }

    let (peak, coldness) = (logits[token as usize], 1.0 / sampling.temperature);
    let chance = |logit: f32, floor: u32| {
        let share = if logit == peak { 1.0 } else { Float::exp((logit - peak) * coldness) };
        if rank_of(logit) >= floor { u64::from((share * (1_u32 << 31) as f32) as u32) } else { 0 }
    };
    let mut floor = 0;
    if sampling.top_k != 0 {
        floor = threshold(logits, |_| 1, |_| sampling.top_k);
    }
    if sampling.top_p < 1.0 {
        let wanted = |total: u64| Float::ceil(total as f64 * f64::from(sampling.top_p)) as u64;
        floor = threshold(logits, |logit| chance(logit, floor), wanted);
    }

    let mut own = 0;
    each(logits, |_, logit| own += chance(logit, floor));
    let scan = workgroup::scan(own, op::Sum);
    let point =
        ((u128::from(random_bits(sampling.seed, draw)) * u128::from(scan.total)) >> 64) as u64;
    let (mut before, mut chosen) = (scan.inclusive - own, None);
    if (before..scan.inclusive).contains(&point) {
        each(logits, |token, logit| {
            chosen = if before <= point { Some(token.into()) } else { chosen };
            before += chance(logit, floor);
        });
    }
    from_one(chosen) as u32
}
