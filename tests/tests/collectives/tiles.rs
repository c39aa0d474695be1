use crate::{Gpu, on_every_architecture};
use collectives_kernels::tiles::*;
use std::cmp::{Ordering, Reverse};
use wavesmith::{Element, Grid, bytemuck};
use wavesmith_device::launch::Instantiated;
use wavesmith_device::workgroup::RadixKey;
use wavesmith_device::{bf16, f16};

/// The positions that each work-item holds when blocked, striped or wave-striped, by dealing them.
fn deal(arrangement: u32, workgroup: usize, wave: usize) -> Vec<Vec<usize>> {
    let (mut hands, mut positions) = (vec![vec![]; workgroup], 0..);
    for players in hands.chunks_mut([1, workgroup, wave][arrangement as usize]) {
        for _ in 0..ITEMS {
            players.iter_mut().for_each(|hand| hand.extend(positions.next()));
        }
    }
    hands
}

#[test]
fn ragged_tiles_are_loaded_rearranged_and_stored() {
    on_every_architecture(|gpu| {
        for (workgroup, len) in [(1, 3), (33, 0), (64, 256), (100, 400), (100, 399), (160, 700)] {
            let x = gpu.generate(len, |random| random.u16(..FILL));
            // One element in, so that no access is aligned.
            let input = gpu.upload(&[&[0], &x[..]].concat());
            let (input, grid) = (input.slice(1..).unwrap(), Grid::workgroups(1));
            for (from, to) in (0..9).map(|pair| (pair / 3, pair % 3)) {
                let (mut held, mut out) = (gpu.zeros(workgroup), gpu.zeros(len));
                let grid = grid.with_workgroup(workgroup);
                move_tile(&gpu.module, grid, from, to, &input, &mut held, &mut out).unwrap();
                let item = |position| x.get(position).copied().unwrap_or(FILL);
                let expected = deal(to, workgroup, gpu.wave).concat().into_iter().map(item);
                assert!(
                    held.download().unwrap().concat().into_iter().eq(expected),
                    "{from} to {to}"
                );
                let (out, tile) = (out.download().unwrap(), len.min(workgroup * ITEMS));
                assert_eq!(out[..tile], x[..tile]);
                assert!(out[tile..].iter().all(|&beyond| beyond == 0));
            }
        }
    });
}

#[test]
fn radix_rank_is_stable_and_reports_each_digits_run() {
    on_every_architecture(|gpu| {
        for (workgroup, bits) in [(1, 2), (33, 0), (64, 1), (100, 4), (128, 8), (160, 10)] {
            let (len, radix) = (workgroup * ITEMS, 1 << bits);
            let digits = gpu.generate(len, |random| random.u32(..));
            let (input, mut ranks, mut runs) =
                (gpu.upload(&digits), gpu.zeros(len), gpu.zeros(radix));
            let bytes = 4 * radix * workgroup.div_ceil(gpu.wave);
            let mut run = |bytes| {
                let grid = Grid::workgroups(1).with_workgroup(workgroup).with_dynamic_lds(bytes);
                rank_tile(&gpu.module, grid, bits, &input, &mut ranks, &mut runs).unwrap();
            };
            run(bytes - 4);
            assert!(gpu.panic_message().contains("radix_rank_scratch"));
            run(bytes);

            let digit = |i: usize| digits[i] as usize % radix;
            let mut order: Vec<_> = (0..len).collect();
            order.sort_by_key(|&i| digit(i));
            let ranks = ranks.download().unwrap();
            assert!(order.iter().map(|&i| ranks[i]).eq(0..len), "{workgroup} with {bits} bits");
            let start = |of: usize| order.partition_point(|&i| digit(i) < of);
            assert!(
                runs.download()
                    .unwrap()
                    .into_iter()
                    .eq((0..radix).map(|d| [start(d), start(d + 1)]))
            );
        }
    });
}

fn check_sort<K: RadixKey + Element>(gpu: &mut Gpu, pool: &[K], compare: fn(&K, &K) -> Ordering)
where
    sort_tile: Instantiated<(K,)>,
{
    for len in [0, 1, 65, 96 * ITEMS] {
        let keys = gpu.generate(len, |random| pool[random.usize(..pool.len())]);
        let (mut sorted, mut origins) = (gpu.zeros::<K>(len), gpu.zeros(len));
        sort_tile(&gpu.module, Grid::workgroups(1), &gpu.upload(&keys), &mut sorted, &mut origins)
            .unwrap();
        let mut order: Vec<_> = (0..len as u16).collect();
        order.sort_by(|&a, &b| compare(&keys[usize::from(a)], &keys[usize::from(b)]));
        assert_eq!(origins.download().unwrap(), order);
        let expected: Vec<_> = order.iter().map(|&i| keys[usize::from(i)]).collect();
        let sorted = sorted.download().unwrap();
        assert_eq!(
            bytemuck::cast_slice::<K, u8>(&sorted),
            bytemuck::cast_slice::<K, u8>(&expected)
        );
    }
}

#[test]
fn pairs_are_sorted_stably() {
    on_every_architecture(|gpu| {
        check_sort(gpu, &(i8::MIN..=i8::MAX).collect::<Vec<_>>(), i8::cmp);
        let floats = [0.0, 1e-45, 1.0, 1.000_000_1, f32::MAX, f32::INFINITY, f32::NAN, f32::LAST];
        check_sort(gpu, &[floats, floats.map(|x| -x)].concat(), f32::total_cmp);
        let single_bits: Vec<_> = (0..64).map(|bit| 1 << bit).chain([0, u64::MAX]).collect();
        check_sort(gpu, &single_bits, u64::cmp);
    });
}

#[test]
fn keys_are_sorted_alone_and_by_some_of_their_bits() {
    on_every_architecture(|gpu| {
        let (mut keys, mut sorted) = (gpu.generate(500, |random| random.i32(..)), gpu.zeros(500));
        sort_keys(&gpu.module, Grid::workgroups(1), &gpu.upload(&keys), &mut sorted).unwrap();
        keys.sort();
        assert_eq!(sorted.download().unwrap(), keys);

        for bits in [0, 1, 8, 11, 32] {
            let (mut keys, mut sorted) = (gpu.generate(128, |r| r.u32(..)), gpu.zeros(128));
            let grid = Grid::workgroups(1).with_dynamic_lds(2048);
            sort_descending_by_low_bits(&gpu.module, grid, bits, &gpu.upload(&keys), &mut sorted)
                .unwrap();
            keys.sort_by_key(|&key| Reverse(u64::from(key) % (1 << bits)));
            assert_eq!(sorted.download().unwrap(), keys, "{bits} bits");
        }
    });
}

#[test]
fn the_bits_of_every_kind_of_key_are_in_order() {
    fn check<K: RadixKey>(compare: fn(&K, &K) -> Ordering) {
        let mut random = fastrand::Rng::with_seed(2);
        let mut key =
            || bytemuck::pod_read_unaligned::<K>(&random.u64(..).to_ne_bytes()[..size_of::<K>()]);
        for _ in 0..2000 {
            let (a, b) = (key(), key());
            assert_eq!(a.ordered_bits().cmp(&b.ordered_bits()), compare(&a, &b));
        }
        assert_eq!(K::LAST.ordered_bits(), u64::MAX >> (64 - K::KEY_BITS));
    }
    macro_rules! check {
        ($compare:ident: $($type:ty),*) => { $(check(<$type>::$compare);)* };
    }
    check!(cmp: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
    check!(total_cmp: f16, bf16, f32, f64);
}
