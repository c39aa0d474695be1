//! The host side of three examples. The programs are in `src/bin`.

use gallery_kernels::attention::{self, DEPTH, QUERIES};
use gallery_kernels::blur::{self, Pixel, RADIUS, TILE, WEIGHTS};
use gallery_kernels::nbody::{self, Body, Vector};
use wavesmith::{Grid, Kernels, Module};
use wavesmith_device::{f16, matrix, view::Shaped};

/// What the build script built.
pub static KERNELS: Kernels = wavesmith::include_kernels!("gallery-kernels");

/// Any failure will do for an example.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Ends a program with its error's message, where `main` would print the `Debug` form.
pub fn exit_code(result: Result<()>) -> std::process::ExitCode {
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}

/// Blurs rows of `width` pixels with a Gaussian whose standard deviation is `sigma`.
pub fn blur(module: &Module, image: &[Pixel], width: usize, sigma: f32) -> Result<Vec<Pixel>> {
    let bell =
        std::array::from_fn(|tap| (-0.5 * ((tap as f32 - RADIUS as f32) / sigma).powi(2)).exp());
    module.write(&WEIGHTS, &bell.map(|weight: f32| weight / bell.iter().sum::<f32>()))?;

    let (gpu, height) = (module.device(), image.len().checked_div(width).unwrap_or(0));
    let (image, mut out) = (gpu.upload(image)?, gpu.zeros(image.len())?);
    let grid = Grid::workgroups((width.div_ceil(TILE), height.div_ceil(TILE)));
    blur::blur(module, grid, &image, Shaped::new(&mut out, height, width)?)?;
    Ok(out.download()?)
}

/// Advances the bodies by `steps` leapfrog steps, each `time` long.
pub fn orbit(
    module: &Module,
    bodies: &mut [Body],
    velocities: &mut [Vector],
    time: f32,
    steps: usize,
) -> Result<()> {
    let (gpu, grid) = (module.device(), Grid::covering(bodies.len()));
    let (mut positions, mut speeds) = (gpu.upload(bodies)?, gpu.upload(velocities)?);
    for _ in 0..steps {
        nbody::drift(module, grid, time / 2.0, &speeds, &mut positions)?;
        nbody::kick(module, grid, time, &positions, &mut speeds)?;
        nbody::drift(module, grid, time / 2.0, &speeds, &mut positions)?;
    }
    positions.copy_to_host(bodies)?;
    Ok(speeds.copy_to_host(velocities)?)
}

/// One query, key or value.
pub type Row = [f16; DEPTH];

/// Causal attention. Queries, keys, values and the result have `len` rows for each head.
pub fn attention(module: &Module, len: usize, [q, k, v]: [&[Row]; 3]) -> Result<Vec<Row>> {
    if len == 0 || !q.len().is_multiple_of(len) || k.len() != q.len() || v.len() != q.len() {
        return Err("queries, keys and values need `len` rows for each head".into());
    }
    // Only padding sees the padding, as it comes last.
    let (gpu, heads, padded) = (module.device(), q.len() / len, len.next_multiple_of(matrix::SIZE));
    let upload = |rows: &[Row]| {
        let padding = vec![[f16::ZERO; DEPTH]; padded - len];
        let heads: Vec<_> = rows.chunks(len).flat_map(|head| [head, &padding]).collect();
        gpu.upload(heads.concat().as_flattened())
    };
    let (q, k, v) = (upload(q)?, upload(k)?, upload(v)?);
    let (grid, mut out) =
        (Grid::workgroups((padded.div_ceil(QUERIES), heads)), gpu.zeros(q.len())?);
    attention::attention(module, grid, padded, &q, &k, &v, &mut out)?;
    let out = out.download()?;
    Ok(out.as_chunks().0.chunks(padded).flat_map(|head| &head[..len]).copied().collect())
}

/// The largest distance of `result` from attention computed in `f64` on the CPU.
pub fn attention_error(len: usize, [q, k, v]: [&[Row]; 3], result: &[Row]) -> f64 {
    let dot = |a: &Row, b: &Row| a.iter().zip(b).map(|(a, b)| a.to_f64() * b.to_f64()).sum::<f64>();
    let errors = result.iter().enumerate().flat_map(|(i, row)| {
        let seen = i - i % len..=i;
        let weight = |key| (dot(&q[i], key) / (DEPTH as f64).sqrt()).exp();
        let weights: Vec<_> = k[seen.clone()].iter().map(weight).collect();
        row.iter().enumerate().map(move |(place, got)| {
            let terms = weights.iter().zip(&v[seen.clone()]).map(|(w, v)| w * v[place].to_f64());
            (terms.sum::<f64>() / weights.iter().sum::<f64>() - got.to_f64()).abs()
        })
    });
    errors.max_by(f64::total_cmp).unwrap_or(0.0)
}

/// Rows of numbers from -2 to 2.
pub fn random_rows(count: usize, seed: u64) -> Vec<Row> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| [(); DEPTH].map(|()| f16::from_f32(4.0 * random.f32() - 2.0))).collect()
}
