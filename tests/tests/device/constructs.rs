//! The Rust of the table of constructs in `docs/coming-from-hip.md`, where the compiler sees it.
//! `hip_names` checks that each piece of the table is here.
#![allow(dead_code, unused_assignments, reason = "it is only compiled")]

use wavesmith::{Buffer, Device, Grid, Module, Result};
use wavesmith_device::prelude::*;
use wavesmith_device::texture::{Sampler, Texture};
use wavesmith_device::{println, statics};

statics! { pub static K: Constant<[f32; 9]> = [0.0; 9]; }

const N: usize = 4;
type Real = f32;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct P {
    x: f32,
}

#[kernel]
pub fn f(x: Disjoint<f32>) {
    let i = work_item::id().x;
    for (_, out) in x {
        let x = *out;
        let t = lds!([f32; 64]);
        t[i].set(x);
        workgroup::barrier();
        println!("{x:.2}");
    }
}

#[kernel(T = [f32, f64])]
pub fn template<T: Number>(i: usize, bins: &[Atomic<u32>], _x: &[T]) {
    bins[i].fetch_add(1, Relaxed);
}

fn launch(gpu: &Device, module: &Module, mut x: Buffer<f32>) -> Result<()> {
    let (stream, threads, bytes) = (gpu.default_stream(), 64, 0);
    let blocks = gpu.properties().compute_units as usize;
    f(
        &module.on(&stream),
        Grid::workgroups(blocks).with_workgroup(threads).with_dynamic_lds(bytes),
        &mut x,
    )?;
    let call = gpu.synchronize();
    call?;
    Ok(())
}

mod functions {
    fn f(x: i32) -> i32 {
        g(x)
    }

    fn g(x: i32) -> i32 {
        x
    }
}

fn texture(texels: &[f32], [width, height]: [usize; 2], sampler: Sampler, [x, y]: [f32; 2]) -> f32 {
    Texture::new(texels, width, height, sampler).sample(x, y)
}

fn expressions(mut a: u32, b: u32, c: bool, x: f32) -> ([u32; 5], [Real; 2]) {
    let mut n = 0;
    n = 1;
    a += 1;
    ([a.wrapping_add(b), !a, if c { a } else { b }, x.to_bits(), n], [n as f32, n.cast()])
}

fn data(x: &[f32], i: usize) -> ([i32; 3], [f32; N]) {
    #[derive(Default)]
    struct P {
        x: f32,
        y: f32,
    }
    let p = P { x: 1.0, ..Default::default() };
    // SAFETY: `x[i]` has checked the index.
    ([1, 2, 3], [x[i], *x.get(i).unwrap_or(&p.y), unsafe { *x.get_unchecked(i) }, p.x])
}

fn control(xs: &[usize], [a, b, s]: [usize; 3], mut c: bool, mut n: usize) -> usize {
    if c {
        n += 1;
    }
    for i in (a..b).step_by(s) {
        tuning::unroll();
        n += i;
    }
    for x in xs {
        n ^= x;
    }
    while c {
        c = wave::any(n == 3);
    }
    loop {
        c = wave::any(n == 4);
        if !c {
            break;
        }
    }
    #[cfg(wavesmith_arch = "gfx942")]
    let n = n + 1;
    match n {
        0 => a,
        _ => b,
    }
}
