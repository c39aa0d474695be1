//! One workgroup's tile of a product, in each type and shape.

use super::shapes::{BY_HAND, Kind, LARGE, MEDIUM, SMALL, Shape, TINY};
use wavesmith_device::matrix::SIZE;
use wavesmith_device::number::{f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz};
use wavesmith_device::prelude::*;
use wavesmith_device::tile::{Chunk, Major, Matrix, Pipeline, RowMajor, Sums, Tile, TileElement};

/// A tile's lines of a factor.
#[derive(Clone, Copy)]
pub struct Lines<'a, T> {
    in_memory: Matrix<'a, T>,
    is_column_major: bool,
}

impl<T> Lines<'_, T> {
    /// Takes the length and the stride of each direction.
    ///
    /// # Safety
    /// One of the strides is 1, the lengths are below 2^31, and every element is readable global memory.
    #[inline]
    pub(super) unsafe fn new(start: *const T, lines: (u32, isize), depth: (u32, isize)) -> Self {
        let is_column_major = depth.1 != 1;
        let (outer, inner) = if is_column_major { (depth, lines) } else { (lines, depth) };
        // SAFETY: the caller's contract.
        let in_memory = unsafe { Matrix::from_raw_parts(start, outer.0, inner.0, outer.1) };
        Self { in_memory, is_column_major }
    }
}

/// Where a tile's sums go.
pub trait Destination<S> {
    fn store<const DOWN: usize, const ACROSS: usize, const WAVES: usize>(
        &self,
        sums: &Sums<S, DOWN, ACROSS, WAVES>,
        lds: &[Lds<Chunk>],
    );
}

pub trait Tiled<const SHAPE: usize>: Kind {
    fn tile(a: Lines<'_, Self>, b: Lines<'_, Self>, destination: &impl Destination<Self::Sum>);
}

/// A [`Shape`] as a type.
struct Fixed<
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const DOWN: usize,
    const ACROSS: usize,
    const WAVES_ACROSS: usize,
    const WORKGROUP: usize,
    const STAGES: usize,
    const IS_SPECIALISED: bool,
>;

impl<
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const DOWN: usize,
    const ACROSS: usize,
    const WAVES_ACROSS: usize,
    const WORKGROUP: usize,
    const STAGES: usize,
    const IS_SPECIALISED: bool,
> Fixed<ROWS, COLUMNS, DEPTH, DOWN, ACROSS, WAVES_ACROSS, WORKGROUP, STAGES, IS_SPECIALISED>
{
    const fn lds_len<T: TileElement>() -> usize {
        let tiles = Pipeline::<
            Tile<T, ROWS, DEPTH, RowMajor>,
            Tile<T, COLUMNS, DEPTH, RowMajor>,
            WORKGROUP,
            STAGES,
        >::LDS_LEN;
        Sums::<T::Sum, DOWN, ACROSS, WAVES_ACROSS>::lds_len(WORKGROUP, tiles)
    }

    #[inline]
    fn tile<T: TileElement>(
        a: Lines<'_, T>,
        b: Lines<'_, T>,
        destination: &impl Destination<T::Sum>,
    ) {
        let lds = lds!(Chunk; Self::lds_len::<T>());
        let (left, right) = (a.in_memory, b.in_memory);
        let (mut sums, orders) = (Sums::zero(), [a.is_column_major, b.is_column_major]);
        if const { IS_SPECIALISED } {
            // After a `match`, LLVM would copy all the sums to other registers, and spill.
            let depth = |order| if orders == order { left.t_if(orders[0]).columns() } else { 0 };
            Self::add(&mut sums, lds, depth([false, false]), left, right);
            Self::add(&mut sums, lds, depth([false, true]), left, right.t());
            Self::add(&mut sums, lds, depth([true, false]), left.t(), right);
            Self::add(&mut sums, lds, depth([true, true]), left.t(), right.t());
        } else {
            let left = left.t_if(orders[0]);
            Self::add(&mut sums, lds, left.columns(), left, right.t_if(orders[1]));
        }
        destination.store(&sums, lds);
    }

    #[inline]
    fn add<T: TileElement, O: Major, P: Major>(
        sums: &mut Sums<T::Sum, DOWN, ACROSS, WAVES_ACROSS>,
        lds: &'static [Lds<Chunk>],
        depth: usize,
        a: Matrix<'_, T, O>,
        b: Matrix<'_, T, P>,
    ) {
        Pipeline::<Tile<T, ROWS, DEPTH, O>, Tile<T, COLUMNS, DEPTH, P>, WORKGROUP, STAGES>::run(
            lds,
            depth.div_ceil(DEPTH),
            |step| (a.skip(0, step * DEPTH), b.skip(0, step * DEPTH)),
            |_, a, b| sums.add_product(&a, &b),
        );
    }
}

macro_rules! tiled {
    ($($type:ty: $is_float:literal),*) => {$(
        impl Kind for $type {
            const IS_FLOAT: bool = $is_float;
        }

        tiled!(@shapes $type: LARGE MEDIUM SMALL TINY BY_HAND);
    )*};
    (@shapes $type:ty: $($shape:ident)*) => {$(
        impl Tiled<$shape> for $type {
            #[inline]
            fn tile(a: Lines<'_, Self>, b: Lines<'_, Self>, destination: &impl Destination<Self::Sum>) {
                const IT: Shape = Shape::of::<$type>($shape);
                Fixed::<
                    { IT.rows },
                    { IT.columns },
                    { IT.depth },
                    { IT.rows / IT.waves_down / SIZE },
                    { IT.columns / IT.waves_across / SIZE },
                    { IT.waves_across },
                    { IT.workgroup() },
                    { IT.stages },
                    { IT.is_specialised },
                >::tile(a, b, destination);
            }
        }
    )*};
}
tiled! {
    i8: false, i16: false, i32: false, i64: false, f16: true, bf16: true, f32: true, f64: true,
    f8e4m3: true, f8e5m2: true, f8e4m3fnuz: true, f8e5m2fnuz: true
}
