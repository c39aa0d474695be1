//! Functions of a whole row. A whole workgroup, of any size, calls each together.

use wavesmith_device::prelude::*;

/// Calls `store` with each chunk's place, and `weight × x / √(mean(x²) + epsilon)` there. Neighbouring
/// lanes get neighbouring chunks, as [`Digits::store`](crate::Digits::store) needs.
#[inline]
pub fn rms_norm(
    x: &[Wide<f32>],
    weight: &[Wide<f32>],
    epsilon: f32,
    store: impl FnMut(usize, Wide<f32>),
) {
    scale(x, 0.0, weight, epsilon, store);
}

/// [`rms_norm`] of `x` less its mean, plus `bias`.
#[inline]
pub fn layer_norm(
    x: &[Wide<f32>],
    [weight, bias]: [&[Wide<f32>]; 2],
    epsilon: f32,
    mut store: impl FnMut(usize, Wide<f32>),
) {
    scale(x, mean(x, |value| value), weight, epsilon, |chunk, values| {
        let bias = bias[chunk].load();
        store(chunk, Wide::from_fn(|at| values[at] + bias[at]));
    });
}

#[inline]
fn mean(x: &[Wide<f32>], term: impl Fn(f32) -> f32) -> f32 {
    let chunk = |chunk: usize| x[chunk].load().iter().map(|&value| term(value)).sum::<f32>();
    workgroup::sum(workgroup::stride(x.len()).map(chunk).sum::<f32>()) / (4 * x.len() as u32) as f32
}

#[inline]
fn scale(
    x: &[Wide<f32>],
    centre: f32,
    weight: &[Wide<f32>],
    epsilon: f32,
    mut store: impl FnMut(usize, Wide<f32>),
) {
    // Most work-items have one chunk, whose weights then arrive during the sum.
    let weight = &weight[..x.len()];
    let first = weight.get(work_item::rank()).map_or(Wide::zeroed(), Wide::load);
    let scale = Float::rsqrt(mean(x, |value| (value - centre) * (value - centre)) + epsilon);
    for chunk in workgroup::stride(x.len()) {
        let (x, mut factors) = (x[chunk].load(), first);
        if chunk != work_item::rank() {
            factors = weight[chunk].load();
        }
        store(chunk, Wide::from_fn(|at| (x[at] - centre) * scale * factors[at]));
    }
}

/// Calls `store` with each place, and `exp(x)` there over the sum of that.
#[inline]
pub fn softmax(x: &[f32], mut store: impl FnMut(usize, f32)) {
    let own = || workgroup::stride(x.len()).map(|at| (at, x[at]));
    let peak =
        workgroup::reduce(own().fold(f32::NEG_INFINITY, |peak, (_, x)| peak.max(x)), op::Max);
    let total = workgroup::sum(own().map(|(_, x)| Float::exp(x - peak)).sum::<f32>());
    own().for_each(|(at, x)| store(at, Float::exp(x - peak) / total));
}
