//! Values from a neighbouring lane, whose move LLVM merges into the instruction that uses it.
//!
//! The simulator moves the first operand of a reversed instruction, as the manuals say. Only a GPU
//! shows the first two cases.

use crate::operand::Id;
use wavesmith_device::wave::dpp::{Control, QuadPermute};

/// What `of` gives for the id of the other lane in this pair.
fn neighbour<T: Pod>(id: Id, of: impl Fn(u32) -> T) -> T {
    if cfg!(target_arch = "amdgpu") {
        QuadPermute::<1, 0, 3, 2>.read(of(id.0), T::zeroed())
    } else {
        of(id.0 ^ 1)
    }
}

fn hash(id: u32) -> u32 {
    (id + 1).wrapping_mul(0x9e37_79b9)
}

cases!(
    /// Reversed instructions move the other operand between lanes (llvm/llvm-project#216835).
    fn subtract_neighbour(a: u32, id: Id) -> u32 {
        a.wrapping_sub(neighbour(id, hash))
    }
    /// The same of a shift.
    fn shift_by_neighbour(a: u32, id: Id) -> u32 {
        a.wrapping_shl(neighbour(id, hash))
    }
    /// The operands are swapped to fold a constant, but the move is not (llvm/llvm-project#218393).
    fn saturate_with_neighbour(a: u32, id: Id) -> (u32, f32) {
        let float = neighbour(id, |id| id as f32 / 64.0 - 1.5);
        (neighbour(id, hash).saturating_add(a).saturating_sub(7), 0f32.max(float + 1.0).min(1.0))
    }
);
