//! Containers of a fixed capacity, and flags.

use crate::data::{Data, digest, mix};
use arrayvec::ArrayVec;
use heapless::binary_heap::{BinaryHeap, Max};
use heapless::index_map::FnvIndexMap;

cases!(heapless_nearest, heapless_counts, arrayvec_hull, bitflags_cells);

fn heapless_nearest(seed: u64) -> u64 {
    let (mut data, mut nearest) = (Data(seed), BinaryHeap::<(u32, u8), Max, 8>::new());
    for point in 0..5 + data.below(30) as u8 {
        if nearest.is_full() {
            nearest.pop();
        }
        nearest.push((data.word() as u32, point)).unwrap();
    }
    digest(core::iter::from_fn(|| nearest.pop()).map(|(_, point)| point))
}

fn heapless_counts(seed: u64) -> u64 {
    let (mut data, mut counts) = (Data(seed), FnvIndexMap::<u16, u32, 16>::new());
    let mut window = heapless::Deque::<u16, 6>::new();
    for _ in 0..30 {
        if window.is_full() {
            counts.swap_remove(&window.pop_front().unwrap());
        }
        let key = data.below(12) as u16;
        window.push_back(key).unwrap();
        *counts.entry(key).or_insert(0).unwrap() += 1;
    }
    digest(counts.iter().map(|(&key, &count)| u32::from(key) << 16 | count))
}

/// The lower convex hull of points from left to right.
fn arrayvec_hull(seed: u64) -> u64 {
    let (mut data, mut hull) = (Data(seed), ArrayVec::<(i32, i32), 24>::new());
    for x in 0..24 {
        let y = data.below(100) as i32;
        while let [.., a, b] = hull[..]
            && (b.0 - a.0) * (y - a.1) <= (b.1 - a.1) * (x - a.0)
        {
            hull.pop();
        }
        hull.push((x, y));
    }
    hull.retain(|point| point.1 % 5 != 0);
    digest(hull.drain(..).map(|(x, y)| (100 * x + y) as u32))
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct Cell: u8 {
        const WALL = 1;
        const FLUID = 2;
        const INLET = 8;
        const OUTLET = 64;
    }
}

fn bitflags_cells(seed: u64) -> u64 {
    let [own, left, right] = Data(seed).bytes().map(Cell::from_bits_truncate);
    let mut next = own | (left & right);
    next.set(Cell::FLUID, left.intersects(Cell::FLUID | Cell::INLET) && !own.contains(Cell::WALL));
    let names = next.iter_names().flat_map(|(name, _)| name.bytes());
    mix(digest(names), (!left ^ right).bits().into())
}
