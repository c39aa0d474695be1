//! The request to run a kernel, and its limits.

use wavesmith_object::{Arch, Kernel};

/// How many bytes may follow the declared arguments. Callers pad them, as rocBLAS does.
pub(crate) const MOST_PADDING: usize = 64;
const MOST_COOPERATING_WORK_ITEMS: u128 = 1 << 20;

/// One run of a kernel.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Launch<'a> {
    /// The kernel's name.
    pub kernel: &'a str,
    /// The grid, in workgroups.
    pub workgroups: [u32; 3],
    /// The workgroup, in work-items.
    pub workgroup_size: [u32; 3],
    /// LDS for each workgroup, after the kernel's static LDS.
    pub dynamic_lds_bytes: u32,
    /// The explicit arguments, each at its offset in the kernel's metadata. The simulator fills
    /// the hidden ones.
    pub arguments: &'a [u8],
    /// Whether all workgroups are resident at once, and may meet at HIP's grid-wide barrier.
    pub is_cooperative: bool,
}

impl<'a> Launch<'a> {
    /// A launch with no dynamic LDS.
    pub fn new(
        kernel: &'a str,
        workgroups: [u32; 3],
        workgroup_size: [u32; 3],
        arguments: &'a [u8],
    ) -> Self {
        Self {
            kernel,
            workgroups,
            workgroup_size,
            dynamic_lds_bytes: 0,
            arguments,
            is_cooperative: false,
        }
    }

    /// The same launch with dynamic LDS.
    pub fn with_dynamic_lds(self, bytes: u32) -> Self {
        Self { dynamic_lds_bytes: bytes, ..self }
    }

    /// Says why it does not suit its kernel.
    pub(crate) fn validate(&self, kernel: &Kernel, arch: Arch) -> Result<(), String> {
        let Self { kernel: name, workgroups, workgroup_size: size, .. } = *self;
        let product = |sides: [u32; 3]| sides.iter().map(|&n| u128::from(n)).product::<u128>();
        if product(workgroups) == 0 || product(size) == 0 {
            return Err(format!(
                "{workgroups:?} workgroups of {size:?} work-items is empty; skip the launch"
            ));
        }
        let most = kernel.max_workgroup_size.min(arch.max_workgroup_size());
        if product(size) > most.into() {
            return Err(format!(
                "`{name}` takes workgroups of up to {most} work-items, not {size:?}"
            ));
        }
        if let Some(required) = kernel.required_workgroup_size.filter(|&only| only != size) {
            return Err(format!("`{name}` takes workgroups of {required:?} only, not {size:?}"));
        }
        let too_long = (0..3).any(|axis| workgroups[axis].checked_mul(size[axis]).is_none());
        if too_long || workgroups[1].max(workgroups[2]) > 1 << 16 || product(workgroups) >> 32 != 0
        {
            return Err(format!(
                "a grid of {workgroups:?} workgroups is too large: it must have under 2^32 in all, \
                 at most 65536 in y and z, and under 2^32 work-items along each axis; \
                 loop in the kernel"
            ));
        }
        if self.is_cooperative && product(workgroups) * product(size) > MOST_COOPERATING_WORK_ITEMS
        {
            return Err(format!(
                "a cooperative launch has at most {MOST_COOPERATING_WORK_ITEMS} work-items"
            ));
        }
        let lds = u64::from(kernel.descriptor.lds_bytes) + u64::from(self.dynamic_lds_bytes);
        if lds > arch.lds_bytes().into() {
            let limit = arch.lds_bytes();
            return Err(format!("`{name}` would need {lds} bytes of LDS, and {arch} has {limit}"));
        }
        let needed = kernel.explicit_arguments().map(|a| a.offset + a.size).max().unwrap_or(0);
        let given = self.arguments.len();
        if given < needed as usize || given > kernel.kernarg_bytes as usize + MOST_PADDING {
            return Err(format!("`{name}` takes {needed} bytes of arguments, not {given}"));
        }
        Ok(())
    }
}
