//! How a launch would be spread over a GPU.

use crate::GpuModel;
use crate::dispatch::Dispatch;
use crate::error::Result;
use crate::hardware::{Pipes, Row};

/// The L2 is followed for this many rounds of workgroups, and this many of their requests.
const WINDOW_ROUNDS: u32 = 4;
const WINDOW_REQUESTS: u32 = 1 << 21;

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(super) model: GpuModel,
    pub(super) gpu: &'static Row,
    pub(super) pipes: Pipes,
    pub(super) wave_size: u32,
    pub(super) waves_per_group: u32,
    pub(super) groups: u32,
    pub(super) units: u32,
    /// The workgroups that the busiest unit has at once.
    pub(super) resident: u32,
}

impl Plan {
    /// Nothing if no estimate is wanted.
    pub(crate) fn of(dispatch: &Dispatch<'_>) -> Result<Option<Self>> {
        if !dispatch.options.wants_an_estimate() {
            return Ok(None);
        }
        let model = GpuModel::choose(dispatch.options.gpu, dispatch.program.object.arch())?;
        let (gpu, pipes, groups) =
            (model.row(), Pipes::of(model.arch().family()), dispatch.group_count());
        let units = gpu.compute_units / pipes.compute_units;
        let occupancy = dispatch.kernel.occupancy(model.arch(), dispatch.group_items(), 0);
        let by_waves = occupancy.waves_per_simd * Pipes::SIMDS / dispatch.waves_per_group();
        let by_lds = model.arch().lds_bytes() * pipes.compute_units / dispatch.lds_bytes.max(1);
        Ok(Some(Self {
            model,
            gpu,
            pipes,
            wave_size: dispatch.wave_size,
            waves_per_group: dispatch.waves_per_group(),
            groups,
            units,
            resident: by_waves.min(by_lds).clamp(1, groups.div_ceil(units)),
        }))
    }

    /// The workgroups that share one L2 at once.
    pub(crate) fn round(&self) -> u32 {
        self.units / self.gpu.dies * self.resident
    }

    /// The workgroups whose requests to the L2 are followed: the first die's first rounds.
    pub(crate) fn window(&self) -> impl ExactSizeIterator<Item = u32> + use<> {
        (0..self.groups)
            .step_by(self.gpu.dies as usize)
            .take((WINDOW_ROUNDS * self.round()) as usize)
    }

    /// How many of a workgroup's requests are kept.
    pub(super) fn requests_kept(&self, group: u32) -> usize {
        let (dies, len) = (self.gpu.dies, self.window().len() as u32);
        if group.is_multiple_of(dies) && group / dies < len {
            (WINDOW_REQUESTS / len) as usize
        } else {
            0
        }
    }

    /// The lines of its L1 that one workgroup can count on.
    pub(super) fn l1_lines(&self) -> u64 {
        let sharing = self.resident.div_ceil(self.pipes.compute_units);
        self.gpu.l1.bytes / self.pipes.l1_line_bytes / u64::from(sharing)
    }
}
