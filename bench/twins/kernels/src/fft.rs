//! A radix-2 Fourier transform in LDS.

use wavesmith_device::prelude::*;

/// The base-2 logarithm of [`POINTS`].
pub const STAGES: u32 = 9;
/// The length of one transform.
pub const POINTS: usize = 1 << STAGES;

/// Each workgroup transforms its own run of points. `twiddles[k]` is `exp(-2πik / POINTS)`.
#[kernel(workgroup = POINTS / 2)]
pub fn fft(twiddles: &[[f32; 2]], signal: &[[f32; 2]], spectrum: &[Slot<[f32; 2]>]) {
    let points = lds!([[f32; 2]; POINTS]);
    let (own, start) = (work_item::rank(), workgroup::id().x * POINTS);
    for i in [own, own + POINTS / 2] {
        let reversed = (i as u32).reverse_bits() >> (32 - STAGES);
        points[reversed as usize].set(signal[start + i]);
    }
    workgroup::barrier();
    for stage in 0..STAGES {
        let half = 1 << stage;
        let k = own % half;
        let i = own / half * 2 * half + k;
        let [wr, wi] = twiddles[k * (POINTS / 2 / half)];
        let ([ar, ai], [br, bi]) = (points[i].get(), points[i + half].get());
        let (tr, ti) = (wr * br - wi * bi, wr * bi + wi * br);
        points[i].set([ar + tr, ai + ti]);
        points[i + half].set([ar - tr, ai - ti]);
        workgroup::barrier();
    }
    for i in [own, own + POINTS / 2] {
        spectrum[start + i].set(points[i].get());
    }
}
