use crate::{Gpu, on_every_architecture};
use collectives_kernels::atomics::*;
use fastrand::Rng;
use wavesmith::sim::FindingKind;
use wavesmith::{Arch, Grid, bytemuck};
use wavesmith_device::launch::Instantiated;
use wavesmith_device::memory::{AtomicInteger, AtomicValue};
use wavesmith_device::number::Number;
use wavesmith_tests::{code::disassemble, kernels};

const LEN: usize = 500;

fn check_updates<T: AtomicValue + Number + PartialOrd>(gpu: &mut Gpu, value: fn(&mut Rng) -> T)
where
    updates: Instantiated<(T,)>,
    updates_in_lds: Instantiated<(T,)>,
{
    // The last place is LDS, which like workgroup scope is for one workgroup.
    for (place, workgroups) in [(0, 1), (1, 3), (2, 3), (3, 1)] {
        let (all, grid) = (gpu.generate(LEN + 1, value), Grid::workgroups(workgroups));
        let (x, mut cells) = (gpu.upload(&all[1..]), gpu.upload(&[all[0]; 5]));
        let mut swapped = gpu.zeros(LEN);
        match place {
            3 => updates_in_lds(&gpu.module, grid, &x, &mut cells, &mut swapped).unwrap(),
            scope => updates(&gpu.module, grid, scope, &x, &mut cells, &mut swapped).unwrap(),
        }
        let sorted = |mut values: Vec<T>| {
            values.sort_by(|a, b| a.partial_cmp(b).unwrap());
            values
        };
        let (cells, mut swapped) = (cells.download().unwrap(), swapped.download().unwrap());
        let (sum, all) = (all.iter().copied().fold(T::ZERO, T::wrapping_add), sorted(all));
        assert_eq!(cells[..4], [sum, all[0], all[LEN], all[LEN]], "in place {place}");
        swapped.push(cells[4]);
        assert_eq!(sorted(swapped), all, "a swap lost a value in place {place}");
    }
}

#[test]
fn every_type_adds_compares_and_swaps_in_every_scope() {
    on_every_architecture(|gpu| {
        check_updates(gpu, |random| random.u32(..));
        check_updates(gpu, |random| random.i32(..));
        check_updates(gpu, |random| random.u64(..));
        check_updates(gpu, |random| random.i64(..));
        check_updates(gpu, |random| f32::from(random.i16(..)));
        check_updates(gpu, |random| f64::from(random.i32(..)));
    });
}

#[test]
fn float_min_and_max_ignore_nan() {
    on_every_architecture(|gpu| {
        let (nan, grid) = (f32::NAN, Grid::workgroups(1));
        let x = gpu.upload(&[nan, 2.0, f32::NEG_INFINITY, nan, f32::MAX, nan]);
        let (mut global, mut staged) = (gpu.upload(&[nan; 5]), gpu.upload(&[nan; 5]));
        updates(&gpu.module, grid, 1, &x, &mut global, &mut gpu.zeros(6)).unwrap();
        updates_in_lds(&gpu.module, grid, &x, &mut staged, &mut gpu.zeros(6)).unwrap();
        for cells in [global, staged] {
            assert_eq!(cells.download().unwrap()[1..3], [f32::NEG_INFINITY, f32::MAX]);
        }
    });
}

#[test]
fn float_atomics_are_right_on_managed_and_pinned_memory() {
    fn check<T: AtomicValue + Number + PartialOrd + From<u16>>(gpu: &Gpu)
    where
        updates: Instantiated<(T,)>,
    {
        let x = gpu.upload(&(1..=200).map(T::from).collect::<Vec<_>>());
        for scope in [1, 2] {
            // CUDA allows no system-scope atomic on pinned memory across PCIe.
            let is_allowed = scope == 1 || !gpu.device().arch().is_nvidia();
            let pinned = is_allowed.then(|| gpu.device().pinned(5));
            for cells in pinned.into_iter().chain([gpu.device().managed::<T>(5)]) {
                let (grid, mut cells) = (Grid::workgroups(2), cells.unwrap());
                cells.fill(7.into()).unwrap();
                updates(&gpu.module, grid, scope, &x, &mut cells, &mut gpu.zeros(200)).unwrap();
                assert_eq!(cells.as_slice().unwrap()[..3], [20107, 1, 200].map(T::from));
            }
        }
    }
    on_every_architecture(|gpu| {
        check::<f32>(gpu);
        check::<f64>(gpu);
    });
}

#[test]
fn coarse_grained_addition_sums_a_device_buffer() {
    on_every_architecture(|gpu| {
        let (grid, mut single, mut double) = (Grid::workgroups(2), gpu.zeros(1), gpu.zeros(1));
        coarse_grained_sum(&gpu.module, grid, &gpu.upload(&[0.5_f32; LEN]), &mut single).unwrap();
        coarse_grained_sum(&gpu.module, grid, &gpu.upload(&[0.25_f64; LEN]), &mut double).unwrap();
        assert_eq!((single.download().unwrap()[0], double.download().unwrap()[0]), (250.0, 125.0));
    });
}

#[test]
fn coarse_grained_integer_updates_are_right() {
    on_every_architecture(|gpu| {
        let x = gpu.generate(LEN, |random| random.i64(..) & !1 | 2);
        let start = [0, 0, i64::MAX, i64::MIN, !0, 0, 0];
        let expected = x.iter().fold(start, |[add, sub, min, max, and, or, xor], &x| {
            [
                add.wrapping_add(x),
                sub.wrapping_sub(x),
                min.min(x),
                max.max(x),
                and & x,
                or | x,
                xor ^ x,
            ]
        });
        let mut cells = gpu.upload(&start);
        coarse_grained_updates(&gpu.module, Grid::workgroups(3), &gpu.upload(&x), &mut cells)
            .unwrap();
        assert_eq!(cells.download().unwrap(), expected);
    });
}

#[test]
fn coarse_grained_updates_are_no_loops() {
    let has_loop = |arch, kernel| {
        disassemble(&kernels::object("collectives", arch), kernel).concat().contains("cmpswap")
    };
    for arch in [Arch::GFX90A, Arch::GFX1100] {
        for kernel in
            ["coarse_grained_updates_u32", "coarse_grained_updates_i64", "coarse_grained_sum_f32"]
        {
            assert!(!has_loop(arch, kernel), "{kernel} on {arch}");
        }
        assert!(has_loop(arch, "bit_updates_u32"), "the plain ones must suit pinned memory");
    }
    assert!(!has_loop(Arch::GFX90A, "coarse_grained_sum_f64"));
}

#[test]
fn integers_subtract_and_combine_bits() {
    fn check<T: AtomicInteger>(gpu: &mut Gpu, from_bits: fn(u64) -> T)
    where
        bit_updates: Instantiated<(T,)>,
    {
        // The top bit of each byte is in every value, and the bottom one in none.
        let x = gpu.generate(LEN, |r| r.u64(..) & 0xfefe_fefe_fefe_fefe | 0x8080_8080_8080_8080);
        let expected = x.iter().fold([0, !0, 0, 0], |[sub, and, or, xor]: [u64; 4], &x| {
            [sub.wrapping_sub(x), and & x, or | x, xor ^ x]
        });
        let x = gpu.upload(&x.into_iter().map(from_bits).collect::<Vec<_>>());
        for (in_lds, workgroups) in [(false, 3), (true, 1)] {
            let mut cells = gpu.upload(&[0, !0, 0, 0].map(from_bits));
            bit_updates(&gpu.module, Grid::workgroups(workgroups), in_lds, &x, &mut cells).unwrap();
            let (got, expected) = (cells.download().unwrap(), expected.map(from_bits));
            assert_eq!(bytemuck::cast_slice::<T, u8>(&got), bytemuck::bytes_of(&expected));
        }
    }
    on_every_architecture(|gpu| {
        check(gpu, |bits| bits as u32);
        check(gpu, |bits| bits as i64);
    });
}

#[test]
fn exactly_one_compare_exchange_wins() {
    on_every_architecture(|gpu| {
        let (mut owner, mut seen) = (gpu.zeros(1), gpu.zeros(LEN));
        claim(&gpu.module, Grid::covering(LEN), &mut owner, &mut seen).unwrap();
        let owner = owner.download().unwrap()[0];
        let expected = (1..=LEN as u64).map(|number| if number == owner { 0 } else { owner });
        assert_ne!(owner, 0);
        assert_eq!(seen.download().unwrap(), expected.collect::<Vec<_>>());
    });
}

#[test]
fn fences_pass_data_between_workgroups_and_are_missed_when_absent() {
    on_every_architecture(|gpu| {
        let run = |fenced| {
            let [mut tickets, mut ready, mut totals] = [1, 20, 20].map(|len| gpu.zeros(len));
            relay(&gpu.module, Grid::workgroups(20), fenced, &mut tickets, &mut ready, &mut totals)
                .unwrap();
            totals
        };
        let expected: Vec<_> = (0..20).map(|n| n * (n + 1) / 2).collect();
        assert_eq!(run(true).download().unwrap(), expected);
        assert_eq!(gpu.findings(), []);
        if gpu.device().simulation().is_some() {
            let _totals = run(false);
            assert!(gpu.findings().contains(&FindingKind::Race));
        }
    });
}
