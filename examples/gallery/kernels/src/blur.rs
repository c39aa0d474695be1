//! A Gaussian blur in two passes over a tile in LDS.

use wavesmith_device::prelude::*;
use wavesmith_device::texture::{Address, Filter, Sampler, Texture};
use wavesmith_device::view::Tiles;

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// The side of a workgroup's tile.
pub const TILE: usize = 32;
/// How far a pixel spreads.
pub const RADIUS: usize = 6;
/// The pixels that count along one axis.
pub const TAPS: usize = 2 * RADIUS + 1;
/// The side of a tile with its surroundings.
const SPAN: usize = TILE + 2 * RADIUS;

wavesmith_device::statics! {
    /// The weight of each tap. The host sets them.
    pub static WEIGHTS: Constant<[f32; TAPS]> = [0.0; TAPS];
}

fn weighted_sum(tap: impl Fn(usize) -> [f32; 4]) -> [f32; 4] {
    let mut sum = [0.0; 4];
    tuning::repeat::<TAPS>(|index| {
        let colour = tap(index);
        sum = tuning::array(|channel| colour[channel].mul_add(WEIGHTS[index], sum[channel]));
    });
    sum
}

/// Blurs an image of the shape of `out`, which is mirrored at its edges.
#[kernel(workgroup = (256, 1))]
pub fn blur(image: &[Pixel], out: Tiles<Pixel, TILE, TILE>) {
    let (height, width) = out.shape();
    let image = Texture::new(image, width, height, Sampler::new(Filter::Nearest, Address::Mirror));
    let (pixels, blurred_rows) = (lds!([[Pixel; SPAN]; SPAN]), lds!([[[f32; 4]; TILE]; SPAN]));
    for mut tile in out {
        let (top, left) = tile.origin();
        let [top, left] = [top, left].map(|start| start as i32 - RADIUS as i32);
        for (y, x) in workgroup::stride(SPAN * SPAN).map(|i| (i / SPAN, i % SPAN)) {
            pixels[y][x].set(image.fetch(left + x as i32, top + y as i32));
        }
        workgroup::barrier();
        for (y, x) in workgroup::stride(SPAN * TILE).map(|i| (i / TILE, i % TILE)) {
            blurred_rows[y][x].set(weighted_sum(|tap| pixels[y][x + tap].get().map(f32::from)));
        }
        workgroup::barrier();
        for ((y, x), out) in tile.iter_mut() {
            let colour = weighted_sum(|tap| blurred_rows[y + tap][x].get());
            *out = colour.map(|channel| channel.round_ties_even() as u8);
        }
    }
}
