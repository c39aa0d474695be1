use wavesmith::{Buffer, Device, Grid, Module};
use wavesmith_device::prelude::*;

#[kernel]
fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {}

#[kernel(T = [f32, f64])]
fn generic<T: Element>(x: &[T]) {}

#[kernel]
unsafe fn raw(x: *mut f32) {}

fn wrong(module: &Module, gpu: &Device, grid: Grid, x: Buffer<f32>, mut y: Buffer<f32>, n: Buffer<u32>) {
    saxpy(module, grid, 2_u32, &x, &mut y); //~ ERROR mismatched types
    saxpy(module, grid, 2.0, &n, &mut y); //~ ERROR is not GPU memory holding `f32`
    saxpy(module, grid, 2.0, &vec![1.0_f32], &mut y); //~ ERROR `Vec<f32>` is not GPU memory
    saxpy(module, grid, 2.0, &x, &y); //~ ERROR mismatched types
    saxpy(module, grid, &x, &mut y); //~ ERROR takes 5 arguments but 4 arguments were supplied
    saxpy(gpu, grid, 2.0, &x, &mut y); //~ ERROR kernels cannot be launched on
    //~| ERROR kernels cannot be launched on
    generic(module, grid, &n); //~ ERROR is not instantiated for `(u32,)`
}

fn aliased(module: &Module, grid: Grid, mut y: Buffer<f32>) {
    saxpy(module, grid, 2.0, &y, &mut y); //~ ERROR cannot borrow `y` as mutable
}

fn unchecked(module: &Module, grid: Grid, mut y: Buffer<f32>) {
    raw(module, grid, y.as_mut_ptr()); //~ ERROR call to unsafe function
}
