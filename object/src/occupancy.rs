//! How many waves of a kernel fit on one SIMD.

use crate::{Arch, Kernel};
use serde::Serialize;

const SIMDS_PER_LDS_POOL: u32 = 4;
const GFX9_SGPRS_PER_SIMD: u32 = 800;

/// The resource that runs out first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limiter {
    /// The hardware's wave slots.
    WaveSlots,
    /// Vector registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
    /// LDS.
    Lds,
}

/// The waves of one kernel that can be resident at once, computed from its resources.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Occupancy {
    /// Resident waves per SIMD.
    pub waves_per_simd: u32,
    /// The most that the architecture allows.
    pub max_waves_per_simd: u32,
    /// What keeps it from being higher.
    pub limiter: Limiter,
}

impl Kernel {
    /// The occupancy with workgroups of the given size and dynamic LDS.
    pub fn occupancy(&self, arch: Arch, workgroup_size: u32, dynamic_lds_bytes: u32) -> Occupancy {
        let max_waves_per_simd = arch.max_waves_per_simd();
        let (registers, granule) = arch.register_file();
        // A wave64 on RDNA takes two slots of each register.
        let halves = (self.wave_size / arch.wave_size()).max(1);
        let vgprs = self.vgprs.clamp(1, 1024).saturating_mul(halves).min(4096);
        let by_sgprs = if arch.family().generation() == 9 {
            GFX9_SGPRS_PER_SIMD / self.sgprs.max(1)
        } else {
            u32::MAX
        };
        let waves_per_group = workgroup_size.div_ceil(self.wave_size.max(1));
        let groups =
            arch.lds_pool_bytes() / self.lds_bytes.saturating_add(dynamic_lds_bytes).max(1);
        let limits = [
            (max_waves_per_simd, Limiter::WaveSlots),
            (registers / vgprs.next_multiple_of(granule), Limiter::Vgprs),
            (by_sgprs, Limiter::Sgprs),
            (groups.saturating_mul(waves_per_group).div_ceil(SIMDS_PER_LDS_POOL), Limiter::Lds),
        ];
        let (waves_per_simd, limiter) =
            limits.into_iter().fold(limits[0], |low, next| if next.0 < low.0 { next } else { low });
        Occupancy { waves_per_simd, max_waves_per_simd, limiter }
    }
}
