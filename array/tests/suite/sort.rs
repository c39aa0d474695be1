//! Sorts. The reference is the standard library's stable sort, so equal bits in the result prove
//! order, stability and that it is a permutation.

use crate::scan::tiling;
use crate::support::{Case, Sample, cases, for_types, on_each_device};
use fastrand::Rng;
use wavesmith_algorithms::sort::tile_len;
use wavesmith_array::{Array, Cast, Complex, Context, Number, Real, bf16, f16};

/// The indices of the keys in NumPy's order: the zeros are equal, and NaN is last.
fn stable_order<T: Real>(keys: &[T]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..keys.len());
    order.sort_by(|&a, &b| {
        let (a, b) = (keys[a], keys[b]);
        a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
    });
    order
}

#[track_caller]
fn assert_in_order<T: Sample + Number>(actual: &Array<T>, input: &[T], order: &[usize]) {
    let actual = actual.to_vec().unwrap();
    assert_eq!(actual.len(), order.len());
    for (place, (got, &from)) in actual.iter().zip(order).enumerate() {
        assert!(
            bytemuck::bytes_of(got) == bytemuck::bytes_of(&input[from]),
            "{} {place} of {}: {got:?}, not {:?}",
            std::any::type_name::<T>(),
            order.len(),
            input[from]
        );
    }
}

/// Any key; or one of few, which differ only in their top bits; or a zero or NaN of either sign.
fn any_key<T: Sample + Real>(rng: &mut Rng) -> T {
    let top = |bits: u64| bytemuck::pod_read_unaligned(&bits.to_le_bytes()[8 - size_of::<T>()..]);
    match rng.u8(..8) {
        0..3 => top(rng.u64(..8) << 61),
        3 => top([u64::MAX, u64::MAX >> 1][rng.usize(..2)]),
        4 => [0.0, -0.0, f64::NAN, -f64::NAN][rng.usize(..4)].cast(),
        _ => T::any(rng),
    }
}

fn check_keys<T: Sample + Real>(gpu: &Context, rng: &mut Rng, len: usize, key: fn(&mut Rng) -> T) {
    let keys = Case::new(gpu, rng, &[len], key);
    let host = Vec::from_iter(keys.host.iter().copied());
    assert_in_order(&keys.view().sorted().unwrap(), &host, &stable_order(&host));
}

#[test]
fn keys_of_every_type_are_sorted() {
    fn check<T: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        for _ in 0..cases(1) {
            let len = rng.usize(2..28_000 / size_of::<T>().max(4) * 2);
            check_keys::<T>(gpu, rng, len, any_key);
        }
    }
    on_each_device(|gpu, rng| {
        for_types!(check(gpu, rng) for u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64);
    });
}

#[test]
fn lengths_around_a_tile_and_many_tiles_are_sorted() {
    on_each_device(|gpu, rng| {
        let tile = tile_len::<u16, ()>(tiling(gpu));
        for len in [0, 1, tile - 1, tile, tile + 1, 13 * tile + 77] {
            check_keys::<i16>(gpu, rng, len, any_key);
        }
        // Real keys that are equal to the filler of the last tile.
        check_keys(gpu, rng, tile + 9, |_| i16::MAX);
    });
}

#[test]
fn values_follow_their_keys_in_stable_order() {
    fn check<K: Sample + Real, V: Sample + Number>(gpu: &Context, rng: &mut Rng) {
        for _ in 0..cases(1) {
            let tile = tile_len::<u8, V>(tiling(gpu)).min(32_000 / size_of::<K>());
            let shape = [tile + rng.usize(1..tile / 2)];
            let (keys, values) =
                (Case::<K>::new(gpu, rng, &shape, any_key), Case::new(gpu, rng, &shape, V::any));
            let (new_keys, new_values) = keys.view().sorted_with(&values.view()).unwrap();
            let host = Vec::from_iter(keys.host.iter().copied());
            let order = stable_order(&host);
            assert_in_order(&new_keys, &host, &order);
            assert_in_order(&new_values, &Vec::from_iter(values.host.iter().copied()), &order);
        }
    }
    fn check_values<K: Sample + Real>(gpu: &Context, rng: &mut Rng) {
        check::<K, i8>(gpu, rng);
        check::<K, f16>(gpu, rng);
        check::<K, u32>(gpu, rng);
        check::<K, Complex<f32>>(gpu, rng);
        check::<K, Complex<f64>>(gpu, rng);
    }
    on_each_device(|gpu, rng| for_types!(check_values(gpu, rng) for i8, bf16, f32, i64));
}

#[test]
fn argsort_gives_the_stable_order() {
    on_each_device(|gpu, rng| {
        for len in [0, 700] {
            let keys = Vec::from_iter((0..len).map(|_| any_key::<f32>(rng)));
            let order = Array::from_slice(gpu, [len], &keys).unwrap().argsort().unwrap();
            assert!(order.to_vec().unwrap().iter().map(|&i| i as usize).eq(stable_order(&keys)));
        }
    });
}

#[test]
fn shapes_that_cannot_be_sorted_are_refused() {
    on_each_device(|gpu, _| {
        let table = Array::<u32>::zeros(gpu, [2, 3]).unwrap();
        let error = table.sorted().unwrap_err().to_string();
        assert!(error.contains("[2, 3]") && error.contains("reshape it to [6]"), "{error}");
        let (row, column) = (table.row(0).unwrap(), table.column(0).unwrap());
        let error = row.sorted_with(&column).unwrap_err().to_string();
        assert!(error.contains("[3] and [2]"), "{error}");
    });
}
