//! How a wave holds a 16×16 tile, and everything that depends on it.
//!
//! Lane `l` holds part of line `l % 16`: a row of A, or a column of B or of an accumulator. The
//! wave's groups of 16 lanes each hold a run of every line. RDNA 3 differs: each group holds a
//! whole operand, and the two take alternate rows of an accumulator.

use super::{MatrixElement, SIZE};
use crate::arch::matrix::{self, OPERANDS_HOLD_WHOLE_LINES};
use crate::number::Number;
use crate::wave::{lane, shuffle, shuffle_xor};
use crate::{WAVE_SIZE, tuning};

pub(crate) const SUMS_LEN: usize = SIZE * SIZE / WAVE_SIZE;
pub(crate) const OPERAND_LEN: usize = if OPERANDS_HOLD_WHOLE_LINES { SIZE } else { SUMS_LEN };

pub(crate) const A_STEP: (usize, usize) = (0, 1);
pub(crate) const B_STEP: (usize, usize) = (1, 0);
pub(crate) const SUM_STEP: (usize, usize) = if OPERANDS_HOLD_WHOLE_LINES { (2, 0) } else { B_STEP };

pub(crate) type Sums<T> = [T; SUMS_LEN];
pub(crate) type Operand<T> = [T; OPERAND_LEN];

#[inline]
fn line() -> usize {
    lane() % SIZE
}

#[inline]
fn group() -> usize {
    lane() / SIZE
}

/// The row and column of a lane's element of A.
#[inline]
pub(crate) fn a_position(element: usize) -> (usize, usize) {
    (line(), if OPERANDS_HOLD_WHOLE_LINES { element } else { group() * OPERAND_LEN + element })
}

#[inline]
pub(crate) fn b_position(element: usize) -> (usize, usize) {
    (a_position(element).1, line())
}

#[inline]
pub(crate) fn sum_position(element: usize) -> (usize, usize) {
    if OPERANDS_HOLD_WHOLE_LINES { (2 * element + group(), line()) } else { b_position(element) }
}

/// The group and element that hold a row of an accumulator.
#[inline]
fn holder_of(row: usize) -> (usize, usize) {
    if OPERANDS_HOLD_WHOLE_LINES { (row % 2, row / 2) } else { (row / SUMS_LEN, row % SUMS_LEN) }
}

#[inline]
pub(crate) fn sums_to_b<T: Number>(sums: Sums<T>) -> Operand<T> {
    if !OPERANDS_HOLD_WHOLE_LINES {
        return tuning::array(|element| sums[element]);
    }
    let others = shuffle_xor(sums, SIZE);
    tuning::array(|row| {
        let (holder, element) = holder_of(row);
        let (own, other) = (sums[element], others[element]);
        if holder == group() { own } else { other }
    })
}

#[inline]
pub(crate) fn sums_to_a<T: Number>(sums: Sums<T>) -> Operand<T> {
    let (holder, wanted) = holder_of(line());
    tuning::array(|element| {
        let column = shuffle(sums, holder * SIZE + a_position(element).1);
        // Indexing by a variable would move the array from registers to scratch.
        let mut chosen = column[0];
        tuning::repeat::<SUMS_LEN>(|index| {
            let candidate = column[index];
            chosen = if index == wanted { candidate } else { chosen };
        });
        chosen
    })
}

/// The transpose of an A as a B, or of a B as an A.
#[inline]
pub(crate) fn transpose<T>(operand: Operand<T>) -> Operand<T> {
    operand
}

/// Combines the values of the lanes that differ only in `STEPS` bits from `first` up.
#[inline]
fn butterfly<T: Number, const STEPS: usize>(value: T, first: usize, op: &impl Fn(T, T) -> T) -> T {
    let mut value = value;
    tuning::repeat::<STEPS>(|step| value = op(value, shuffle_xor(value, first << step)));
    value
}

#[inline]
pub(crate) fn reduce_rows<T: Number>(sums: Sums<T>, op: impl Fn(T, T) -> T) -> Sums<T> {
    tuning::array(|element| butterfly::<T, { SIZE.ilog2() as usize }>(sums[element], 1, &op))
}

#[inline]
pub(crate) fn reduce_columns<T: Number>(sums: Sums<T>, op: impl Fn(T, T) -> T) -> Sums<T> {
    let mut own = sums[0];
    tuning::repeat::<{ SUMS_LEN - 1 }>(|element| own = op(own, sums[element + 1]));
    [butterfly::<T, { (WAVE_SIZE / SIZE).ilog2() as usize }>(own, SIZE, &op); SUMS_LEN]
}

/// Makes an A ready for [`multiply`].
#[inline]
pub(crate) fn arrange_a<T: MatrixElement>(a: Operand<T>) -> Operand<T> {
    if T::HAS_MATRIX_CORES { matrix::arrange_a(T::FORMAT, a) } else { a }
}

/// Adds the product of a row of As and a column of Bs to `sums`.
///
/// # Safety
/// Every lane of the wave must be active.
#[inline]
pub(crate) unsafe fn multiply<T: MatrixElement, const K: usize>(
    a: &[Operand<T>; K],
    b: &[Operand<T>; K],
    sums: &mut Sums<T::Sum>,
) {
    if T::HAS_MATRIX_CORES {
        // Some instructions take two fragments at once.
        let ((a_pairs, a_rest), (b_pairs, b_rest)) = (a.split_at(K & !1), b.split_at(K & !1));
        // SAFETY: the format is that of `T`, and the caller vouches for the lanes.
        unsafe {
            matrix::multiply(T::FORMAT, a_pairs.as_flattened(), b_pairs.as_flattened(), sums);
            matrix::multiply(T::FORMAT, a_rest.as_flattened(), b_rest.as_flattened(), sums);
        }
    } else {
        tuning::repeat::<K>(|k| multiply_plainly(a[k], b[k], sums));
    }
}

#[inline]
fn multiply_plainly<T: MatrixElement>(a: Operand<T>, b: Operand<T>, sums: &mut Sums<T::Sum>) {
    const RUNS: usize = SIZE / OPERAND_LEN;
    let whole_line = |operand: Operand<T>, line: usize| -> [Operand<T>; RUNS] {
        tuning::array(|run| shuffle(operand, run * SIZE + line))
    };
    let column = if RUNS == 1 { [b; RUNS] } else { whole_line(b, line()) };
    for element in 0..SUMS_LEN {
        // Unrolled, LLVM would do all the shuffles first and spill their results. So the loop
        // stays, and the sums rotate through it, as registers cannot be indexed.
        tuning::unroll_by::<1>();
        let (row, mut sum) = (whole_line(a, sum_position(element).0), sums[0]);
        tuning::repeat::<SIZE>(|k| {
            sum = row.as_flattened()[k]
                .cast::<T::Sum>()
                .mul_add(column.as_flattened()[k].cast(), sum);
        });
        *sums = tuning::array(|index| if index + 1 < SUMS_LEN { sums[index + 1] } else { sum });
    }
}
