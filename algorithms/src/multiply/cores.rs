//! Multiplying on matrix cores: each wave holds a block of the tile as fragments.

use super::WORKGROUP;
use super::panel::Panel;
use super::pipeline::{Engine, Output};
use wavesmith_device::matrix::{self, A, Accumulator, B, MatrixElement, SIZE};
use wavesmith_device::prelude::*;

pub(super) const WAVES_DOWN: usize = 2;
pub(super) const WAVES_ACROSS: usize = WORKGROUP / WAVE_SIZE / WAVES_DOWN;
/// Two make a panel at least one fragment deep, whatever the type.
pub(super) const SLABS: usize = 2;

/// `DOWN` by `ACROSS` fragments of sums, for panels that are `DEEP` fragments deep.
pub(super) struct Cores<T: MatrixElement, const DOWN: usize, const ACROSS: usize, const DEEP: usize>
{
    sums: [[Accumulator<T::Sum>; ACROSS]; DOWN],
    wave: usize,
}

impl<T: MatrixElement, const DOWN: usize, const ACROSS: usize, const DEEP: usize>
    Cores<T, DOWN, ACROSS, DEEP>
{
    /// The first row of one of the calling wave's rows of fragments.
    #[inline]
    fn row(&self, down: usize) -> usize {
        (self.wave / WAVES_ACROSS * DOWN + down) * SIZE
    }

    #[inline]
    fn column(&self, across: usize) -> usize {
        (self.wave % WAVES_ACROSS * ACROSS + across) * SIZE
    }
}

impl<T: MatrixElement, const DOWN: usize, const ACROSS: usize, const DEEP: usize> Engine
    for Cores<T, DOWN, ACROSS, DEEP>
{
    type Staged = T;
    const PANEL: Panel = Panel {
        side: WAVES_DOWN * DOWN * SIZE,
        depth: DEEP * SIZE,
        run: Wide::<T>::LEN,
        rows_are_lines: true,
    };
    // A second would leave room for only one workgroup in 64 KiB of LDS.
    const BUFFERS: usize = 1;

    #[inline]
    fn zero() -> Self {
        Self { sums: [[Accumulator::splat(Number::ZERO); ACROSS]; DOWN], wave: wave::id() }
    }

    #[inline]
    unsafe fn accumulate(&mut self, a: *const Lds<T>, b: *const Lds<T>) {
        let pitch = Self::PANEL.pitch();
        let at = |panel: *const Lds<T>, line: usize, deep: usize| {
            panel.wrapping_add(line * pitch + deep * SIZE).cast::<T>()
        };
        // SAFETY: the fragments are within the panels, which the caller vouches for.
        let (a, b): ([[_; DEEP]; DOWN], [[_; DEEP]; ACROSS]) = unsafe {
            let a = |m, k| A::load_raw(at(a, self.row(m), k), pitch);
            let b = |n, k| B::load_transposed_raw(at(b, self.column(n), k), pitch);
            (
                tuning::array(|m| tuning::array(|k| a(m, k))),
                tuning::array(|n| tuning::array(|k| b(n, k))),
            )
        };
        matrix::add_products(&mut self.sums, &a, &b);
    }

    #[inline]
    fn store<U: Real>(&self, out: &Output<U>) {
        tuning::repeat::<DOWN>(|m| {
            tuning::repeat::<ACROSS>(|n| {
                self.sums[m][n].for_each(|row, column, sum| {
                    out.write(self.row(m) + row, self.column(n) + column, [sum.cast()]);
                });
            });
        });
    }
}
