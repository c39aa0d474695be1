//! Generic kernels, unrolling hints and register limits.

use crate::{count_instructions, modules};
use debugging_kernels::generics::{rounds, runs};
use wavesmith::{Arch, Grid, Module};
use wavesmith_device::launch::{Const, Instantiated};
use wavesmith_device::number::{Number, f16};
use wavesmith_device::op::{Max, Operator, Sum};
use wavesmith_tests::kernels::{self, Scratch};

/// Host code that is generic itself.
fn combine<T: Number, Op: Operator<T::Wide> + Default, const N: usize>(
    module: &Module,
    x: [T; N],
) -> T::Wide
where
    runs: Instantiated<(T, Op, Const<N>)>,
{
    let (x, mut out) = (module.device().upload(&[x]).unwrap(), module.device().zeros(1).unwrap());
    runs::<T, Op, N, _>(module, Grid::covering(1), &x, &mut out).unwrap();
    out.download().unwrap()[0]
}

#[test]
fn types_operations_and_constants_pick_the_instance() {
    let halves = [2048.0, 1.0, -4.0].map(f16::from_f32);
    for module in modules("debugging") {
        assert_eq!(combine::<_, Sum, _>(&module, [200_u8, 100]), 44);
        assert_eq!(combine::<_, Max, _>(&module, [200_u8, 100]), 200);
        assert_eq!(combine::<_, Max, _>(&module, [1_u8, 2, 3]), 3);
        assert_eq!(combine::<_, Sum, _>(&module, [halves[0], halves[1]]), 2049.0);
        assert_eq!(combine::<_, Sum, _>(&module, halves), 2045.0);
        assert_eq!(combine::<_, Max, _>(&module, halves), 2048.0);
    }
}

#[test]
fn every_combination_is_a_kernel_named_after_it() {
    let object = kernels::object("debugging", Arch::DEFAULT);
    let names = object.kernels().iter().filter_map(|kernel| kernel.name.strip_prefix("runs_"));
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    let expected = "f16_Max_2 f16_Max_3 f16_Sum_2 f16_Sum_3 u8_Max_2 u8_Max_3 u8_Sum_2 u8_Sum_3";
    assert_eq!(names.join(" "), expected);
}

#[test]
fn unrolling_changes_the_code_and_not_the_result() {
    for &arch in Arch::TESTED {
        let object = kernels::object("debugging", arch);
        let copies = ["rounds_0", "rounds_1", "rounds_4"]
            .map(|it| count_instructions(&object, it, "v_bfrev"));
        assert_eq!(copies, [40, 1, 4], "{arch}");
    }
    let expected = (0..40).fold(7_u32, |x, _| x.reverse_bits().wrapping_add(12345));
    for module in modules("debugging") {
        for launch in [rounds::<0, _>, rounds::<1, _>, rounds::<4, _>] {
            let mut out = module.device().upload(&[7]).unwrap();
            launch(&module, Grid::covering(1), &mut out).unwrap();
            assert_eq!(out.download().unwrap(), [expected]);
        }
    }
}

#[test]
fn waves_per_eu_limits_the_registers() {
    let source = "#![no_std]
        use wavesmith_device::prelude::*;
        fn reverse(x: &[Slot<u32>]) {
            let held: [u32; 80] = tuning::array(|i| x[i + work_item::rank()].get());
            workgroup::barrier();
            tuning::repeat::<80>(|i| x[i + work_item::rank()].set(held[79 - i]));
        }
        #[kernel(workgroup = 256)] pub fn free(x: &[Slot<u32>]) { reverse(x) }
        #[kernel(workgroup = 256, waves_per_eu = 8)] pub fn limited(x: &[Slot<u32>]) { reverse(x) }";
    let object = Scratch::new(source).build(Arch::GFX942).unwrap();
    let [free, limited] = ["free", "limited"].map(|name| object.kernel(name).unwrap().vgprs);
    assert!(free >= 80 && limited <= 512 / 8, "{free} and {limited} registers");
}
