//! One explicit step of the heat equation.

#![no_std]

use wavesmith_device::prelude::*;
use wavesmith_device::view::{Disjoint3d, Edge, Halo3d};

/// How much of its difference from each neighbour a cell loses in a step. Above 1/6 it is unstable.
pub const RATE: f32 = 0.125;

/// `old` has the planes of `new`, and one more at each end. Beyond its rows and columns it is cold.
#[kernel(workgroup = (32, 4, 2))]
pub fn diffuse(old: Halo3d<f32, 1>, new: Disjoint3d<f32>) {
    for ((plane, row, column), new) in new {
        let u = old.around((plane + 1, row, column), Edge::Fill(0.0));
        let sides = u.at(0, 0, -1) + u.at(0, 0, 1) + u.at(0, -1, 0) + u.at(0, 1, 0);
        let (all, own) = (sides + u.at(-1, 0, 0) + u.at(1, 0, 0), u.at(0, 0, 0));
        *new = own + RATE * (all - 6.0 * own);
    }
}
