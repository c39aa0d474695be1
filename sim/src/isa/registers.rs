//! The registers of one wave.

use crate::memory::GARBAGE;
use std::ops::{Deref, DerefMut, Range};

/// Scalar registers keep their hardware numbers up to `EXEC`; the ones after it are our own.
pub(crate) const VCC: u8 = 106;
pub(crate) const TTMP: u8 = 108;
pub(crate) const M0: u8 = 124;
pub(crate) const EXEC: u8 = 126;
pub(crate) const FLAT_SCRATCH: u8 = 128;
/// A pair that reads as zero.
pub(crate) const NULL: u8 = 130;
/// A pair that takes the writes to `null`.
pub(crate) const SINK: u8 = 132;
pub(crate) const SCC: u8 = 134;

/// The rows before `v0` are the executor's own. Each but the flag has room for 64-bit values.
pub(crate) const SOURCE_ROWS: [u16; 4] = [0, 2, 4, 6];
pub(crate) const RESULT_ROWS: [u16; 2] = [8, 10];
pub(crate) const DPP_ROW: u16 = 12;
pub(crate) const FLAG_ROW: u16 = 14;
/// The rows of `v0` and `a0`.
pub(crate) const V0: u16 = 15;
pub(crate) const A0: u16 = V0 + 256;

/// One vector register of 32 lanes. A wave64 has two sets of them.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Row(pub(crate) [u32; 32]);

impl Deref for Row {
    type Target = [u32; 32];

    #[inline(always)]
    fn deref(&self) -> &[u32; 32] {
        &self.0
    }
}

impl DerefMut for Row {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32; 32] {
        &mut self.0
    }
}

impl Row {
    /// Takes the lanes of `other` that are set in `mask`.
    #[inline(always)]
    pub(crate) fn merge(&mut self, other: &[u32; 32], mask: u32) {
        for lane in 0..32 {
            let take = 0u32.wrapping_sub(u32::from(mask & (1 << lane) != 0));
            self[lane] = other[lane] & take | self[lane] & !take;
        }
    }
}

/// Everything that ALU instructions read and write.
pub(crate) struct Registers {
    /// One longer than a `u8` can index, so that pairs need no bounds check.
    pub(crate) scalars: [u32; 257],
    /// Lanes 0 to 31 and lanes 32 to 63.
    pub(crate) halves: [Vec<Row>; 2],
    /// See [`super::mode`].
    pub(crate) mode: u32,
    pub(crate) wave_size: u32,
    /// What the clock instructions read. It only ever grows.
    pub(crate) ticks: u64,
}

impl Registers {
    pub(crate) fn new(wave_size: u32) -> Self {
        Self { scalars: [0; 257], halves: Default::default(), mode: 0, wave_size, ticks: 0 }
    }

    /// Fills the scalar registers and `rows` rows with garbage.
    pub(crate) fn reset(&mut self, rows: usize) {
        self.scalars[..usize::from(NULL)].fill(GARBAGE);
        self.set_pair(EXEC, 0);
        self.halves.iter_mut().for_each(|half| half.truncate(V0.into()));
        self.reserve(rows);
    }

    /// Makes sure that there are `rows` rows.
    pub(crate) fn reserve(&mut self, rows: usize) {
        for half in &mut self.halves[..self.wave_size as usize / 32] {
            half.resize(rows.max(half.len()), Row([GARBAGE; 32]));
        }
    }

    #[inline(always)]
    pub(crate) fn scalar(&self, index: u8) -> u32 {
        self.scalars[usize::from(index)]
    }

    #[inline(always)]
    pub(crate) fn set_scalar(&mut self, index: u8, value: u32) {
        self.scalars[usize::from(index)] = value;
    }

    #[inline(always)]
    pub(crate) fn pair(&self, index: u8) -> u64 {
        u64::from(self.scalar(index)) | u64::from(self.scalars[usize::from(index) + 1]) << 32
    }

    #[inline(always)]
    pub(crate) fn set_pair(&mut self, index: u8, value: u64) {
        self.set_scalar(index, value as u32);
        self.scalars[usize::from(index) + 1] = (value >> 32) as u32;
    }

    /// The lane mask that starts at a scalar register.
    #[inline(always)]
    pub(crate) fn mask(&self, index: u8) -> u64 {
        if self.wave_size == 64 { self.pair(index) } else { self.scalar(index).into() }
    }

    #[inline(always)]
    pub(crate) fn set_mask(&mut self, index: u8, mask: u64) {
        if self.wave_size == 64 {
            self.set_pair(index, mask);
        } else {
            self.set_scalar(index, mask as u32);
        }
    }

    #[inline(always)]
    pub(crate) fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    /// Whether every lane is on.
    #[inline(always)]
    pub(crate) fn is_full(&self) -> bool {
        self.scalar(EXEC) == u32::MAX && (self.wave_size == 32 || self.scalar(EXEC + 1) == u32::MAX)
    }

    #[inline(always)]
    pub(crate) fn lane(&self, row: u16, lane: u32) -> u32 {
        self.halves[lane as usize / 32 % 2][usize::from(row)][lane as usize % 32]
    }

    #[inline(always)]
    pub(crate) fn set_lane(&mut self, row: u16, lane: u32, value: u32) {
        self.halves[lane as usize / 32 % 2][usize::from(row)][lane as usize % 32] = value;
    }

    /// Sets up to 32 bits of a lane, counted from the start of `row`.
    pub(crate) fn set_bits(&mut self, row: u16, lane: u32, bits: Range<u32>, value: u32) {
        let mask = u64::from(u32::MAX >> (32 - bits.len())) << (bits.start % 32);
        let value = u64::from(value) << (bits.start % 32) & mask;
        for (n, word) in (bits.start / 32..bits.end.div_ceil(32)).enumerate() {
            let (row, [mask, value]) = (row + word as u16, [mask, value].map(|it| it >> (32 * n)));
            self.set_lane(row, lane, self.lane(row, lane) & !mask as u32 | value as u32);
        }
    }

    /// All lanes of a register; zero beyond the wave.
    #[inline(always)]
    pub(crate) fn read(&self, row: u16) -> [u32; 64] {
        let half = |half: &Vec<Row>| half.get(usize::from(row)).map_or([0; 32], |row| row.0);
        bytemuck::cast([half(&self.halves[0]), half(&self.halves[1])])
    }

    /// Writes the lanes of a register that are set in `mask`.
    #[inline(always)]
    pub(crate) fn write(&mut self, row: u16, values: &[u32; 64], mask: u64) {
        for (index, (half, values)) in self.halves.iter_mut().zip(values.as_chunks().0).enumerate()
        {
            match (half.get_mut(usize::from(row)), (mask >> (32 * index)) as u32) {
                (None, _) | (_, 0) => {}
                (Some(row), u32::MAX) => row.0 = *values,
                (Some(row), mask) => row.merge(values, mask),
            }
        }
    }
}

/// The lanes that are set in a mask, lowest first.
#[inline(always)]
pub(crate) fn lanes(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros());
        mask &= mask.wrapping_sub(1);
        lane
    })
}
