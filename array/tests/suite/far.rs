//! The tiled algorithms past 2^32 elements. A small buffer stands for the end of a huge one, and a
//! few workgroups take up the work as if all before it were done. An index cut to 32 bits would
//! reach memory that does not exist.

use crate::KERNELS;
use crate::scan::tiling;
use crate::support::on_each_device;
use wavesmith::{Buffer, Grid, Memory, MemoryMut};
use wavesmith_algorithms::multiply::{Factor, Product, tile_side};
use wavesmith_algorithms::select::{self, FilterKernel};
use wavesmith_algorithms::{scan, sort};
use wavesmith_array::Context;
use wavesmith_array_test_kernels::predicates::Above;
use wavesmith_array_test_kernels::tiled::{carry_forward, multiply_longs, scatter_longs};
use wavesmith_device::launch::Region;

const FAR: usize = 1 << 32;

/// A buffer that claims more elements before and after its own.
struct Padded<T> {
    buffer: Buffer<T>,
    before: usize,
    after: usize,
}

// SAFETY: it breaks the promise for the padding, which the tests keep their kernels out of.
unsafe impl<T: wavesmith::Element> Memory<T> for Padded<T> {
    fn region(&self) -> Region<'_, T> {
        let (own, memory) = self.buffer.region().for_reading();
        let start = own.start.wrapping_sub(self.before) as u64;
        Region::new(start, self.before + own.len + self.after, memory.unwrap().owner)
    }
}

// SAFETY: it owns its buffer.
unsafe impl<T: wavesmith::Element> MemoryMut<T> for Padded<T> {}

fn after<T: wavesmith::Element>(gpu: &Context, before: usize, elements: &[T]) -> Padded<T> {
    Padded { buffer: gpu.device().upload(elements).unwrap(), before, after: 0 }
}

/// The state of a look-back once `done` of its tiles, in whole groups, have published. `totals`
/// has the words of a running total, and then of each later group's own.
fn resumed<const N: usize>(
    gpu: &Context,
    len: usize,
    (done, tiles): (usize, usize),
    totals: &[[u32; N]],
) -> Buffer<u64> {
    let mut state = vec![0; len];
    state[0] = done as u64;
    let records = &mut state[1 + (tiles + done / 32 - totals.len()) * N..];
    for (index, &part) in totals.as_flattened().iter().enumerate() {
        let kind = if index < N { 2 } else { 1 };
        records[index] = kind << 32 | u64::from(part);
    }
    gpu.device().upload(&state).unwrap()
}

#[test]
fn a_scan_continues() {
    on_each_device(|gpu, _| {
        let tile = scan::tile_len::<u32>(tiling(gpu));
        let (done, mut x) = (FAR / tile, vec![0; tile + 5]);
        x[100] = 8;
        let totals = [[5], [6], [7], [0]];
        let mut state = resumed(gpu, scan::state_len::<u32>(done + 2), (done, done + 2), &totals);
        let (input, mut out) = (after(gpu, FAR, &x), after(gpu, FAR, &x));
        let module = gpu.module(&KERNELS).unwrap();
        carry_forward(&module, Grid::workgroups(2), &input, &mut out, &mut state).unwrap();
        assert!(out.buffer.download().unwrap() == [vec![7; 100], vec![8; tile - 95]].concat());
    });
}

#[test]
fn a_filter_counts_on() {
    on_each_device(|gpu, rng| {
        let tile = select::tile_len::<f32>(tiling(gpu));
        let (done, x) = (FAR / tile, Vec::from_iter((0..tile + 5).map(|_| rng.f32())));
        let expected = Vec::from_iter(x.iter().copied().filter(|&x| x > 0.5));
        // Three of the earlier elements failed, so the count passes 2^32 within these tiles.
        let totals = [[u32::MAX - 32, 0], [10, 0], [20, 0]];
        let mut state = resumed(gpu, select::state_len(done + 2), (done, done + 2), &totals);
        let (x, mut out) = (after(gpu, FAR, &x), after(gpu, FAR - 3, &vec![0.0; expected.len()]));
        let (module, mut count) = (gpu.module(&KERNELS).unwrap(), gpu.device().zeros(1).unwrap());
        Above::launch(&module, Grid::workgroups(2), &x, 0.5, &mut out, &mut count, &mut state)
            .unwrap();
        assert_eq!(count.download().unwrap(), [(FAR - 3 + expected.len()) as u64]);
        assert!(out.buffer.download().unwrap() == expected);
    });
}

#[test]
fn a_sort_scatters_far() {
    on_each_device(|gpu, rng| {
        let len = 2 * sort::tile_len::<u64, ()>(tiling(gpu));
        let mut keys = Vec::from_iter((0..len).map(|_| rng.u64(..)));
        // The first pass has a ticket, and then where each digit starts.
        let (mut state, first) = (vec![0; sort::state_len::<u64>(2)], FAR - len / 2);
        for (digit, start) in (0..=u8::MAX).zip(&mut state[1..]) {
            *start = (first + keys.iter().filter(|&&key| (key as u8) < digit).count()) as u64;
        }
        let mut state = gpu.device().upload(&state).unwrap();
        let input = Padded { after: first, ..after(gpu, 0, &keys) };
        let (module, mut out) = (gpu.module(&KERNELS).unwrap(), after(gpu, first, &keys));
        let pass = sort::Pass { order: sort::KeyOrder::of::<u64>(), byte: 0 };
        scatter_longs(&module, Grid::workgroups(2), pass, &input, &mut out, &mut state).unwrap();
        keys.sort_by_key(|&key| key as u8);
        assert!(out.buffer.download().unwrap() == keys);
    });
}

#[test]
fn a_product_has_far_rows() {
    on_each_device(|gpu, _| {
        let (a, b) = (after(gpu, 2 * FAR, &[1, 2, 3, 4]), after(gpu, 0, &[1, 10, 100, 2, 20, 200]));
        let factor = |line_stride, depth_stride| Factor {
            offset: 0,
            batch_stride: 0,
            line_stride,
            depth_stride,
        };
        let product = Product {
            a: factor(2, 1),
            b: factor(1, 3),
            rows: FAR + 2,
            columns: 3,
            depth: 2,
            odd_one: [0, 2],
            origin: [0, FAR / tile_side::<i64>(), 0],
        };
        let (module, mut out) = (gpu.module(&KERNELS).unwrap(), after(gpu, 3 * FAR, &[0; 6]));
        // SAFETY: the one tile has the two rows that exist.
        unsafe { multiply_longs(&module, Grid::workgroups(1), product, &a, &b, &mut out) }.unwrap();
        assert_eq!(out.buffer.download().unwrap(), [5, 50, 500, 11, 110, 1100]);
    });
}
