use bytemuck::Zeroable;
use wavesmith_device::op::{Operator, Scan};
use wavesmith_device::prelude::*;

/// A type, and the operator that it is tested with.
pub trait Case: Pod + Send + Sync {
    fn operator() -> impl Operator<Self>;
}

macro_rules! cases {
    ($($type:ty: $operator:expr,)*) => {$(
        impl Case for $type {
            fn operator() -> impl Operator<Self> {
                $operator
            }
        }
    )*};
}

cases! {
    u32: op::Sum,
    f64: op::Sum,
    f16: op::Sum,
    u8: op::Product,
    i64: op::Min,
    f32: op::Max,
    u16: op::And,
    i16: op::Or,
    i32: op::Xor,
    Affine: Compose,
    Span: |left: Span, right: Span| {
        assert!(left.end == right.start, "the operator was given runs that are not neighbours");
        Span { start: left.start, end: right.end }
    },
}

/// Joins only with its neighbour, so it catches any call on values that were not meant.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// `(x, y) -> (scale * x + shift[0], scale * y + shift[1])`: not commutative, and a word and a half.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    pub scale: u16,
    pub shift: [u16; 2],
}

#[derive(Clone, Copy)]
pub struct Compose;

impl Operator<Affine> for Compose {
    fn combine(self, first: Affine, then: Affine) -> Affine {
        let shift = |i: usize| then.scale.wrapping_mul(first.shift[i]).wrapping_add(then.shift[i]);
        Affine { scale: first.scale.wrapping_mul(then.scale), shift: [shift(0), shift(1)] }
    }

    fn identity(self) -> Option<Affine> {
        Some(Affine { scale: 1, shift: [0; 2] })
    }
}

/// The reduction, then the inclusive scan, the exclusive scan or else `first`, and the total.
fn results<T: Case>(reduced: T, scan: Scan<T>, first: T) -> [T; 4] {
    [reduced, scan.inclusive, scan.exclusive.unwrap_or(first), scan.total]
}

fn in_segments<const WIDTH: usize, T: Case>(value: T, first: T) -> [T; 4] {
    let segments = wave::segments::<WIDTH>();
    results(segments.reduce(value, T::operator()), segments.scan(value, T::operator()), first)
}

/// The lanes on each side of a branch reduce and scan among themselves.
#[kernel(max_workgroup = 128, T = [u32, f64, f16, u8, i64, f32, u16, i16, i32, Affine, Span])]
pub fn wave_scans<T: Case>(x: &[T], sides: &[bool], first: T, out: Disjoint<[T; 4]>) {
    let collectives = |value| {
        results(wave::reduce(value, T::operator()), wave::scan(value, T::operator()), first)
    };
    for (i, out) in out {
        #[allow(clippy::if_same_then_else, reason = "different lanes are active in each")]
        if sides[i] {
            *out = collectives(x[i]);
        } else {
            *out = collectives(x[i]);
        }
    }
}

#[kernel(max_workgroup = 128, T = [u32, Affine, Span])]
pub fn segment_scans<T: Case>(
    width: usize,
    x: &[T],
    sides: &[bool],
    first: T,
    out: Disjoint<[T; 4]>,
) {
    for (i, out) in out.into_iter().filter(|&(i, _)| sides[i]) {
        *out = match width {
            1 => in_segments::<1, T>(x[i], first),
            8 => in_segments::<8, T>(x[i], first),
            16 => in_segments::<16, T>(x[i], first),
            _ => in_segments::<32, T>(x[i], first),
        };
    }
}

/// Loops, so that each call reuses the LDS of the one before.
fn in_workgroups<T: Case>(x: &[T], first: T, out: &[Slot<[T; 4]>]) {
    for tile in grid::stride_by_workgroup(x.len() / workgroup::len()) {
        let i = tile * workgroup::len() + work_item::rank();
        let reduced = workgroup::reduce(x[i], T::operator());
        out[i].set(results(reduced, workgroup::scan(x[i], T::operator()), first));
    }
}

#[kernel(max_workgroup = 1024, T = [u32, f32, Affine, Span])]
pub fn workgroup_scans<T: Case>(x: &[T], first: T, out: &[Slot<[T; 4]>]) {
    in_workgroups(x, first, out);
}

#[kernel(workgroup = 256, T = [f64, u8, Span])]
pub fn workgroup_scans_of_256<T: Case>(x: &[T], first: T, out: &[Slot<[T; 4]>]) {
    in_workgroups(x, first, out);
}

#[kernel(workgroup = 96)]
pub fn shorthands(
    x: &[Affine],
    initial: Affine,
    out: Disjoint<[Affine; 4]>,
    sums: Disjoint<[u32; 2]>,
) {
    for ((i, out), (_, sums)) in out.into_iter().zip(sums) {
        *out = [
            wave::inclusive_scan(x[i], Compose),
            wave::exclusive_scan(x[i], initial, Compose),
            workgroup::inclusive_scan(x[i], Compose),
            workgroup::exclusive_scan(x[i], initial, Compose),
        ];
        *sums = [wave::sum(x[i].scale.into()), workgroup::sum(x[i].scale.into())];
    }
}

#[kernel(max_workgroup = 1024)]
pub fn workgroup_votes(votes: &[bool], speaker: usize, out: Disjoint<[usize; 4]>) {
    for (i, out) in out {
        let (any, all) = (workgroup::any(votes[i]), workgroup::all(votes[i]));
        *out =
            [workgroup::count(votes[i]), any.into(), all.into(), workgroup::broadcast(i, speaker)];
    }
}
