//! Drawing temperatures.

use anyhow::Result;
use std::{fs, iter::repeat_n, path::Path};

/// A small slice is enlarged to about this many pixels along its longer side.
const LEAST_PIXELS: usize = 512;

/// From black through red and yellow to white, as `warmth` goes from 0 to 1.
fn colour(warmth: f32) -> [u8; 3] {
    [0.0, 1.0, 2.0].map(|start| ((3.0 * warmth - start) * 255.0) as u8)
}

/// Writes rows of `width` cells as a PNG, in which the hottest is white.
pub(crate) fn write(path: &Path, cells: &[f32], width: usize) -> Result<()> {
    let height = cells.len() / width;
    let scale = (LEAST_PIXELS / width.max(height)).max(1);
    let hottest = cells.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let rows = cells.chunks(width).flat_map(|row| repeat_n(row, scale));
    let pixels = rows.flatten().flat_map(|cell| repeat_n(colour(cell / hottest), scale));

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, (width * scale) as u32, (height * scale) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&Vec::from_iter(pixels.flatten()))?;
    Ok(fs::write(path, file)?)
}
