//! Integer kernels. Those that take scalars compute in scalar registers.

use wavesmith_device::{assert_eq, prelude::*};

/// Alpha blending of bytes.
#[kernel(workgroup = 64)]
pub fn blend(x: &[u8], alpha: &[u8], out: Disjoint<u8>) {
    for (i, out) in out {
        let t = x[i] as u32 * alpha[i] as u32;
        *out = ((t + (t >> 8)) >> 8) as u8;
    }
}

/// A quotient and a remainder of 24 bits.
#[kernel(workgroup = 64)]
pub fn divide(x: &[u32], n: &[u8], out: Disjoint<[u32; 2]>) {
    for (i, out) in out {
        let (x, n) = (x[i] >> 8, n[i] as u32);
        *out = [x / n, x % n];
    }
}

/// Counts hashes in `n` buckets. The remainder needs no bounds check.
#[kernel(workgroup = 64)]
pub fn bucket(hash: &[u32], n: u8, table: &[Atomic<u32>]) {
    let table = &table[..n as usize];
    for i in grid::stride(hash.len()) {
        table[(hash[i] >> 8) as usize % table.len()].fetch_add(1, Relaxed);
    }
}

/// A quotient that fits only the wider type.
#[kernel(workgroup = 64)]
pub fn widened(a: &[i16], b: &[i16], out: Disjoint<i32>) {
    for (i, out) in out {
        *out = a[i] as i32 / b[i] as i32;
    }
}

/// The carry out of a sum whose high limb is a sum.
#[kernel(workgroup = 64)]
pub fn carry_out(x: &[[u32; 4]], out: Disjoint<[u64; 2]>) {
    for (i, out) in out {
        let [a, b, c, d] = x[i];
        let wide = u64::from(a.wrapping_add(b)) << 32 | u64::from(c);
        let (sum, overflow) = wide.overflowing_add(u64::from(d));
        *out = [sum, u64::from(overflow)];
    }
}

/// The same carry, from a constant that LLVM adds in another order.
#[kernel(workgroup = 64)]
pub fn carry_of_constant(x: &[[u32; 3]], out: Disjoint<[u64; 2]>) {
    for (i, out) in out {
        let [a, b, c] = x[i];
        let sum = (u64::from(a.wrapping_add(b)) << 32 | 9).wrapping_add(u64::from(c));
        *out = [sum, u64::from(sum < 9)];
    }
}

/// The high byte of a signed 16-bit value, which must not be extended to 32 bits.
#[kernel(workgroup = 64)]
pub fn shift_i16(a: i16, b: u32, expected: u32) {
    let a = a + work_item::rank() as i16;
    assert_eq!(b.wrapping_add(u32::from((a >> 8) as u16)), expected);
}

/// An `or` with a value whose high half is known to be ones.
#[kernel(workgroup = 64)]
pub fn or_ones(x: &[[i64; 3]], out: Disjoint<i64>) {
    for (i, out) in out {
        let [a, b, shift] = x[i];
        *out = b | (a | i64::MIN) >> (shift as u32 & 31 | 32);
    }
}

/// Two values shifted, clamped to bytes and packed.
#[kernel(workgroup = 64)]
pub fn shift_pack(a: i32, b: i32, shift: u32, expected: u32) {
    let byte = |x: i32| u32::from((x >> (shift & 31)).clamp(0, 255) as u8);
    assert_eq!(byte(a) | byte(b) << 8, expected);
}

/// Each byte's index times its leading zeros, which are all ones for zero.
#[kernel(workgroup = 64)]
pub fn narrow_count(bytes: Disjoint<u8>) {
    for (i, byte) in bytes {
        let zeros = if *byte == 0 { u8::MAX } else { byte.leading_zeros() as u8 };
        *byte = zeros.wrapping_mul(i as u8);
    }
}

/// Sorts rows. A branchless merge steps one pointer by a condition and another by its opposite.
#[kernel(workgroup = 64)]
pub fn sort(rows: Disjoint<[u32; 24]>) {
    for (_, row) in rows {
        row.sort_unstable();
    }
}

/// Two neighbours in a ring of 256, by signed offsets from its middle.
#[kernel(workgroup = 64)]
pub fn signed_offsets(table: &[u32], offsets: &[i8], out: Disjoint<[u32; 2]>) {
    let Some(table) = table.first_chunk::<256>() else { return };
    for (i, out) in out {
        let at = |offset: i8| table[(128 + offset as isize) as usize];
        *out = [at(offsets[i]), at(offsets[i].wrapping_add(1))];
    }
}

/// Counts the odd work-items from 64 on, by a mask that the compiler cannot foresee.
#[kernel(workgroup = 128)]
pub fn masked_id(masks: &[Slot<u32>], count: &[Atomic<u32>]) {
    let i = work_item::id().x;
    masks[i ^ 1].set((i as u32 + 1) & 1);
    workgroup::barrier();
    if i as u32 & (masks[i].get() << 6) != 0 {
        count[0].fetch_add(1, Relaxed);
    }
}
