//! 3-D views, and stencils whose every offset has its own weight, so that a wrong neighbour shows.

use crate::views::mark;
use wavesmith_device::prelude::*;
use wavesmith_device::view::{Disjoint2d, Disjoint3d, Edge, Halo2d, Halo3d, Tiles3d};

pub const FILL: u32 = 77;
/// What a stencil does at the edges. With any other number it leaves the halo out.
pub const CLAMP: u32 = 1;
pub const WRAP: u32 = 2;
pub const FILLED: u32 = 3;

pub fn mark_3d(plane: usize, row: usize, column: usize) -> u32 {
    plane as u32 * 1_000_000 + mark(row, column)
}

pub fn weight(planes: isize, rows: isize, columns: isize) -> u32 {
    (planes * 25 + rows * 5 + columns + 100) as u32
}

fn edge(number: u32) -> Option<Edge<u32>> {
    match number {
        CLAMP => Some(Edge::Clamp),
        WRAP => Some(Edge::Wrap),
        FILLED => Some(Edge::Fill(FILL)),
        _ => None,
    }
}

#[kernel]
pub fn mark_volume(mut out: Disjoint3d<u32>) {
    for ((plane, row, column), out) in out.iter_mut() {
        *out += mark_3d(plane, row, column);
    }
}

#[kernel]
pub fn mark_boxes(out: Tiles3d<u32, 2, 3, 20>) {
    for mut tile in out {
        let (front, top, left) = tile.origin();
        for ((plane, row, column), out) in tile.iter_mut() {
            *out += mark_3d(front + plane, top + row, left + column);
        }
    }
}

#[kernel(workgroup = (16, 4))]
pub fn stencil_2d(x: Halo2d<u32, 2>, edges: u32, out: Disjoint2d<u32>) {
    for (place, out) in out {
        let near = edge(edges).map_or(x.interior(place), |edge| Some(x.around(place, edge)));
        let Some(near) = near else {
            *out = x[place];
            continue;
        };
        for i in 0..25 {
            let (rows, columns) = (i / 5 - 2, i % 5 - 2);
            tuning::unroll_by::<1>();
            *out += weight(0, rows, columns) * near.at(rows, columns);
        }
    }
}

#[kernel(workgroup = (8, 4, 2))]
pub fn stencil_3d(x: Halo3d<u32, 1>, edges: u32, out: Disjoint3d<u32>) {
    for (place, out) in out {
        let near = edge(edges).map_or(x.interior(place), |edge| Some(x.around(place, edge)));
        let Some(near) = near else {
            *out = x[place];
            continue;
        };
        for i in 0..27 {
            let (planes, rows, columns) = (i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1);
            tuning::unroll_by::<1>();
            *out += weight(planes, rows, columns) * near.at(planes, rows, columns);
        }
    }
}

#[kernel(workgroup = 1)]
pub fn read_one(x: Halo3d<u32, 1>, place: [usize; 3], offset: [isize; 3], out: &[Slot<u32>]) {
    out[0].set(x.around(place.into(), Edge::Clamp).at(offset[0], offset[1], offset[2]));
}
