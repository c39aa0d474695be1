//! A workgroup's sums of products, in its registers.

use super::element::TileElement;
use super::held::Held;
use super::held::sealed::Strips;
use super::layout::Tile;
use super::matrix::Major;
use super::rows::Rows;
use crate::arch::half::{narrow_2_bf16, narrow_2_f16};
use crate::arch::{Format, add_2, greater_bits};
use crate::matrix::layout::{self, SUMS_RUN};
use crate::matrix::{SIZE, require_whole_wave};
use crate::number::{Cast, Number, Real};
use crate::tuning::{self, repeat_for};
use crate::{wave, workgroup};
use bytemuck::cast;

/// The sums of a workgroup. Each wave holds `DOWN` by `ACROSS` blocks of 16 by 16, and the waves lie in
/// rows of `WAVES_ACROSS`. All three are powers of two.
///
/// Positions count from the workgroup's corner. Methods act on the calling wave's part, and those
/// that move data between lanes panic unless all its lanes call them together.
#[derive(Clone, Copy)]
pub struct Sums<S, const DOWN: usize, const ACROSS: usize, const WAVES_ACROSS: usize> {
    /// Each is the accumulator of the transposed product, so that a lane holds runs of a row.
    pub(super) blocks: [[layout::Sums<S>; ACROSS]; DOWN],
    pub(super) wave: u32,
}

impl<S: Real, const DOWN: usize, const ACROSS: usize, const WAVES_ACROSS: usize>
    Sums<S, DOWN, ACROSS, WAVES_ACROSS>
{
    /// Zeros.
    #[inline]
    pub fn zero() -> Self {
        const {
            assert!(
                (DOWN * ACROSS * WAVES_ACROSS).is_power_of_two(),
                "the sizes of `Sums` are powers of two"
            )
        };
        Self { blocks: [[[S::ZERO; layout::SUMS_LEN]; ACROSS]; DOWN], wave: wave::id() as u32 }
    }

    /// Zeros in the same rows, with another width. Unlike [`zero`](Self::zero), it costs nothing in a loop.
    #[inline]
    pub fn zero_beside<const WIDE: usize>(&self) -> Sums<S, DOWN, WIDE, WAVES_ACROSS> {
        const { assert!(WIDE.is_power_of_two(), "the sizes of `Sums` are powers of two") };
        Sums { blocks: [[[S::ZERO; layout::SUMS_LEN]; WIDE]; DOWN], wave: self.wave }
    }

    /// The first row and column of the calling wave's part.
    #[inline]
    pub fn corner(&self) -> (usize, usize) {
        let wave = self.wave as usize;
        (wave / WAVES_ACROSS * DOWN * SIZE, wave % WAVES_ACROSS * ACROSS * SIZE)
    }

    /// The row and column of a lane's element, from the wave's corner.
    #[inline]
    pub(super) fn position(down: usize, across: usize, element: usize) -> (usize, usize) {
        let (column, row) = layout::sum_position(element);
        (down * SIZE + row, across * SIZE + column)
    }

    #[inline]
    fn rebuild<U: Copy>(
        &self,
        mut element: impl FnMut(usize, usize, usize, S) -> U,
    ) -> Sums<U, DOWN, ACROSS, WAVES_ACROSS> {
        let blocks = tuning::array(|down| {
            tuning::array(|across| {
                tuning::array(|index| {
                    element(down, across, index, self.blocks[down][across][index])
                })
            })
        });
        Sums { blocks, wave: self.wave }
    }

    /// The sums of `function(row, column, sum)`.
    #[inline]
    pub fn map<U: Real>(
        &self,
        mut function: impl FnMut(usize, usize, S) -> U,
    ) -> Sums<U, DOWN, ACROSS, WAVES_ACROSS> {
        let corner = self.corner();
        self.rebuild(|down, across, index, sum| {
            let (row, column) = Self::position(down, across, index);
            function(corner.0 + row, corner.1 + column, sum)
        })
    }

    /// The sums with `fill` in each row from the column `len(row)` on, as in a causal mask.
    /// It takes fewer registers than [`map`](Self::map) would.
    #[inline]
    pub fn truncate_rows(&self, fill: S, len: impl Fn(usize) -> u32) -> Self {
        let corner = self.corner();
        self.rebuild(|down, across, index, sum| {
            let (row, first) = Self::position(down, 0, index / SUMS_RUN * SUMS_RUN);
            let left = len(corner.0 + row).min(1 << 30) as i32 - (corner.1 + first) as i32;
            if left > (across * SIZE + layout::sum_row(0, index % SUMS_RUN)) as i32 {
                sum
            } else {
                fill
            }
        })
    }

    /// The sums of `function(sum, its row's value)`.
    #[inline]
    pub fn zip_rows<R: Number, U: Real>(
        &self,
        rows: &Rows<R, DOWN>,
        mut function: impl FnMut(S, R) -> U,
    ) -> Sums<U, DOWN, ACROSS, WAVES_ACROSS> {
        self.rebuild(|down, _, index, sum| function(sum, rows.0[down][index / SUMS_RUN]))
    }

    /// Combines the calling lane's part of each row. [`Rows::join`] combines the lanes' parts.
    #[inline]
    pub fn fold_rows(&self, operator: impl Fn(S, S) -> S) -> Rows<S, DOWN> {
        self.by_rows(|own| {
            let mut folded = own.get(0);
            repeat_for(ACROSS * SUMS_RUN - 1, |index| {
                folded = operator(folded, own.get(index + 1))
            });
            folded
        })
    }

    #[inline]
    fn by_rows(&self, function: impl Fn(OwnRow<'_, S, ACROSS>) -> S) -> Rows<S, DOWN> {
        Rows(tuning::array(|down| tuning::array(|slot| function(OwnRow(&self.blocks[down], slot)))))
    }

    /// Checks that the workgroup's waves cover a left factor once.
    #[inline]
    #[track_caller]
    pub(super) fn require_rows(lines: Option<usize>) {
        require_whole_wave();
        assert!(
            lines.is_none_or(|lines| lines * WAVES_ACROSS == workgroup::waves() * DOWN * SIZE),
            "the left tile must have as many lines as the workgroup's sums have rows"
        );
    }

    /// Reads the wave's rows of a tile that is `DEEP` times 16 deep, to multiply by it many times.
    ///
    /// # Panics
    /// Unless the tile has as many lines as the workgroup's sums have rows.
    #[inline]
    #[track_caller]
    pub fn hold<
        T: TileElement,
        const DEEP: usize,
        const LINES: usize,
        const DEPTH: usize,
        O: Major,
    >(
        &self,
        tile: &Tile<T, LINES, DEPTH, O>,
    ) -> Held<T, DOWN, DEEP> {
        const { assert!(DEEP * SIZE == DEPTH, "a `Held` is as deep as its tile") };
        Self::require_rows(<Tile<T, LINES, DEPTH, O> as Strips>::LINES);
        // SAFETY: the wave is whole, and its rows are in the tile.
        unsafe { Held::read(tile, self.corner().0 as u32) }
    }
}

impl<const DOWN: usize, const ACROSS: usize, const WAVES_ACROSS: usize>
    Sums<f32, DOWN, ACROSS, WAVES_ACROSS>
{
    /// [`fold_rows`](Self::fold_rows) with addition, in an order that takes half the instructions on CDNA.
    #[inline]
    pub fn sum_rows(&self) -> Rows<f32, DOWN> {
        self.by_rows(|own| {
            let pair = |index: usize| [own.get(2 * index), own.get(2 * index + 1)];
            let mut sums = pair(0);
            repeat_for(ACROSS * SUMS_RUN / 2 - 1, |index| sums = add_2(sums, pair(index + 1)));
            sums[0] + sums[1]
        })
    }

    /// The greatest of 0 and the calling lane's part of each row, or perhaps a NaN if that has one. On AMD
    /// GPUs it takes a third of the instructions of folding with `f32::max`, which quiets each value first.
    #[inline]
    pub fn bound_rows(&self) -> Rows<f32, DOWN> {
        self.by_rows(|own| {
            // As integers, positive floats keep their order.
            let mut bits = 0;
            repeat_for(ACROSS * SUMS_RUN, |index| bits = greater_bits(bits, cast(own.get(index))));
            cast(bits)
        })
    }
}

/// A row of blocks, and which of the calling lane's rows in them.
struct OwnRow<'a, S, const ACROSS: usize>(&'a [layout::Sums<S>; ACROSS], usize);

impl<S: Copy, const ACROSS: usize> OwnRow<'_, S, ACROSS> {
    #[inline]
    fn get(&self, index: usize) -> S {
        self.0[index / SUMS_RUN][self.1 * SUMS_RUN + index % SUMS_RUN]
    }
}

impl<S: Real, const DOWN: usize, const ACROSS: usize> Sums<S, DOWN, ACROSS, 1> {
    /// The sums as a left factor of `f16` or `bf16`. With matrix cores, only RDNA 3 has to move data for it.
    #[inline]
    #[track_caller]
    pub fn to_left<T: TileElement + Number + Cast>(&self) -> Held<T, DOWN, ACROSS> {
        require_whole_wave();
        Held::of_sums(|down, across| narrowed(self.blocks[down][across]))
    }
}

/// The compiler does not find the instructions that round two values into one register by itself.
#[inline]
fn narrowed<S: Real, T: TileElement + Number + Cast>(sums: layout::Sums<S>) -> layout::Sums<T> {
    tuning::array(|index| {
        let wide = cast::<[f32; 2], _>([sums[index & !1].cast(), sums[index | 1].cast()]);
        let pair = match const { (size_of::<S>(), T::FORMAT) } {
            (4, Format::F16) => narrow_2_f16(wide),
            (4, Format::Bf16) => narrow_2_bf16(wide),
            _ => return sums[index].cast(),
        };
        cast::<_, [T; 2]>(pair)[index % 2]
    })
}
