//! Each collective against plain Rust.

use super::{marked, on_ranks};
use wavesmith::{Communicator, Reducible, Reduction, Result};
use wavesmith_device::number::{Cast, bf16, f16};

/// Up to past the sizes at which RCCL changes its protocol and cuts a buffer in pieces.
const LENGTHS: [usize; 5] = [0, 1, 7, 1025, 600_011];

fn sum_of_marks(size: usize, len: usize) -> Vec<u32> {
    let add = |sums: Vec<u32>, rank| {
        Vec::from_iter(sums.iter().zip(marked(rank, len)).map(|(sum, mark)| sum.wrapping_add(mark)))
    };
    (0..size).fold(vec![0; len], add)
}

/// The values are small enough that every sum and product is exact, or wraps.
fn reduces<T: Reducible + Cast>(ranks: &Communicator, values: &[i64], rounding: f64) -> Result<()> {
    let of = |rank: usize| {
        let mut rng = fastrand::Rng::with_seed(rank as u64);
        Vec::from_iter((0..67).map(|_| values[rng.usize(..values.len())]))
    };
    let (gpu, all) = (ranks.device(), Vec::from_iter((0..ranks.size()).map(of)));
    let from = gpu.upload(&Vec::from_iter(of(ranks.rank()).into_iter().map(Cast::cast::<T>)))?;
    let mut to = gpu.zeros(from.len())?;
    for reduction in
        [Reduction::Sum, Reduction::Product, Reduction::Min, Reduction::Max, Reduction::Average]
    {
        ranks.all_reduce(&from, &mut to, reduction)?;
        for (at, found) in to.download()?.into_iter().enumerate() {
            let column = all.iter().map(|values| values[at]);
            let wrapped = |value: i64| value.cast::<T>().cast::<f64>();
            let mean = wrapped(column.clone().sum()) / all.len() as f64;
            let (expected, tolerance) = match reduction {
                Reduction::Sum => (wrapped(column.sum()), 0.0),
                Reduction::Product => (wrapped(column.fold(1, i64::wrapping_mul)), 0.0),
                Reduction::Min => (wrapped(column.min().unwrap()), 0.0),
                Reduction::Max => (wrapped(column.max().unwrap()), 0.0),
                _ if rounding == 0.0 => (mean.trunc(), 0.0),
                _ => (mean, 8.0 * rounding),
            };
            let (found, name) = (found.cast::<f64>(), std::any::type_name::<T>());
            assert!(
                (found - expected).abs() <= tolerance,
                "{reduction:?} of {name}: {found}, not {expected}"
            );
        }
    }
    Ok(())
}

#[test]
fn every_reduction_of_every_type() {
    on_ranks(|ranks| {
        let floats = [-2, -1, 1, 2, 4];
        reduces::<i8>(ranks, &[-128, -7, -1, 3, 100], 0.0)?;
        reduces::<u8>(ranks, &[1, 3, 7, 130, 255], 0.0)?;
        reduces::<i32>(ranks, &[i32::MIN.into(), -7, -1, 3, 2_000_000_001], 0.0)?;
        reduces::<u32>(ranks, &[1, 3, 7, 3_000_000_001], 0.0)?;
        reduces::<i64>(ranks, &[-(1 << 40) - 1, -7, 3, (1 << 40) + 3], 0.0)?;
        reduces::<u64>(ranks, &[1, 3, 7, (1 << 40) + 3], 0.0)?;
        reduces::<f16>(ranks, &floats, f16::EPSILON.into())?;
        reduces::<bf16>(ranks, &floats, bf16::EPSILON.into())?;
        reduces::<f32>(ranks, &floats, f32::EPSILON.into())?;
        reduces::<f64>(ranks, &floats, f64::EPSILON)
    });
}

#[test]
fn all_reduce_of_any_length_in_place_or_not() {
    on_ranks(|ranks| {
        for len in LENGTHS {
            let (gpu, expected) = (ranks.device(), sum_of_marks(ranks.size(), len));
            let (mut from, mut to) = (gpu.upload(&marked(ranks.rank(), len))?, gpu.zeros(len)?);
            ranks.all_reduce(&from, &mut to, Reduction::Sum)?;
            assert!(to.download()? == expected && from.download()? == marked(ranks.rank(), len));
            ranks.all_reduce_in_place(&mut from, Reduction::Sum)?;
            assert!(from.download()? == expected, "{len}");
        }
        Ok(())
    });
}

#[test]
fn hundreds_of_calls_need_no_wait_between_them() {
    on_ranks(|ranks| {
        let mut values = ranks.device().upload(&marked(ranks.rank(), 200))?;
        for at in 0..200 {
            ranks.all_reduce_in_place(&mut values.slice_mut(at..=at)?, Reduction::Sum)?;
        }
        assert_eq!(values.download()?, sum_of_marks(ranks.size(), 200));
        Ok(())
    });
}

#[test]
fn reduce_writes_only_on_the_root() {
    on_ranks(|ranks| {
        let gpu = ranks.device();
        for (root, len) in (0..ranks.size()).rev().cycle().zip(LENGTHS) {
            let from = gpu.upload(&marked(ranks.rank(), len))?;
            let mut to = gpu.upload(&vec![9; if ranks.rank() == root { len } else { len % 2 }])?;
            ranks.reduce(&from, &mut to, Reduction::Sum, root)?;
            let expected = if ranks.rank() == root {
                sum_of_marks(ranks.size(), len)
            } else {
                vec![9; len % 2]
            };
            assert!(to.download()? == expected, "{len} to {root}");
        }
        Ok(())
    });
}

#[test]
fn broadcast_moves_any_plain_type_from_any_root() {
    on_ranks(|ranks| {
        for (root, len) in (0..ranks.size()).rev().cycle().zip(LENGTHS) {
            let of = |rank| {
                Vec::from_iter(marked(rank, len).iter().map(|&it| [it as u8, (it >> 8) as u8, 7]))
            };
            let mut buffer = ranks.device().upload(&of(ranks.rank()))?;
            ranks.broadcast(&mut buffer, root)?;
            assert!(buffer.download()? == of(root), "{len} from {root}");
        }
        Ok(())
    });
}

#[test]
fn all_gather_and_reduce_scatter_go_by_rank() {
    on_ranks(|ranks| {
        let (gpu, rank, size) = (ranks.device(), ranks.rank(), ranks.size());
        for len in LENGTHS.map(|len| len.min(70_001)) {
            let (mut share, mut whole) = (gpu.upload(&marked(rank, len))?, gpu.zeros(size * len)?);
            ranks.all_gather(&share, &mut whole)?;
            assert!(whole.download()? == Vec::from_iter((0..size).flat_map(|it| marked(it, len))));
            whole.copy_from_host(&marked(rank, size * len))?;
            ranks.reduce_scatter(&whole, &mut share, Reduction::Sum)?;
            assert!(share.download()? == sum_of_marks(size, size * len)[rank * len..][..len]);
        }
        Ok(())
    });
}

#[test]
fn slices_at_odd_addresses_leave_their_surroundings_alone() {
    on_ranks(|ranks| {
        let mut bytes = ranks.device().upload(&[ranks.rank() as u8 + 1; 40])?;
        let (from, mut to) = bytes.split_at_mut(20)?;
        ranks.all_reduce(&from.slice(1..18)?, &mut to.slice_mut(2..19)?, Reduction::Max)?;
        drop((from, to));
        let mut expected = [ranks.rank() as u8 + 1; 40];
        expected[22..39].fill(ranks.size() as u8);
        assert_eq!(bytes.download()?, expected);
        Ok(())
    });
}

#[test]
fn every_rank_gets_the_same_rounded_sum() {
    on_ranks(|ranks| {
        let (gpu, mut rng) = (ranks.device(), fastrand::Rng::with_seed(ranks.rank() as u64));
        let mut sums = gpu.upload(&Vec::from_iter((0..500).map(|_| rng.f32() - 0.5)))?;
        let mut all = gpu.zeros(500 * ranks.size())?;
        ranks.all_reduce_in_place(&mut sums, Reduction::Sum)?;
        ranks.all_gather(&sums, &mut all)?;
        assert_eq!(all.download()?, sums.download()?.repeat(ranks.size()));
        Ok(())
    });
}
