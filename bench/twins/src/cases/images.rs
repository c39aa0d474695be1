use super::{covering, floats};
use crate::pair::{Counts, Pair};
use twins_kernels::images::{self as rust, RADIUS, REACH};
use wavesmith::Grid;
use wavesmith_device::view::Shaped;

const WIDTH: usize = 120;
const HEIGHT: usize = 90;
const SQUARE: [u32; 2] = [16, 16];

pub(super) fn stencil_2d(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let (rate, heat) = (0.2_f32, floats(1, WIDTH * HEIGHT));
    let mut expected = heat.clone();
    for i in (1..HEIGHT - 1).flat_map(|y| (1..WIDTH - 1).map(move |x| y * WIDTH + x)) {
        let around = heat[i - 1] + heat[i + 1] + heat[i - WIDTH] + heat[i + WIDTH];
        expected[i] += rate * (around - 4.0 * heat[i]);
    }

    let (grid, mut ours) = (Grid::covering((WIDTH, HEIGHT)), gpu.zeros(heat.len())?);
    let view = Shaped::new(&mut ours, HEIGHT, WIDTH)?;
    rust::stencil_2d(&pair.rust, grid, rate, &gpu.upload(&heat)?, view)?;
    let (grid, theirs) = (covering([WIDTH, HEIGHT], SQUARE), hip.allocate(heat.len()));
    let (heat, width, height) = (hip.upload(&heat), WIDTH as i32, HEIGHT as i32);
    let report = hip.run("stencil_2d", grid, SQUARE, &[&rate, &heat, &theirs, &width, &height]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}

pub(super) fn stencil_3d(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let sides @ [nx, ny, nz] = [48, 40, 36];
    let (weights, u) = (floats(2, REACH + 1), floats(3, nx * ny * nz));
    let laplacian = |i: usize| {
        let place = [i % nx, i / nx % ny, i / nx / ny];
        if (0..3).any(|axis| !(REACH..sides[axis] - REACH).contains(&place[axis])) {
            return 0.0;
        }
        (1..=REACH).fold(weights[0] * u[i], |sum, k| {
            let [x, y, z] = [1, nx, nx * ny].map(|step| u[i - k * step] + u[i + k * step]);
            sum + weights[k] * (x + y + z)
        })
    };
    let expected = Vec::from_iter((0..u.len()).map(laplacian));

    let (grid, mut ours) = (Grid::covering((nx, ny, nz)), gpu.zeros(u.len())?);
    let inputs = (gpu.upload(&weights)?, gpu.upload(&u)?);
    rust::stencil_3d(&pair.rust, grid, nx, ny, nz, &inputs.0, &inputs.1, &mut ours)?;
    let (size, theirs) = ([16, 4, 4], hip.upload(&vec![0.0; u.len()]));
    let (weights, u, [nx, ny, nz]) =
        (hip.upload(&weights), hip.upload(&u), sides.map(|n| n as i32));
    let report =
        hip.run("stencil_3d", covering(sides, size), size, &[&nx, &ny, &nz, &weights, &u, &theirs]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}

pub(super) fn convolution(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let (radius, side) = (RADIUS as usize, 2 * RADIUS as usize + 1);
    let (filter, image) = (floats(4, side * side), floats(5, WIDTH * HEIGHT));
    let term = |i: usize, tap: usize| {
        let row = (i / WIDTH + tap / side).checked_sub(radius).filter(|&row| row < HEIGHT)?;
        let column = (i % WIDTH + tap % side).checked_sub(radius).filter(|&x| x < WIDTH)?;
        Some(filter[tap] * image[row * WIDTH + column])
    };
    let filtered = |i| (0..filter.len()).filter_map(|tap| term(i, tap)).sum::<f32>();
    let expected = Vec::from_iter((0..image.len()).map(filtered));

    let (grid, mut ours) = (Grid::covering((WIDTH, HEIGHT)), gpu.zeros(image.len())?);
    let view = Shaped::new(&mut ours, HEIGHT, WIDTH)?;
    rust::convolution(&pair.rust, grid, &gpu.upload(&filter)?, &gpu.upload(&image)?, view)?;
    let (grid, theirs) = (covering([WIDTH, HEIGHT], SQUARE), hip.allocate(image.len()));
    let (filter, image) = (hip.upload(&filter), hip.upload(&image));
    let (width, height) = (WIDTH as i32, HEIGHT as i32);
    let report = hip.run("convolution", grid, SQUARE, &[&filter, &image, &theirs, &width, &height]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}
