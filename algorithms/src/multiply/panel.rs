//! Bringing a factor's elements into LDS, whichever way round it lies in memory.

use super::Factor;
use wavesmith_device::memory::load_array;
use wavesmith_device::prelude::*;

/// The layout in LDS of `side` lines of a factor, `depth` elements of each. Its rows are padded by
/// one run, which puts neighbouring rows in different banks.
#[derive(Clone, Copy)]
pub(super) struct Panel {
    pub(super) side: usize,
    pub(super) depth: usize,
    /// The elements in 128 bits.
    pub(super) run: usize,
    /// Whether a row holds one line, or one element of every line.
    pub(super) rows_are_lines: bool,
}

impl Panel {
    /// The elements from one row to the next.
    pub(super) const fn pitch(self) -> usize {
        self.run + if self.rows_are_lines { self.depth } else { self.side }
    }

    pub(super) const fn len(self) -> usize {
        self.pitch() * if self.rows_are_lines { self.side } else { self.depth }
    }

    const fn index(self, line: usize, depth: usize) -> usize {
        if self.rows_are_lines { line * self.pitch() + depth } else { depth * self.pitch() + line }
    }
}

/// A work-item's share of loading a factor. A panel is `SLABS` slabs deep, and the work-item has
/// a run of `RUN` elements in each, consecutive in memory.
pub(super) struct Loader<T, const RUN: usize, const SLABS: usize> {
    /// Its run in the first slab of the next panel.
    next: *const T,
    slab_stride: isize,
    runs_along_depth: bool,
    /// Where its run starts in a slab.
    depth: u32,
    /// The lines that exist, from the one where its run starts.
    lines: i32,
    /// Where its run starts in a panel.
    index: u32,
}

impl<T: Real, const RUN: usize, const SLABS: usize> Loader<T, RUN, SLABS> {
    /// For a tile with `lines` lines from `first_line`.
    #[inline]
    pub(super) fn new(
        panel: Panel,
        elements: &[T],
        factor: &Factor,
        batch: usize,
        first_line: usize,
        lines: u32,
    ) -> Self {
        let (rank, slab) = (work_item::rank(), panel.depth / SLABS);
        let runs_along_depth = factor.depth_stride == 1;
        let row_len = if panel.rows_are_lines { slab } else { panel.side };
        let (row, column) = if runs_along_depth == panel.rows_are_lines {
            (rank / (row_len / RUN), rank % (row_len / RUN) * RUN)
        } else {
            // Pairs of lanes read 32 bytes together, and the pairs write along a row of LDS.
            ((rank / (2 * row_len) * 2 + rank % 2) * RUN, rank / 2 % row_len)
        };
        let (line, depth) = if panel.rows_are_lines { (row, column) } else { (column, row) };
        let term = |index: usize, stride: isize| (index as isize).wrapping_mul(stride);
        let next = (elements.as_ptr().wrapping_add(factor.offset))
            .wrapping_offset(term(batch, factor.batch_stride))
            .wrapping_offset(term(first_line + line, factor.line_stride))
            .wrapping_offset(term(depth, factor.depth_stride));
        Self {
            next,
            slab_stride: term(slab, factor.depth_stride),
            runs_along_depth,
            depth: depth as u32,
            lines: lines as i32 - line as i32,
            index: panel.index(line, depth) as u32,
        }
    }

    /// The first `len` elements of the run in a slab, then zeros.
    ///
    /// # Safety
    /// Those elements must exist.
    #[inline]
    unsafe fn read(&self, slab: usize, len: usize) -> Wide<T> {
        let start = self.next.wrapping_offset(self.slab_stride.wrapping_mul(slab as isize));
        let run: [T; RUN] = match len {
            0 => [T::ZERO; RUN],
            // SAFETY: the caller's contract.
            _ => unsafe {
                core::hint::assert_unchecked(!start.is_null());
                load_array(core::slice::from_raw_parts(start, len), T::ZERO)
            },
        };
        // Narrow elements stay packed: unpacking would wait for the load.
        Wide::from_fn(|i| if i < RUN { run[i] } else { T::ZERO })
    }

    /// # Safety
    /// All of the next panel must exist.
    #[inline]
    pub(super) unsafe fn fetch_whole(&self) -> [Wide<T>; SLABS] {
        // SAFETY: the caller's contract.
        tuning::array(|slab| unsafe { self.read(slab, RUN) })
    }

    /// # Safety
    /// The tile's lines must have `depth` more elements.
    #[inline]
    pub(super) unsafe fn fetch_ragged(&self, panel: Panel, depth: i32) -> [Wide<T>; SLABS] {
        tuning::array(|slab| {
            let depth = depth - (slab * panel.depth / SLABS) as i32 - self.depth as i32;
            let (along, across) =
                if self.runs_along_depth { (depth, self.lines) } else { (self.lines, depth) };
            let len = if across > 0 { along.clamp(0, RUN as i32) } else { 0 };
            // SAFETY: the run is cut to the lines and the depth that exist.
            unsafe { self.read(slab, len as usize) }
        })
    }

    /// Writes fetched runs to a panel, and moves on to the next.
    ///
    /// # Safety
    /// `lds` must be a whole panel, aligned to 16 bytes.
    #[inline]
    pub(super) unsafe fn stage<S: Real>(
        &mut self,
        panel: Panel,
        runs: [Wide<T>; SLABS],
        lds: *const Lds<S>,
    ) {
        let runs: [Wide<S>; SLABS] = tuning::array(|slab| Wide::from_fn(|i| runs[slab][i].cast()));
        let start = |slab: usize| {
            lds.wrapping_add(self.index as usize + panel.index(0, slab * panel.depth / SLABS))
        };
        if self.runs_along_depth == panel.rows_are_lines {
            // SAFETY: the run is within a row, at a multiple of its own length.
            tuning::repeat::<SLABS>(|slab| unsafe {
                (*start(slab).cast::<Lds<Wide<S>>>()).set(runs[slab]);
            });
        } else {
            tuning::repeat::<SLABS>(|slab| {
                // SAFETY: the run is within a column.
                tuning::repeat::<RUN>(|i| unsafe {
                    (*start(slab).add(i * panel.pitch())).set(runs[slab][i]);
                });
            });
        }
        self.next = self.next.wrapping_offset(self.slab_stride.wrapping_mul(SLABS as isize));
    }
}
