//! Kernels for the tests of the host runtime.
#![no_std]

use wavesmith_device::prelude::*;

/// `y += a * x`.
#[kernel(workgroup = 64)]
pub fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y += a * x[i];
    }
}

/// Adds `amount` to each element.
#[kernel(workgroup = 64)]
pub fn add(amount: u32, values: Disjoint<u32>) {
    for (_, value) in values {
        *value = value.wrapping_add(amount);
    }
}

/// The line and column of the lookup in [`gather`].
pub const GATHER_LOOKUP: (u32, u32) = (line!() + 6, 16);

/// `out[i] = table[indices[i]]`.
#[kernel(workgroup = 64)]
pub fn gather(indices: &[u32], table: &[u32], out: Disjoint<u32>) {
    for (i, out) in out {
        *out = table[indices[i] as usize];
    }
}

/// Panics in one of several ways, in work-item (1, 2, 3) of workgroup (2, 1, 0).
#[kernel]
pub fn fail(way: u32, start: usize, end: usize, values: &[u32], out: &[Slot<u32>]) {
    if work_item::id() == (1, 2, 3).into() && workgroup::id() == (2, 1, 0).into() {
        out[0].set(match way {
            0 => values[start..end].iter().fold(0, |all, value| all ^ value),
            1 => *values.get(start).expect("the start is inside"),
            2 => panic!("naïve"),
            _ => panic!("{start} is formatted"),
        });
    }
}

/// Writes the grid's workgroups, the workgroup's size and the bytes of dynamic LDS. Its static LDS
/// is 1024 bytes.
#[kernel(max_workgroup = 512)]
pub fn describe(out: Disjoint<usize>) {
    let (count, size, table) = (grid::workgroups(), workgroup::size(), lds!([usize; 128]));
    if work_item::rank() == 0 {
        let dynamic = lds::dynamic::<u8>().len();
        for (i, fact) in
            [count.x, count.y, count.z, size.x, size.y, size.z, dynamic].iter().enumerate()
        {
            table[i].set(*fact);
        }
    }
    workgroup::barrier();
    for (i, out) in out {
        *out = table[i].get();
    }
}

/// Writes its arguments, whose sizes and alignments differ.
#[kernel(workgroup = 64)]
pub fn echo(a: u8, b: u64, c: bool, d: [u16; 3], e: u128, out: Disjoint<u64>) {
    for (i, out) in out {
        *out = match i {
            0 => a.into(),
            1 => b,
            2 => c.into(),
            3 => d[2].into(),
            _ => (e >> 64) as u64,
        };
    }
}

#[unsafe(no_mangle)]
static VISITS: Atomic<u32> = Atomic::new(100);

/// Adds one to the static `VISITS` for each work-item.
#[kernel(workgroup = 64)]
pub fn visit() {
    VISITS.fetch_add(1, Relaxed);
}

/// Writes 1 through a pointer.
///
/// # Safety
/// The pointer is valid.
#[kernel(workgroup = 1)]
pub unsafe fn poke(target: *mut u32) {
    // SAFETY: the caller's contract.
    unsafe { target.write(1) }
}
