//! What has to be true before any LLVM pass sees the code.

use super::{atomics, calls_to, faults, messages};
use crate::error::{Error, Result};
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::{Builder, Linkage, Module};

pub(super) const LDS_ADDRESS_SPACE: u32 = 3;
/// Every declaration is a whole number of 128-bit accesses, so dynamic LDS is aligned too.
const LDS_GRANULE: u64 = 16;

pub(super) fn prepare(module: &mut Module, arch: Arch) -> Result<()> {
    if arch.is_nvidia() {
        super::ptx::make_remainders_exact(module);
    }
    hide_all_but_exports(module);
    module.run_passes("globaldce")?;
    retarget(module, arch);
    allocate_lds(module)?;
    atomics::fence_barriers(module);
    Ok(())
}

fn hide_all_but_exports(module: &Module) {
    for function in module.functions().into_iter().filter(|f| !f.is_declaration() && !f.is_kernel())
    {
        let needed_later =
            function.name() == faults::RECORD || function.name().starts_with(messages::PREFIX);
        function.set_linkage(if needed_later { Linkage::Hidden } else { Linkage::Internal });
    }
    for global in module.globals().into_iter().filter(|global| !global.is_declaration()) {
        let name = global.value().name();
        if name.starts_with("llvm.") {
            continue;
        }
        let is_private =
            ["_R", "wavesmith.", "__rust"].iter().any(|prefix| name.starts_with(prefix));
        if global.is_external() && !is_private {
            global.set_linkage(Linkage::Exported);
            global.allow_host_writes();
        } else {
            global.set_linkage(Linkage::Internal);
        }
    }
}

fn retarget(module: &Module, arch: Arch) {
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        function.set_option("target-cpu", Some(arch.name()));
        function.set_option("target-features", None);
        // Any function may hold a barrier or a vote, so no call may be moved into a branch.
        function.add_attribute("convergent");
        for call in function.instructions() {
            if call.callee().is_some_and(|callee| callee.as_function().is_none()) {
                call.add_attribute("convergent");
            }
        }
    }
}

/// Gives each call of `wavesmith.lds` storage of its own. Inlining would copy the calls, and
/// optimising would take the accesses for global ones, so this comes first.
fn allocate_lds(module: &Module) -> Result<()> {
    for call in calls_to(module, "wavesmith.lds") {
        let operands = call.operands();
        let Some((size, align)) = operands[0].as_int().zip(operands[1].as_int()) else {
            return Err(Error::Setup("the size of static LDS must be a constant".into()));
        };
        let size = size.max(1).next_multiple_of(LDS_GRANULE);
        let storage = module.add_storage(
            "wavesmith.lds",
            size,
            align.max(LDS_GRANULE) as u32,
            LDS_ADDRESS_SPACE,
        );
        call.replace_with(Builder::before(call).generic_pointer(storage.value()));
    }
    Ok(())
}
