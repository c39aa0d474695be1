//! Stencils and a convolution.

use wavesmith_device::prelude::*;
use wavesmith_device::view::Disjoint2d;

/// How far the 3-D stencil reaches.
pub const REACH: usize = 4;
/// How far the convolution reaches.
pub const RADIUS: i32 = 2;

/// A step of heat flow. The border keeps its values.
#[kernel(workgroup = (16, 16))]
pub fn stencil_2d(rate: f32, heat: &[f32], out: Disjoint2d<f32>) {
    let (height, width) = out.shape();
    for ((y, x), out) in out {
        let i = y * width + x;
        if x == 0 || y == 0 || x == width - 1 || y == height - 1 {
            *out = heat[i];
        } else {
            let around = heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width];
            *out = heat[i] + rate * (around - 4.0 * heat[i]);
        }
    }
}

/// A 25-point Laplacian of the interior.
#[kernel(workgroup = (16, 4, 4))]
pub fn stencil_3d(nx: usize, ny: usize, nz: usize, weights: &[f32], u: &[f32], out: &[Slot<f32>]) {
    let id = work_item::global_id();
    let (x, y, z) = (id.x, id.y, id.z);
    if x < REACH || y < REACH || z < REACH || x >= nx - REACH || y >= ny - REACH || z >= nz - REACH
    {
        return;
    }
    let i = (z * ny + y) * nx + x;
    let mut sum = weights[0] * u[i];
    for k in 1..=REACH {
        let along_x = u[i - k] + u[i + k];
        let along_y = u[i - k * nx] + u[i + k * nx];
        let along_z = u[i - k * nx * ny] + u[i + k * nx * ny];
        sum += weights[k] * (along_x + along_y + along_z);
    }
    out[i].set(sum);
}

/// A 5×5 filter, with zeros outside the image.
#[kernel(workgroup = (16, 16))]
pub fn convolution(filter: &[f32], image: &[f32], out: Disjoint2d<f32>) {
    let (height, width) = out.shape();
    for ((y, x), out) in out {
        let mut sum = 0.0;
        for dy in -RADIUS..=RADIUS {
            for dx in -RADIUS..=RADIUS {
                let (row, column) = (y as i32 + dy, x as i32 + dx);
                if row >= 0 && row < height as i32 && column >= 0 && column < width as i32 {
                    let tap = (dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS;
                    sum += filter[tap as usize] * image[row as usize * width + column as usize];
                }
            }
        }
        *out = sum;
    }
}
