use crate::{Gpu, on_every_architecture};
use collectives_kernels::scans::*;
use fastrand::Rng;
use std::fmt::Debug;
use wavesmith::{Grid, Result};
use wavesmith_device::f16;
use wavesmith_device::launch::Instantiated;

/// The CPU's idea of a [`Case`].
trait Reference: Case + Debug {
    /// A value for the participant of this rank. No order of combining them rounds.
    fn generate(random: &mut Rng, rank: usize) -> Self;
    fn combine(self, right: Self) -> Self;
}

macro_rules! references {
    ($($type:ty: $generate:expr, $combine:expr;)*) => {$(
        impl Reference for $type {
            fn generate(random: &mut Rng, rank: usize) -> Self {
                let generate: fn(&mut Rng, usize) -> Self = $generate;
                generate(random, rank)
            }

            fn combine(self, right: Self) -> Self {
                let combine: fn(Self, Self) -> Self = $combine;
                combine(self, right)
            }
        }
    )*};
}

/// Now and then one of `rare`.
fn mostly<T: Copy>(usual: T, rare: &[T], random: &mut Rng) -> T {
    rare.get(random.usize(..40 * rare.len())).copied().unwrap_or(usual)
}

references! {
    u32: |r, _| r.u32(..), u32::wrapping_add;
    f64: |r, _| mostly(r.i32(..).into(), &[f64::INFINITY, f64::NAN], r), |a, b| a + b;
    f16: |r, _| f16::from(r.u8(1..16)), |a, b| a + b;
    u8: |r, _| r.u8(..) | 1, u8::wrapping_mul;
    i64: |r, _| mostly(r.i64(..), &[i64::MIN, i64::MAX], r), i64::min;
    f32: |r, _| mostly(-1.0 - r.f32(), &[f32::NAN, f32::NEG_INFINITY, f32::MAX], r),
        |a, b| if a.is_nan() || b.is_nan() { f32::NAN } else { a.max(b) };
    u16: |r, _| mostly(!0, &[!(1 << r.u8(..16)); 8], r), |a, b| a & b;
    i16: |r, _| mostly(0, &[1 << r.u8(..16); 8], r), |a, b| a | b;
    i32: |r, _| r.i32(..), |a, b| a ^ b;
    Affine: |r, _| Affine { scale: r.u16(..) | 1, shift: [r.u16(..), r.u16(..)] }, |a, b| {
        let apply = |f: Affine, i: usize, x: u16| f.scale.wrapping_mul(x).wrapping_add(f.shift[i]);
        let shift = [0, 1].map(|i| apply(b, i, apply(a, i, 0)));
        Affine { scale: a.scale.wrapping_mul(b.scale), shift }
    };
    Span: |_, rank| Span { start: rank as u32, end: rank as u32 + 1 },
        |a, b| Span { start: a.start, end: b.end };
}

fn prefixes<T: Reference>(values: &[T]) -> Vec<T> {
    let mut prefixes = values.to_vec();
    for i in 1..values.len() {
        prefixes[i] = prefixes[i - 1].combine(values[i]);
    }
    prefixes
}

/// Launches a kernel on made-up values, and checks each team of indices on its own.
fn check<T: Reference>(
    gpu: &mut Gpu,
    len: usize,
    teams: &[Vec<usize>],
    launch: impl FnOnce(&Gpu, &wavesmith::Buffer<T>, T, &mut wavesmith::Buffer<[T; 4]>) -> Result<()>,
) {
    let first = T::generate(&mut gpu.random, 9999);
    let (mut x, mut expected) = (vec![first; len], vec![[T::zeroed(); 4]; len]);
    for team in teams {
        let values: Vec<_> = (0..team.len()).map(|i| T::generate(&mut gpu.random, i)).collect();
        let prefixes = prefixes(&values);
        for (rank, &i) in team.iter().enumerate() {
            let total = prefixes[team.len() - 1];
            let before = rank.checked_sub(1).map_or(first, |rank| prefixes[rank]);
            (x[i], expected[i]) = (values[rank], [total, prefixes[rank], before, total]);
        }
    }
    let mut out = gpu.zeros(len);
    launch(gpu, &gpu.upload(&x), first, &mut out).unwrap();
    for (i, (got, expected)) in out.download().unwrap().iter().zip(expected).enumerate() {
        // As text, so that NaN equals NaN.
        assert_eq!(format!("{got:?}"), format!("{expected:?}"), "element {i} of {teams:?}");
    }
}

/// The indices on one side of a branch, in each run of `width` of each workgroup.
fn teams(sides: &[bool], side: bool, workgroup: usize, width: usize) -> Vec<Vec<usize>> {
    let indices: Vec<_> = (0..sides.len()).collect();
    let runs = indices.chunks(workgroup).flat_map(|workgroup| workgroup.chunks(width));
    runs.map(|run| run.iter().copied().filter(|&i| sides[i] == side).collect()).collect()
}

fn check_waves<T: Reference>(gpu: &mut Gpu)
where
    wave_scans: Instantiated<(T,)>,
{
    let shapes = [1, 31, 32, 33, 63, 64, 65].map(|len| (len, 128));
    for (len, workgroup) in shapes.into_iter().chain([(200, 100)]) {
        for sides in gpu.sides(len) {
            let teams = [true, false].map(|side| teams(&sides, side, workgroup, gpu.wave)).concat();
            let grid = Grid::covering(len).with_workgroup(workgroup);
            check::<T>(gpu, len, &teams, |gpu, x, first, out| {
                wave_scans(&gpu.module, grid, x, &gpu.upload(&sides), first, out)
            });
        }
    }
}

#[test]
fn named_operators_combine_the_active_lanes() {
    on_every_architecture(|gpu| {
        check_waves::<u32>(gpu);
        check_waves::<f64>(gpu);
        check_waves::<f16>(gpu);
        check_waves::<u8>(gpu);
        check_waves::<i64>(gpu);
        check_waves::<f32>(gpu);
        check_waves::<u16>(gpu);
        check_waves::<i16>(gpu);
        check_waves::<i32>(gpu);
    });
}

#[test]
fn a_users_operator_sees_only_neighbouring_runs_in_order() {
    on_every_architecture(|gpu| {
        check_waves::<Affine>(gpu);
        check_waves::<Span>(gpu);
    });
}

fn check_segments<T: Reference>(gpu: &mut Gpu)
where
    segment_scans: Instantiated<(T,)>,
{
    for width in [1, 8, 16, 32] {
        for sides in gpu.sides(107) {
            let grid = Grid::workgroups(1).with_workgroup(107);
            check::<T>(gpu, 107, &teams(&sides, true, 107, width), |gpu, x, first, out| {
                segment_scans(&gpu.module, grid, width, x, &gpu.upload(&sides), first, out)
            });
        }
    }
}

#[test]
fn each_segment_is_a_wave_of_its_own() {
    on_every_architecture(|gpu| {
        check_segments::<u32>(gpu);
        check_segments::<Affine>(gpu);
        check_segments::<Span>(gpu);
    });
}

/// Three tiles for two workgroups, so one of them goes round twice.
fn three_tiles(workgroup: usize) -> Vec<Vec<usize>> {
    teams(&vec![true; 3 * workgroup], true, workgroup, workgroup)
}

fn check_workgroups<T: Reference>(gpu: &mut Gpu)
where
    workgroup_scans: Instantiated<(T,)>,
{
    let flat = [1, 31, 32, 33, 63, 64, 65, 100, 256, 320, 576, 1000, 1024].map(|len| (len, 1, 1));
    for (x, y, z) in flat.into_iter().chain([(16, 8, 1), (7, 5, 3)]) {
        let (len, grid) = (x * y * z, Grid::workgroups(2).with_workgroup((x, y, z)));
        check::<T>(gpu, 3 * len, &three_tiles(len), |gpu, x, first, out| {
            workgroup_scans(&gpu.module, grid, x, first, out)
        });
    }
}

#[test]
fn workgroups_of_any_shape_reduce_and_scan() {
    on_every_architecture(|gpu| {
        check_workgroups::<u32>(gpu);
        check_workgroups::<f32>(gpu);
        check_workgroups::<Affine>(gpu);
        check_workgroups::<Span>(gpu);
    });
}

#[test]
fn workgroups_of_a_fixed_size_reduce_and_scan() {
    fn check_256<T: Reference>(gpu: &mut Gpu)
    where
        workgroup_scans_of_256: Instantiated<(T,)>,
    {
        check::<T>(gpu, 3 * 256, &three_tiles(256), |gpu, x, first, out| {
            workgroup_scans_of_256(&gpu.module, Grid::workgroups(2), x, first, out)
        });
    }
    on_every_architecture(|gpu| {
        check_256::<f64>(gpu);
        check_256::<u8>(gpu);
        check_256::<Span>(gpu);
    });
}

#[test]
fn the_shorthands_agree_with_the_cpu() {
    on_every_architecture(|gpu| {
        let x = gpu.generate(96, |random| Affine::generate(random, 0));
        let initial = Affine::generate(&mut gpu.random, 0);
        let (mut out, mut sums) = (gpu.zeros(96), gpu.zeros(96));
        shorthands(&gpu.module, Grid::workgroups(1), &gpu.upload(&x), initial, &mut out, &mut sums)
            .unwrap();
        let (out, sums) = (out.download().unwrap(), sums.download().unwrap());
        let scans = |start: usize, i: usize| {
            let exclusive = x[start..i].iter().copied().fold(initial, Affine::combine);
            [prefixes(&x[start..])[i - start], exclusive]
        };
        let sum = |x: &[Affine]| x.iter().map(|x| u32::from(x.scale)).sum::<u32>();
        for i in 0..96 {
            let start = i / gpu.wave * gpu.wave;
            assert_eq!(out[i][..], [scans(start, i), scans(0, i)].concat(), "work-item {i}");
            assert_eq!(sums[i], [sum(&x[start..96.min(start + gpu.wave)]), sum(&x)]);
        }
    });
}

#[test]
fn workgroups_vote_and_broadcast() {
    on_every_architecture(|gpu| {
        for len in [1, 33, 64, 100, 1024] {
            let (grid, speaker) = (Grid::workgroups(1).with_workgroup(len), len * 2 / 3);
            for votes in gpu.sides(len) {
                let mut out = gpu.zeros(len);
                workgroup_votes(&gpu.module, grid, &gpu.upload(&votes), speaker, &mut out).unwrap();
                let count = votes.iter().filter(|&&vote| vote).count();
                let expected = [count, (count > 0).into(), (count == len).into(), speaker];
                assert_eq!(out.download().unwrap(), vec![expected; len]);
            }
        }
        let grid = Grid::workgroups(1).with_workgroup(8);
        workgroup_votes(&gpu.module, grid, &gpu.zeros(8), 8, &mut gpu.zeros(8)).unwrap();
        assert!(gpu.panic_message().contains("no work-item of that rank"));
    });
}
