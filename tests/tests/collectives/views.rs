use crate::{Gpu, on_every_architecture};
use collectives_kernels::views::*;
use std::fmt::Debug;
use std::ops::BitXor;
use wavesmith::{Element, Grid, Module, Result, Slice, SliceMut};
use wavesmith_device::view::{PerWave, PerWorkItem, PerWorkgroup, ShapeError, Shaped};

/// Too small, too large, ragged, and along every axis.
pub(crate) fn grids() -> [Grid; 7] {
    [
        ((1, 1, 1), (1, 1, 1)),
        ((1, 1, 1), (256, 1, 1)),
        ((9, 1, 1), (100, 1, 1)),
        ((1, 3, 1), (1, 70, 1)),
        ((1, 1, 2), (1, 1, 33)),
        ((5, 4, 1), (16, 16, 1)),
        ((2, 3, 2), (7, 5, 3)),
    ]
    .map(|(count, size)| Grid::workgroups(count).with_workgroup(size))
}

#[test]
fn every_element_has_one_owner_in_any_grid() {
    on_every_architecture(|gpu| {
        for (grid, len) in grids().into_iter().flat_map(|grid| [0, 1, 65, 1500].map(|n| (grid, n)))
        {
            let mut out = gpu.zeros(len);
            mark_elements(&gpu.module, grid, &mut out).unwrap();
            assert!(out.download().unwrap().into_iter().eq(1..=len as u32), "{grid:?}");
        }
    });
}

#[test]
fn every_element_of_a_matrix_has_one_owner_in_any_grid() {
    type Launch = fn(&Module, Grid, Shaped<'_, u32>) -> Result<()>;
    let kernels: [Launch; 5] = [
        |module, grid, out| mark_matrix(module, grid, out),
        |module, grid, out| mark_rows::<PerWorkItem, _>(module, grid, out),
        |module, grid, out| mark_rows::<PerWave, _>(module, grid, out),
        |module, grid, out| mark_rows::<PerWorkgroup, _>(module, grid, out),
        |module, grid, out| mark_tiles(module, grid, out),
    ];
    on_every_architecture(|gpu| {
        for (rows, columns, stride) in [(0, 5, 5), (4, 0, 3), (1, 1, 1), (11, 70, 73), (67, 3, 3)] {
            let is_inside = |i: usize| i / stride < rows && i % stride < columns;
            let expected: Vec<_> = (0..rows * stride + 2)
                .map(|i| if is_inside(i) { mark(i / stride, i % stride) } else { 0 })
                .collect();
            for (number, launch) in kernels.iter().enumerate() {
                for grid in grids() {
                    let mut out = gpu.zeros(expected.len());
                    let shaped = Shaped::strided(&mut out, rows, columns, stride).unwrap();
                    launch(&gpu.module, grid, shaped).unwrap();
                    assert_eq!(out.download().unwrap(), expected, "kernel {number} on {grid:?}");
                }
            }
        }
    });
}

#[test]
fn a_shape_that_overlaps_or_overruns_is_refused() {
    let gpu = wavesmith_tests::kernels::device(wavesmith::Arch::DEFAULT);
    let mut buffer = gpu.zeros::<f32>(100).unwrap();
    let mut refusal =
        |rows, columns, stride| Shaped::strided(&mut buffer, rows, columns, stride).err();
    assert_eq!(refusal(10, 10, 10), None);
    assert_eq!(refusal(2, 10, 90), None);
    assert_eq!(refusal(1, 100, 0), None);
    assert_eq!(refusal(2, 10, 9), Some(ShapeError::RowsOverlap { columns: 10, row_stride: 9 }));
    assert_eq!(
        refusal(2, 10, 91).unwrap().to_string(),
        "2 rows of 10 columns span 101 elements, but the buffer has 100; \
         pass a longer buffer or a smaller shape"
    );
    // These wrap to a small number in 64 bits.
    assert!(refusal((1 << 32) + 1, 1, 1 << 32).is_some());
    assert!(refusal(usize::MAX, usize::MAX, usize::MAX).is_some());
}

#[test]
fn arrays_are_loaded_and_stored_whole_or_ragged() {
    on_every_architecture(|gpu| {
        for (len, columns) in [(6, 7), (9, 6), (4, 6), (6, 5), (0, 1)] {
            let (x, mut out) = (gpu.upload(&vec![5; len]), gpu.upload(&vec![1; 9 * columns]));
            let shaped = Shaped::new(&mut out, 9, columns).unwrap();
            add_to_row_starts(&gpu.module, grids()[1], &x, shaped).unwrap();
            let row = (0..columns).map(|column| if column < len.min(6) { 6 } else { 1 });
            assert_eq!(out.download().unwrap(), row.collect::<Vec<_>>().repeat(9));
        }
    });
}

fn check_chunks<T: Element + BitXor<Output = T> + PartialEq + Debug>(
    gpu: &mut Gpu,
    value: fn(&mut fastrand::Rng) -> T,
    launch: fn(&Module, Grid, &Slice<'_, T>, &mut SliceMut<'_, T>) -> Result<()>,
) {
    let (x, y) = (gpu.generate(1100, value), gpu.generate(1100, value));
    let input = gpu.upload(&x);
    // Where each of the two starts, and their length.
    let cases =
        [(0, 0, 0), (0, 1, 2), (1, 1, 3), (2, 3, 17), (0, 15, 33), (5, 0, 1024), (3, 2, 1001)];
    for (from, to, len) in cases {
        let mut expected = y.clone();
        (0..len).for_each(|i| expected[to + i] = y[to + i] ^ x[from + i]);
        for grid in grids() {
            let (x, mut y) = (input.slice(from..from + len).unwrap(), gpu.upload(&y));
            launch(&gpu.module, grid, &x, &mut y.slice_mut(to..to + len).unwrap()).unwrap();
            assert_eq!(y.download().unwrap(), expected, "{len} from {from} to {to} on {grid:?}");
        }
    }
}

#[test]
fn chunks_cover_a_slice_of_any_length_and_alignment() {
    on_every_architecture(|gpu| {
        check_chunks(gpu, |r| r.u32(..), |module, grid, x, y| xor_words(module, grid, x, y));
        check_chunks(gpu, |r| r.u8(..), |module, grid, x, y| xor_bytes(module, grid, x, y));
        check_chunks(gpu, |r| r.bool(), |module, grid, x, y| xor_flags(module, grid, x, y));
    });
}

#[test]
fn chunks_move_128_bits_at_a_time() {
    on_every_architecture(|gpu| {
        let (words, bytes) = (gpu.zeros(1024), gpu.zeros(4096));
        let (mut out_words, mut out_bytes) = (gpu.zeros(1024), gpu.zeros(4096));
        gpu.counters();
        xor_words(&gpu.module, grids()[1], &words, &mut out_words).unwrap();
        xor_bytes(&gpu.module, grids()[1], &bytes, &mut out_bytes).unwrap();
        if let Some(counters) = gpu.counters() {
            for traffic in [counters.global_loads, counters.global_stores] {
                assert_eq!(traffic.bytes, traffic.instructions * 16 * gpu.wave as u64);
            }
        }
    });
}

#[test]
fn a_transpose_goes_through_lds_tile_by_tile() {
    on_every_architecture(|gpu| {
        let (rows, columns) = (70, 33);
        let (x, mut out) = (gpu.generate(rows * columns, |r| r.u32(..)), gpu.zeros(rows * columns));
        let shaped = Shaped::new(&mut out, columns, rows).unwrap();
        transpose(&gpu.module, Grid::workgroups((2, 2)), &gpu.upload(&x), shaped).unwrap();
        let expected = (0..rows * columns).map(|i| x[i % rows * columns + i / rows]);
        assert_eq!(out.download().unwrap(), expected.collect::<Vec<_>>());
    });
}
