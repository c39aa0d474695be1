//! Recording atomics and fences for the sanitizer, since machine code does not always show them:
//! an atomic store can be a plain store, and a fence can be nothing at all.
//!
//! An atomic gets a source position in a made-up file, which all its instructions inherit. A
//! fence gets a label. The line number, or the word beside the label, gives ordering and scope.

use super::atomics::{SCOPES, is_barrier};
use super::entry::{debug_unit, subprogram};
use crate::error::Result;
use wavesmith_object::{CodeObject, Frame, Ordering, Scope, SyncKind, SyncPoint};
use wavesmith_toolchain::llvm::{Builder, MemoryModel, Module, Opcode};

const MARKER: &str = "wavesmith.atomic";
const FENCE_SECTION: &str = ".wavesmith.fences";
const ORDERINGS: [Ordering; 5] =
    [Ordering::Relaxed, Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst];
const RECORDED_SCOPES: [Scope; 4] = [Scope::Wave, Scope::Workgroup, Scope::Device, Scope::System];

fn encode(model: MemoryModel<'_>) -> u32 {
    let scope = SCOPES.iter().position(|&scope| scope == model.scope).unwrap_or(0);
    (1 + model.ordering * SCOPES.len() + scope) as u32
}

fn decode(code: u32) -> Option<(Ordering, Scope)> {
    let code = code.checked_sub(1)? as usize;
    Some((*ORDERINGS.get(code / SCOPES.len())?, RECORDED_SCOPES[code % SCOPES.len()]))
}

pub(super) fn mark(module: &mut Module) -> Result<()> {
    let marker = format!("define void @{MARKER}() !dbg !5 {{ ret void }}\n");
    module.link_text(&(debug_unit() + &marker + &subprogram(5, MARKER)))?;
    let Some(marker) = module.function(MARKER) else { return Ok(()) };
    for instruction in module.functions().into_iter().flat_map(|function| function.instructions()) {
        let Some(model) = instruction.memory_model(&SCOPES) else { continue };
        let code = encode(model);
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

/// Reads the marks back from the linked code.
pub(crate) fn sync_points(object: &CodeObject) -> Vec<SyncPoint> {
    let (lines, file) = (object.lines(), format!("{}/{MARKER}", Frame::LIBRARY_PREFIX));
    let atomics = lines.rows().filter(|(_, frame)| frame.file == file);
    let atomics = atomics.map(|(code, frame)| (code, SyncKind::Atomic, frame.line));
    let words = object.section(FENCE_SECTION).unwrap_or_default().as_chunks().0;
    let fences = words.as_chunks().0.iter().map(|fence: &[_; 2]| {
        let [address, code] = fence.map(u64::from_le_bytes);
        (address..address, SyncKind::Fence, code as u32)
    });
    let mut points: Vec<_> = atomics
        .chain(fences)
        .filter_map(|(code, kind, model)| {
            decode(model).map(|(ordering, scope)| SyncPoint::new(code, kind, ordering, scope))
        })
        .collect();
    points.sort_by_key(|point| (point.start, point.end));
    points
}
