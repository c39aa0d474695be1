//! Recording atomics and fences for the sanitizer, since machine code does not always show them:
//! an atomic store can be a plain store, and a fence can be nothing at all.

use super::atomics::{SCOPES, is_barrier};
use super::entry::{debug_unit, subprogram};
use crate::error::Result;
use wavesmith_codegen::sync::{FENCE_SECTION, MARKER, encode};
use wavesmith_toolchain::llvm::{Builder, Module, Opcode};

pub(super) fn mark(module: &mut Module) -> Result<()> {
    let marker = format!("define void @{MARKER}() !dbg !5 {{ ret void }}\n");
    module.link_text(&(debug_unit() + &marker + &subprogram(5, MARKER)))?;
    let Some(marker) = module.function(MARKER) else { return Ok(()) };
    for instruction in module.functions().into_iter().flat_map(|function| function.instructions()) {
        let Some(model) = instruction.memory_model(&SCOPES) else { continue };
        let scope = SCOPES.iter().position(|&scope| scope == model.scope).unwrap_or(0);
        let code = encode(model.ordering, scope);
        // The sanitizer knows that each barrier has its workgroup fences.
        let of_barrier = || {
            model.scope == SCOPES[1]
                && instruction.neighbours().into_iter().flatten().any(is_barrier)
        };
        if instruction.opcode() != Opcode::Fence {
            instruction.push_frame(marker, code);
        } else if !of_barrier() {
            let label = format!(
                "1: .pushsection {FENCE_SECTION},\"\",@progbits\n.quad 1b, {code}\n.popsection"
            );
            Builder::before(instruction).assembly(&label);
        }
    }
    marker.set_linkage(wavesmith_toolchain::llvm::Linkage::Internal);
    Ok(())
}
