use crate::on_every_architecture;
use collectives_kernels::memory::*;
use wavesmith::sim::FindingKind;
use wavesmith::{Grid, bytemuck};
use wavesmith_device::memory::{Wide, split_wide, split_wide_mut};
use wavesmith_tests::{code::disassemble, kernels};

#[test]
fn each_declaration_and_instantiation_has_its_own_lds() {
    on_every_architecture(|gpu| {
        let (x, mut out) = (gpu.generate(96, |random| random.u32(..1 << 30)), gpu.zeros(96));
        separate_tiles(&gpu.module, Grid::workgroups(1), &gpu.upload(&x), &mut out).unwrap();
        let expected = (0..96)
            .map(|i| [x[95 - i] & 0xffff, x[95 - i], x[(i + 1) % 96] + 1, x[64] + x[95] + 4]);
        assert_eq!(out.download().unwrap(), expected.collect::<Vec<_>>());
    });
}

#[test]
fn dynamic_lds_is_as_long_as_the_launch_says() {
    on_every_architecture(|gpu| {
        let mut x = gpu.generate(1000, |random| random.u16(..));
        let (input, mut out, mut len) = (gpu.upload(&x), gpu.zeros(1000), gpu.zeros(1));
        let mut run = |bytes| {
            let grid = Grid::workgroups(1).with_dynamic_lds(bytes);
            reverse_in_dynamic_lds(&gpu.module, grid, &input, &mut out, &mut len).unwrap();
        };
        run(1999);
        assert_eq!(gpu.panic_message(), "index 999 is out of bounds for length 999");
        // The waves that did not panic went on without the ones that did.
        gpu.warnings();
        run(2003);
        x.reverse();
        assert_eq!(out.download().unwrap(), x);
        assert_eq!(len.download().unwrap(), [1001 + 7 + 8 + 9]);
    });
}

#[test]
fn the_sanitizer_sees_a_missing_barrier_in_safe_code() {
    on_every_architecture(|gpu| {
        if gpu.device().simulation().is_some() {
            let mut out = gpu.zeros(128);
            missing_barrier(&gpu.module, Grid::workgroups(1), &mut out).unwrap();
            assert!(gpu.findings().contains(&FindingKind::Race));
        }
    });
}

#[test]
fn an_index_from_unwritten_lds_is_still_checked() {
    on_every_architecture(|gpu| {
        for atomically in [false, true] {
            let (grid, empty, mut out) = (Grid::workgroups(1), gpu.zeros(0), gpu.zeros(64));
            index_with_unwritten_lds(&gpu.module, grid, atomically, &empty, &mut out).unwrap();
            assert!(gpu.panic_message().ends_with("is out of bounds for length 0"));
            assert!(gpu.findings().iter().all(|&kind| kind == FindingKind::Uninitialized));
        }
    });
}

#[test]
fn lds_is_cast_only_where_it_is_aligned() {
    on_every_architecture(|gpu| {
        let x = gpu.generate(256, |random| random.u32(..));
        let (input, mut out) = (gpu.upload(&x), gpu.zeros(63));
        wide_lds(&gpu.module, Grid::workgroups(1), 4, &input, &mut out).unwrap();
        assert_eq!(bytemuck::cast_slice::<_, u32>(&out.download().unwrap()), &x[4..]);
        wide_lds(&gpu.module, Grid::workgroups(1), 2, &input, &mut out).unwrap();
        assert!(gpu.panic_message().contains("not aligned"));
    });
}

#[test]
fn slots_scatter_values_of_any_size() {
    on_every_architecture(|gpu| {
        let x = gpu.generate(300, |random| [random.u8(..), random.u8(..), random.u8(..)]);
        let (mut places, mut out) = ((0..300).collect::<Vec<u32>>(), gpu.zeros(300));
        gpu.random.shuffle(&mut places);
        scatter(&gpu.module, Grid::workgroups(3), &gpu.upload(&x), &gpu.upload(&places), &mut out)
            .unwrap();
        let out = out.download().unwrap();
        assert_eq!(places.iter().map(|&place| out[place as usize]).collect::<Vec<_>>(), x);
    });
}

#[test]
fn a_slice_splits_into_head_body_and_tail() {
    let mut wides = [0, 1, 2, 3, 4].map(|wide| Wide::from_fn(|i| (8 * wide + i) as u16));
    let all: &mut [u16] = bytemuck::cast_slice_mut(&mut wides);
    for start in 0..9 {
        for end in start..40 {
            let (head, body, tail) = split_wide(&all[start..end]);
            assert!(head.len() < 8 && tail.len() < 8 && body.as_ptr().is_aligned());
            assert_eq!([head, bytemuck::cast_slice(body), tail].concat(), all[start..end]);
            let lengths = (head.len(), body.len(), tail.len());
            let (head, body, tail) = split_wide_mut(&mut all[start..end]);
            assert_eq!((head.len(), body.len(), tail.len()), lengths);
        }
    }
}

#[test]
fn wide_loads_cover_a_slice_of_any_length_and_alignment() {
    on_every_architecture(|gpu| {
        let words = gpu.generate(1100, |random| random.u32(..));
        let bytes = gpu.generate(1100, |random| random.u8(..));
        let (on_gpu, grid) = ((gpu.upload(&words), gpu.upload(&bytes)), Grid::workgroups(2));
        for range in [0..0, 1..2, 1..4, 3..35, 15..1100, 0..1024] {
            let mut sum = gpu.zeros(1);
            wide_sum(&gpu.module, grid, &on_gpu.0.slice(range.clone()).unwrap(), &mut sum).unwrap();
            wide_sum(&gpu.module, grid, &on_gpu.1.slice(range.clone()).unwrap(), &mut sum).unwrap();
            let expected: u64 = range.map(|i| u64::from(words[i]) + u64::from(bytes[i])).sum();
            assert_eq!(sum.download().unwrap(), [expected]);
        }
        gpu.counters();
        wide_sum(&gpu.module, grid, &on_gpu.1.slice(..1024).unwrap(), &mut gpu.zeros(1)).unwrap();
        if let Some(counters) = gpu.counters() {
            assert_eq!(counters.global_loads.instructions as usize, 1024 / 16 / gpu.wave);
        }
    });
}

#[test]
fn nontemporal_accesses_move_128_bits_and_carry_the_hint() {
    on_every_architecture(|gpu| {
        let x: Vec<_> = (0..64).map(|wide| Wide::from_fn(|i| (4 * wide + i) as f32)).collect();
        let mut y = gpu.zeros(64);
        stream(&gpu.module, Grid::workgroups(1), &gpu.upload(&x), &mut y).unwrap();
        let y = y.download().unwrap();
        assert!(bytemuck::cast_slice::<_, f32>(&y).iter().copied().eq((1..=256).map(|i| i as f32)));

        let code = disassemble(&kernels::object("collectives", gpu.device().arch()), "stream");
        for access in ["global_load_", "global_store_"] {
            let is_wide = |line: &str| line.contains("dwordx4") || line.contains("b128");
            let is_hinted = |line: &str| [" slc", " nt", "_NT"].iter().any(|h| line.contains(h));
            let found = code.iter().any(|l| l.contains(access) && is_wide(l) && is_hinted(l));
            assert!(found, "{code:#?}");
        }
    });
}
