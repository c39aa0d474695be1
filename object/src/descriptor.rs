//! The 64-byte kernel descriptor ("Kernel Descriptor" in LLVM's AMDGPUUsage).

/// The settings that the hardware starts a kernel's waves with.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Descriptor {
    /// The descriptor's own address in the image.
    pub address: u64,
    /// The address of the first instruction in the image.
    pub entry: u64,
    /// Static LDS per workgroup.
    pub lds_bytes: u32,
    /// Scratch memory per work-item.
    pub scratch_bytes: u32,
    /// `COMPUTE_PGM_RSRC1`: register counts and float modes.
    pub rsrc1: u32,
    /// `COMPUTE_PGM_RSRC2`: which ids are passed in registers.
    pub rsrc2: u32,
    /// `COMPUTE_PGM_RSRC3`: where the accumulation registers start.
    pub rsrc3: u32,
    /// Which user registers are passed, and the wave size.
    pub properties: u16,
    /// Which arguments are preloaded into registers.
    pub kernarg_preload: u16,
}

impl Descriptor {
    pub(crate) fn parse(address: u64, bytes: &[u8; 64]) -> Self {
        let field = |offset: usize, size: usize| {
            let mut value = [0; 8];
            value[..size].copy_from_slice(&bytes[offset..offset + size]);
            u64::from_le_bytes(value)
        };
        Self {
            address,
            entry: address.wrapping_add(field(16, 8)),
            lds_bytes: field(0, 4) as u32,
            scratch_bytes: field(4, 4) as u32,
            rsrc3: field(44, 4) as u32,
            rsrc1: field(48, 4) as u32,
            rsrc2: field(52, 4) as u32,
            properties: field(56, 2) as u16,
            kernarg_preload: field(58, 2) as u16,
        }
    }
}
