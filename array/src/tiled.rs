//! What the launches of the tiled algorithms have in common.

use crate::{Context, Result};
use wavesmith::{Buffer, Grid};

impl Context {
    /// Words that hold `value`, through which a kernel's workgroups talk.
    pub(crate) fn state(&self, len: usize, value: u64) -> Result<Buffer<u64>> {
        let mut state = self.scratch(len)?;
        self.stream().fill(&mut state, value)?;
        Ok(state)
    }

    /// Workgroups that loop over `len` elements: enough to fill the device, if each gets `least`,
    /// and so many that none counts past 32 bits.
    pub(crate) fn resident_grid(&self, len: usize, least: usize) -> Grid {
        const PER_COMPUTE_UNIT: usize = 4;
        let resident = PER_COMPUTE_UNIT * self.device().properties().compute_units as usize;
        Grid::workgroups(len.div_ceil(least).min(resident).max(len.div_ceil(1 << 31)))
    }
}
