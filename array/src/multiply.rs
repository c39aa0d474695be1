//! Matrix multiply.

use crate::element::by_kind;
use crate::layout::Layout;
use crate::storage::Storage;
use crate::{Array, Element, Error, Real, Result, View, bf16, f16};
use wavesmith::{Grid, Kernels, include_kernels};
use wavesmith_algorithms::Tiling;
use wavesmith_algorithms::multiply::{Factor, Product, tile_side_in};

static KERNELS: Kernels = include_kernels!("wavesmith-array-multiply");

/// The most workgroups along an axis of a grid that every GPU takes.
const MAX_GRID_SIDE: usize = u16::MAX as usize;

/// A product is cut along its depth if it would give a compute unit fewer workgroups than this.
const WORKGROUPS_PER_COMPUTE_UNIT: usize = 2;
/// A shallower piece would not repay writing and summing its result.
const MIN_PIECE: usize = 256;

impl<T: Element + Real, S: Storage<T>> Array<T, S> {
    /// The matrix product, as NumPy's `@`. The last two axes hold the matrices and the others are
    /// broadcast; an array with one axis is a row on the left and a column on the right.
    ///
    /// Transposed and sliced factors are read in place. Integers wrap, and `f16` and `bf16`
    /// accumulate in `f32`.
    ///
    /// ```
    /// # use wavesmith_array::{Array, Context};
    /// let a = Array::from_slice(&Context::open()?, [2, 3], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    /// assert_eq!(a.matmul(&a.t())?.to_vec()?, [14.0, 32.0, 32.0, 77.0]);
    /// assert_eq!(a.matmul(&a.row(0)?)?.shape(), [2]);
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    #[doc(alias("dot", "gemm", "matrix_multiply"))]
    pub fn matmul(&self, other: &Array<T, impl Storage<T>>) -> Result<Array<T>> {
        matmul(self.view(), other.view())
    }
}

fn matmul<T: Element + Real>(left: View<'_, T>, right: View<'_, T>) -> Result<Array<T>> {
    let mismatch = |rule| Error::mismatch("multiply", left.shape(), right.shape(), rule);
    let a = if left.ndim() == 1 { left.insert_axis(0)? } else { left.clone() };
    let b = if right.ndim() == 1 { right.insert_axis(1)? } else { right.clone() };
    let (&[ref a_batch @ .., rows, depth], &[ref b_batch @ .., b_depth, columns]) =
        (a.shape(), b.shape())
    else {
        return Err(mismatch("each factor needs at least one axis"));
    };
    if depth != b_depth {
        return Err(mismatch("the first must have as many columns as the second has rows"));
    }
    let batch = Layout::common("multiply", a_batch, b_batch).map_err(|error| match error {
        Error::ShapeMismatch { .. } => mismatch("before the last two, lengths must be equal or 1"),
        other => other,
    })?;
    let mut shape = batch.shape().to_vec();
    shape.extend((left.ndim() > 1).then_some(rows));
    shape.extend((right.ndim() > 1).then_some(columns));
    if depth == 0 || shape.contains(&0) {
        return Array::zeros(left.context(), shape);
    }
    Layout::standard(&shape)?;

    // Matrices that share their right factor are one tall matrix, which fills tiles better.
    let tall = a.reshape([a.len() / depth, depth]).ok().filter(|_| b.len() == depth * columns);
    let product = match tall {
        Some(a) => with_stack(&a, &[], |a| {
            with_stack(&b.reshape([depth, columns])?, &[], |b| multiply_stacks(&a, &b))
        }),
        None => with_stack(&a, batch.shape(), |a| {
            with_stack(&b, batch.shape(), |b| multiply_stacks(&a, &b))
        }),
    };
    product?.into_shape(shape)
}

/// Calls `function` with the matrices broadcast to `batch` and stacked along one axis, each with
/// contiguous rows or columns. They are copied only if they must be.
fn with_stack<T: Element, R>(
    matrices: &View<'_, T>,
    batch: &[usize],
    function: impl FnOnce(View<'_, T>) -> Result<R>,
) -> Result<R> {
    let last_two = matrices.ndim() - 2..;
    let (sides, strides) = (&matrices.shape()[last_two.clone()], &matrices.strides()[last_two]);
    if !sides.contains(&1) && !strides.contains(&1) {
        return with_stack(&matrices.to_owned()?.view(), batch, function);
    }
    let all = matrices.broadcast([batch, sides].concat())?;
    let stacked = [batch.iter().product(), sides[0], sides[1]];
    match all.reshape(stacked) {
        Ok(stack) => function(stack),
        Err(_) => function(all.to_owned()?.into_shape(stacked)?.view()),
    }
}

/// Describes a stack from [`with_stack`], whose lines and depth run along these axes.
fn factor<T: Element>(stack: &View<'_, T>, line: usize, depth: usize) -> Factor {
    // Any stride suits an axis of one element. It stands in as the contiguous one if it must.
    let stride = |axis: usize, other: usize| match (stack.shape()[axis], stack.strides()[other]) {
        (1, 1) if stack.shape()[other] > 1 => 0,
        (1, _) => 1,
        _ => stack.strides()[axis],
    };
    Factor {
        offset: stack.layout.origin() - stack.layout.span().start,
        batch_stride: stack.strides()[0],
        line_stride: stride(line, depth),
        depth_stride: stride(depth, line),
    }
}

fn multiply_stacks<T: Element + Real>(a: &View<'_, T>, b: &View<'_, T>) -> Result<Array<T>> {
    let (batches, rows, depth, columns) = (a.shape()[0], a.shape()[1], a.shape()[2], b.shape()[2]);
    let context = a.context();
    let mut product = Product {
        a: factor(a, 1, 2),
        b: factor(b, 2, 1),
        rows,
        columns,
        depth,
        odd_one: [0, depth],
        origin: [0; 3],
    };
    let module = context.module(&KERNELS)?;
    let side = tile_side_in::<T>(Tiling::of_module(&module));
    let (across, down) = (columns.div_ceil(side), rows.div_ceil(side));
    // Pieces would be rounded to `T` before they are summed, so `T` must be what it accumulates in.
    let may_cut = batches == 1 && size_of::<T>() == size_of::<T::Wide>();
    let wanted = WORKGROUPS_PER_COMPUTE_UNIT * context.device().properties().compute_units as usize;
    let pieces = cut(&mut product, if may_cut { wanted / (across * down) } else { 1 });
    let mut out = Array::unwritten(context, &[batches * pieces, rows, columns])?;
    for (origin, size) in grids([across, down, batches * pieces]) {
        let grid = Grid::workgroups((size[0], size[1], size[2]));
        product.origin = origin;
        by_kind!(T, U = {
            I8 | U8 => i8, I16 | U16 => i16, I32 | U32 => i32, I64 | U64 => i64,
            F16 => f16, Bf16 => bf16, F32 => f32, F64 => f64,
        }, {
            let (a, b, out) = (&a.span(), &b.span(), &mut out.span_mut());
            // SAFETY: `product` has the layouts of these arrays, and the grids cover its tiles.
            unsafe { wavesmith_array_multiply::product::<U, _>(&module, grid, product, a, b, out) }
        })?;
    }
    if pieces > 1 { out.sum_axis(0) } else { Ok(out) }
}

/// Turns one deep product into a batch of at most `most` pieces of its depth, and gives their number.
fn cut(product: &mut Product, most: usize) -> usize {
    let (depth, most) = (product.depth, most.min(product.depth / MIN_PIECE));
    if most < 2 {
        return 1;
    }
    product.depth = depth.div_ceil(most).next_multiple_of(MIN_PIECE);
    let pieces = depth.div_ceil(product.depth);
    product.odd_one = [pieces - 1, depth - (pieces - 1) * product.depth];
    for factor in [&mut product.a, &mut product.b] {
        factor.batch_stride = factor.depth_stride * product.depth as isize;
    }
    pieces
}

/// The origin and size of each launch that it takes to cover a grid.
fn grids(whole: [usize; 3]) -> impl Iterator<Item = ([usize; 3], [usize; 3])> {
    let starts = move |axis: usize| (0..whole[axis]).step_by(MAX_GRID_SIDE);
    let origins =
        starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
    origins.map(move |at| (at, [0, 1, 2].map(|axis| MAX_GRID_SIDE.min(whole[axis] - at[axis]))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_grid_too_large_for_one_launch_is_covered_once() {
        let expected = [
            ([0, 0, 0], [3, 65535, 65535]),
            ([0, 65535, 0], [3, 1, 65535]),
            ([0, 0, 65535], [3, 65535, 5]),
            ([0, 65535, 65535], [3, 1, 5]),
        ];
        assert!(super::grids([3, 65536, 65540]).eq(expected));
    }
}
