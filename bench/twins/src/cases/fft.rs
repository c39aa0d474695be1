use super::floats;
use crate::pair::{Counts, Pair};
use std::f32::consts::TAU;
use twins_kernels::fft::{self as rust, POINTS};
use wavesmith::Grid;

/// By recursion, which rounds as the kernels' stages do.
fn transform(signal: &[[f32; 2]], twiddles: &[[f32; 2]]) -> Vec<[f32; 2]> {
    if signal.len() == 1 {
        return signal.to_vec();
    }
    let [even, odd] = [0, 1].map(|first| {
        transform(&Vec::from_iter(signal[first..].iter().copied().step_by(2)), twiddles)
    });
    let point = |i: usize| {
        let (k, sign) = if i < even.len() { (i, 1.0) } else { (i - even.len(), -1.0) };
        let ([ar, ai], [br, bi], [wr, wi]) = (even[k], odd[k], twiddles[k * POINTS / signal.len()]);
        [ar + sign * (wr * br - wi * bi), ai + sign * (wr * bi + wi * br)]
    };
    (0..signal.len()).map(point).collect()
}

pub(super) fn fft(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let angles = (0..POINTS / 2).map(|k| -TAU * k as f32 / POINTS as f32);
    let twiddles = Vec::from_iter(angles.map(|angle| [angle.cos(), angle.sin()]));
    let signal: Vec<[f32; 2]> = bytemuck::cast_vec(floats(16, 4 * 2 * POINTS));
    let expected = Vec::from_iter(signal.chunks(POINTS).flat_map(|run| transform(run, &twiddles)));

    let (grid, mut ours) = (Grid::workgroups(4), gpu.zeros(signal.len())?);
    rust::fft(&pair.rust, grid, &gpu.upload(&twiddles)?, &gpu.upload(&signal)?, &mut ours)?;
    let theirs = hip.allocate(signal.len());
    let report =
        hip.run("fft", [4], [256], &[&hip.upload(&twiddles), &hip.upload(&signal), &theirs]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}
