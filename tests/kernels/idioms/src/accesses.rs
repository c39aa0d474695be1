//! Reading with a default, copying out of a slice, and making arrays.

// The crate has no `bytemuck` of its own, so this tests the derives on both sides.
use wavesmith_device::bytemuck::{Pod, Zeroable, cast_slice};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    low: [u32; 3],
    high: [u32; 3],
    children: [u32; 2],
    payload: [u32; 24],
}

pairs! {
    |x, at, n, out|

    captured_default: {
        let centre = x[at];
        let near = |i: usize| x.get(i).copied().unwrap_or(centre);
        out.add(near(at.wrapping_sub(50)) + near(at * n))
    } {
        let (centre, i, j) = (x[at], at.wrapping_sub(50), at * n);
        out.add(if i < x.len() { x[i] } else { centre } + if j < x.len() { x[j] } else { centre })
    }
    captured_default_in_a_loop: {
        let centre = x[at];
        let near = |i: usize| x.get(i).copied().unwrap_or(centre);
        for k in 0..n { out.add(near(at * k)) }
    } {
        let centre = x[at];
        for k in 0..n { out.add(if at * k < x.len() { x[at * k] } else { centre }) }
    }
    captured_default_of_a_stencil: {
        let (row, column, centre) = (at / n, at % n, x[at]);
        let near = |down: isize, across: isize| {
            let i = row.wrapping_add_signed(down).wrapping_mul(n).wrapping_add(column.wrapping_add_signed(across));
            x.get(i).copied().unwrap_or(centre)
        };
        out.add(near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1))
    } {
        let (row, column, centre) = (at / n, at % n, x[at]);
        let mut sum = 0;
        for (down, across) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
            let i = row.wrapping_add_signed(down).wrapping_mul(n).wrapping_add(column.wrapping_add_signed(across));
            sum += if i < x.len() { x[i] } else { centre };
        }
        out.add(sum)
    }
    captured_alternative: {
        let centre = x[at];
        let near = |i: usize| if i < x.len() { x[i] } else { centre };
        for k in 0..n { out.add(near(at * k)) }
    } {
        let centre = x[at];
        for k in 0..n { out.add(if at * k < x.len() { x[at * k] } else { centre }) }
    }
    borrowed_local: {
        let centre = x[at];
        for k in 0..n { out.add(*x.get(at * k).unwrap_or(&centre)) }
    } {
        let centre = x[at];
        for k in 0..n { out.add(if at * k < x.len() { x[at * k] } else { centre }) }
    }
    borrowed_default: {
        for k in 0..n { out.add(*x.get(at * k).unwrap_or(&7)) }
    } {
        for k in 0..n { out.add(if at * k < x.len() { x[at * k] } else { 7 }) }
    }
    copied_struct: {
        let node: Node = cast_slice(x)[at % 32];
        for axis in 0..3 { out.add(node.high[axis] ^ node.low[axis]) }
    } {
        let node: &Node = &cast_slice(x)[at % 32];
        for axis in 0..3 { out.add(node.high[axis] ^ node.low[axis]) }
    }
    array_from_fn: {
        let row: [u32; 8] = core::array::from_fn(|k| x[at + k]);
        for k in 0..8 { out.add(row[k] * row[7 - k]) }
    } {
        let mut row = [0; 8];
        for k in 0..8 { row[k] = x[at + k] }
        for k in 0..8 { out.add(row[k] * row[7 - k]) }
    }
    array_mapped: {
        let row = [0, 5, 2, 9, 4, 30].map(|k| x[at + k]).map(|a| a * a);
        for a in row { out.add(a) }
    } {
        let (offsets, mut row) = ([0, 5, 2, 9, 4, 30], [0; 6]);
        for k in 0..6 { row[k] = x[at + offsets[k]] * x[at + offsets[k]] }
        for k in 0..6 { out.add(row[k]) }
    }
}
