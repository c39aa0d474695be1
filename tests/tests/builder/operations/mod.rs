//! The operations of `core` that a CPU's compiler leaves to a library or to special instructions.

mod table;

use fastrand::Rng;
use wavesmith::{Argument, Grid};
use wavesmith_object::Arch;
use wavesmith_tests::full;
use wavesmith_tests::kernels::{self, Scratch};

const KERNEL: &str = "#![no_std] #[allow(dead_code)] mod table; use wavesmith_device::prelude::*;
    #[kernel(workgroup = 64)]
    pub fn apply(index: usize, operands: &[[u128; 2]], out: Disjoint<u128>) {
        for (i, out) in out { *out = table::apply(index, operands[i][0], operands[i][1]) }
    }";

fn kernels() -> Scratch {
    let kernels = Scratch::new(KERNEL);
    std::fs::write(kernels.path().join("src/table.rs"), include_str!("table.rs")).unwrap();
    kernels
}

/// Each power of two and its neighbours, as an integer and as both floats, and the ties of rounding.
fn edges() -> Vec<u128> {
    let mut edges = vec![0, f32::NAN.to_bits().into(), f64::NAN.to_bits().into()];
    for power in (0..128).map(|shift| 1_u128 << shift) {
        let ties = [24, 53].map(|precision| [1, 3].map(|odd| power + odd * (power >> precision)));
        edges.extend(
            ties.as_flattened().iter().chain([&power]).flat_map(|&x| [x, x.wrapping_neg()]),
        );
    }
    let powers = (-2..=129).map(|exponent| 2_f64.powi(exponent)).chain([f64::INFINITY]);
    for x in powers.flat_map(|x| [x, -x]) {
        edges.extend([u128::from(x.to_bits()), (x as f32).to_bits().into()]);
    }
    edges.iter().flat_map(|x| [x.wrapping_sub(1), *x, x.wrapping_add(1)]).collect()
}

#[test]
fn they_agree_with_the_host() {
    let (mut rng, edges, source) = (Rng::with_seed(1), edges(), kernels());
    let mut operands: Vec<_> =
        edges.iter().map(|&a| [a, edges[rng.usize(..edges.len())]]).collect();
    operands.extend((0..1000).map(|_| [(); 2].map(|()| rng.u128(..) >> rng.u32(..128))));
    for arch in kernels::archs(if full() { Arch::TESTED } else { &[Arch::GFX942] }) {
        let device = kernels::device(arch);
        // SAFETY: the builder has just made it.
        let module = unsafe { device.load_object(source.build(arch).unwrap()) }.unwrap();
        let (input, len) = (device.upload(&operands).unwrap(), operands.len());
        let mut out = device.zeros::<u128>(len).unwrap();
        for (index, name) in table::NAMES.iter().enumerate() {
            let arguments =
                [Argument::value(&index), Argument::memory(&input), Argument::memory_mut(&mut out)];
            // SAFETY: these are the kernel's parameters.
            unsafe { module.launch_by_name("apply", Grid::covering(len), &arguments) }.unwrap();
            for (&[a, b], got) in operands.iter().zip(out.download().unwrap()) {
                assert_eq!(got, table::apply(index, a, b), "{name}({a:#x}, {b:#x}) on {arch}");
            }
        }
    }
}

#[test]
fn they_build_for_nvidia() {
    let object = kernels().build(Arch::SM_90).unwrap();
    let ptx = str::from_utf8(object.bytes()).unwrap();
    assert!(ptx.contains("cvt.rn.f32.u64") && !ptx.contains(".extern .func"), "{ptx}");
}
