//! Whatever a kernel can write, the host lends it exclusively.

use wavesmith_device::launch::{Grid, Launcher, MemoryMut};
use wavesmith_device::prelude::*;
use wavesmith_device::view::{Disjoint2d, Disjoint3d, Halo3d, Shaped, Shaped3d, Shaped3dRef};

#[kernel]
fn copy(_from: &[u32], _to: Disjoint<u32>) {}

#[kernel]
fn copy_matrix(_from: &[u32], _to: Disjoint2d<u32>) {}

#[kernel]
fn scatter(_slots: &[Slot<u32>], _counts: &[Atomic<u32>]) {}

fn overlapping(module: &impl Launcher, grid: Grid, mut x: impl MemoryMut<u32>) {
    let _ = copy(module, grid, &x, &mut x); //~ ERROR also borrowed as immutable
    let _ = scatter(module, grid, &mut x, &mut x); //~ ERROR more than once
    let shaped = Shaped::new(&mut x, 1, 1).unwrap();
    let _ = copy_matrix(module, grid, &x, shaped); //~ ERROR also borrowed as mutable
}

fn shared(module: &impl Launcher, grid: Grid, mut x: impl MemoryMut<u32>, y: impl MemoryMut<u32>) {
    let _ = scatter(module, grid, &y, &mut x); //~ ERROR mismatched types
    let _ = scatter(module, grid, &mut x, &y); //~ ERROR mismatched types
}

#[kernel]
fn smooth(from: Halo3d<u32, 1>, to: Disjoint3d<u32>) {
    for (place, to) in to {
        *to = from[place];
    }
}

fn in_place(module: &impl Launcher, grid: Grid, mut x: impl MemoryMut<u32>) {
    let from = Shaped3dRef::new(&x, 1, 1, 1).unwrap();
    let to = Shaped3d::new(&mut x, 1, 1, 1).unwrap(); //~ ERROR also borrowed as immutable
    let _ = smooth(module, grid, from, to);
}

fn read_only(module: &impl Launcher, grid: Grid, x: impl MemoryMut<u32>) {
    let from = Shaped3dRef::new(&x, 1, 1, 1).unwrap();
    let _ = smooth(module, grid, from, from); //~ ERROR mismatched types
}

fn write_to_a_halo(mut from: Halo3d<u32, 1>) {
    from[(0, 0, 0)] = 1; //~ ERROR cannot assign
}
