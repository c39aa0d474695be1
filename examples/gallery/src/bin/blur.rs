//! Blurs a PNG, or a test pattern: `blur [INPUT.png] OUTPUT.png`.

use gallery::{KERNELS, Result};
use gallery_kernels::blur::Pixel;
use std::path::{Path, PathBuf};

const SIGMA: f32 = 2.0;

fn main() -> std::process::ExitCode {
    gallery::exit_code(run())
}

fn run() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let blame = |path: &Path, error| format!("{}: {error}", path.display());
    let ((image, width), output) = match &paths[..] {
        _ if paths.iter().any(|path| path.to_string_lossy().starts_with('-')) => None,
        [output] => Some((pattern(), output)),
        [input, output] => Some((read(input).map_err(|error| blame(input, error))?, output)),
        _ => None,
    }
    .ok_or("usage: blur [INPUT.png] OUTPUT.png")?;

    let gpu = wavesmith::Device::open()?;
    let blurred = gallery::blur(&gpu.load(&KERNELS)?, &image, width, SIGMA)?;
    write(output, &blurred, width).map_err(|error| blame(output, error))?;
    println!("blurred {width}×{} pixels on {gpu}: {}", image.len() / width, output.display());
    Ok(())
}

/// A chequerboard over two gradients, and its width.
fn pattern() -> (Vec<Pixel>, usize) {
    let pixel = |x: u8, y: u8| [x, y, if (x ^ y) & 16 == 0 { 0 } else { 255 }, 255];
    ((0..150).flat_map(|y| (0..200).map(move |x| pixel(x, y))).collect(), 200)
}

fn read(path: &Path) -> Result<(Vec<Pixel>, usize)> {
    let mut decoder = png::Decoder::new(std::fs::File::open(path)?);
    decoder.set_transformations(
        png::Transformations::normalize_to_color8() | png::Transformations::ALPHA,
    );
    let mut reader = decoder.read_info()?;
    if reader.output_buffer_size() > 1 << 32 {
        return Err("the image is over 4 GiB; scale it down first".into());
    }
    let mut bytes = vec![0; reader.output_buffer_size()];
    let frame = reader.next_frame(&mut bytes)?;
    let pixels = match frame.color_type {
        png::ColorType::Rgba => bytes.as_chunks().0.to_vec(),
        _ => bytes.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect(),
    };
    Ok((pixels, frame.width as usize))
}

fn write(path: &Path, image: &[Pixel], width: usize) -> Result<()> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, (image.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(image.as_flattened())?;
    Ok(std::fs::write(path, file)?)
}
