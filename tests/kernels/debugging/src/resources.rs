//! Statics, textures and buffer loads.

use wavesmith_device::prelude::*;
use wavesmith_device::texture::{Sampler, Texture};
use wavesmith_device::tuning::ZeroPadded;

wavesmith_device::statics! {
    /// A polynomial's coefficients, lowest first.
    pub static COEFFICIENTS: Constant<[i32; 3]> = [1, 2, 3];
    /// How many values have been computed.
    pub static EVALUATIONS: Global<u32> = 0;
    /// The first two of the latest values.
    pub static LATEST: Global<[i32; 2]> = [-1; 2];
}

/// Evaluates the polynomial at each index.
#[kernel(workgroup = 64)]
pub fn polynomial(out: Disjoint<i32>) {
    for (i, out) in out {
        let value =
            COEFFICIENTS.iter().rev().fold(0, |sum, coefficient| sum * i as i32 + coefficient);
        *out = value;
        EVALUATIONS.atomic().fetch_add(1, Relaxed);
        if i < LATEST.len() {
            LATEST[i].set(value);
        }
    }
}

/// Samples two channels in two dimensions, then in one, then fetches the texel at the point.
#[kernel(workgroup = 64)]
pub fn sample(
    texels: &[[i16; 2]],
    width: usize,
    sampler: Sampler,
    points: &[[f32; 2]],
    out: Disjoint<[[f32; 2]; 3]>,
) {
    let image = Texture::new(texels, width, texels.len() / width, sampler);
    let line = Texture::new_1d(texels, sampler);
    for (i, out) in out {
        let [x, y] = points[i];
        *out =
            [image.sample(x, y), line.sample_1d(x), image.fetch(x as i32, y as i32).map(f32::from)];
    }
}

/// Gathers from all but the first `skip` elements.
#[kernel(workgroup = 64, T = [u8, [u16; 15]])]
pub fn gather<T: Pod + Element>(x: ZeroPadded<T>, skip: usize, indices: &[u32], out: Disjoint<T>) {
    let x = x.part(skip..x.as_slice().len());
    for (i, out) in out {
        *out = x.get(indices[i]);
    }
}
