//! The marks that the link stage leaves on atomics and fences, and reading them from machine code.
//!
//! An atomic has a source position in a made-up file, which all its instructions inherit. A fence
//! has a label. The line number, or the word beside the label, gives ordering and scope.

use wavesmith_object::{CodeObject, Frame, Ordering, Scope, SyncKind, SyncPoint};

/// The name of the made-up file.
pub const MARKER: &str = "wavesmith.atomic";
/// The section that holds each fence's address and code, as two 64-bit words.
pub const FENCE_SECTION: &str = ".wavesmith.fences";

const ORDERINGS: [Ordering; 5] =
    [Ordering::Relaxed, Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst];
const SCOPES: [Scope; 4] = [Scope::Wave, Scope::Workgroup, Scope::Device, Scope::System];

/// The code of an ordering and a scope, each numbered from the weakest.
pub fn encode(ordering: usize, scope: usize) -> u32 {
    (1 + ordering * SCOPES.len() + scope) as u32
}

fn decode(code: u32) -> Option<(Ordering, Scope)> {
    let code = code.checked_sub(1)? as usize;
    Some((*ORDERINGS.get(code / SCOPES.len())?, SCOPES[code % SCOPES.len()]))
}

/// Reads the marks back from the linked code.
pub(crate) fn points(object: &CodeObject) -> Vec<SyncPoint> {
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
