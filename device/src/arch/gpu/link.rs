//! What Rust cannot say. The builder's link stage replaces each of these calls.

// Not every primitive is used on every architecture.
#![allow(dead_code)]

use crate::abi::Context;

unsafe extern "C" {
    /// The kernel's first argument.
    #[link_name = "wavesmith.context"]
    pub(crate) safe fn context() -> *const Context;

    /// The workgroup size along an axis if the kernel fixes it, else 0.
    #[link_name = "wavesmith.fixed_workgroup_size"]
    pub(crate) safe fn fixed_workgroup_size(axis: u32) -> u32;

    /// The most work-items that the kernel's workgroups can have.
    #[link_name = "wavesmith.max_workgroup_size"]
    pub(crate) safe fn max_workgroup_size() -> u32;

    /// The number of leading axes along which the grid may be larger than 1.
    #[link_name = "wavesmith.grid_dimensions"]
    pub(crate) safe fn grid_dimensions() -> u32;

    /// New LDS for each call in the unoptimised code. The arguments must be literal constants.
    #[link_name = "wavesmith.lds"]
    pub safe fn lds(size: usize, align: usize) -> *mut u8;

    /// The start of dynamic LDS, aligned to 16 bytes.
    #[link_name = "wavesmith.dynamic_lds"]
    pub(crate) safe fn dynamic_lds() -> *mut u8;

    /// Calls `wavesmith.record_fault` with these arguments, then ends the whole wave.
    #[link_name = "wavesmith.fault"]
    pub(crate) safe fn fault(kind: u32, location: u64, first: u64, second: u64) -> !;

    /// Fails the build with this message if the call survives optimisation.
    #[link_name = "wavesmith.unsupported"]
    pub(crate) safe fn unsupported(message: *const u8, len: usize) -> !;

    /// Unrolls the innermost loop around the call: wholly for 0, not at all for 1, else by `count`.
    #[link_name = "wavesmith.unroll"]
    pub(crate) safe fn unroll(count: u32);

    /// Gives every kernel that reaches the call a literal build.
    #[link_name = "wavesmith.literal"]
    pub(crate) safe fn literal();

    /// Silences a warning in every kernel that reaches the call: 0 is that of scratch in a loop,
    /// and 1 that of a loop that was not unrolled.
    #[link_name = "wavesmith.allow"]
    pub(crate) safe fn allow(warning: u32);

    /// Gives the recursion of every kernel that reaches the call this many bytes.
    #[link_name = "wavesmith.stack"]
    pub(crate) safe fn stack(bytes: usize);

    /// A fence. `ordering` and `scope` are as for the atomics below.
    #[link_name = "wavesmith.fence"]
    pub(crate) safe fn fence(ordering: u32, scope: u32);
}

/// The operations of an atomic. The float ones take and give the value's bits.
pub(crate) mod operation {
    pub(crate) const LOAD: u32 = 0;
    pub(crate) const STORE: u32 = 1;
    pub(crate) const COMPARE_EXCHANGE: u32 = 2;
    pub(crate) const EXCHANGE: u32 = 3;
    pub(crate) const ADD: u32 = 4;
    pub(crate) const SUB: u32 = 5;
    pub(crate) const AND: u32 = 6;
    pub(crate) const OR: u32 = 7;
    pub(crate) const XOR: u32 = 8;
    pub(crate) const SIGNED_MAX: u32 = 9;
    pub(crate) const SIGNED_MIN: u32 = 10;
    pub(crate) const UNSIGNED_MAX: u32 = 11;
    pub(crate) const UNSIGNED_MIN: u32 = 12;
    pub(crate) const FLOAT_ADD: u32 = 13;
    pub(crate) const FLOAT_MAX: u32 = 14;
    pub(crate) const FLOAT_MIN: u32 = 15;
    /// Added to an operation: the memory is not fine-grained, so hardware may do it.
    pub(crate) const COARSE_GRAINED: u32 = 256;
}

// Each gives the old value. `operation` must be a constant once inlined. `ordering` is 0 to 4 for
// relaxed, acquire, release, acquire-release and sequentially consistent; `scope` is 0 to 3 for
// wave, workgroup, device and system. One that is not a constant is taken as the strongest.
unsafe extern "C" {
    #[link_name = "wavesmith.atomic.i32"]
    pub(crate) fn atomic_32(
        operation: u32,
        address: *mut u32,
        value: u32,
        expected: u32,
        ordering: u32,
        scope: u32,
    ) -> u32;

    #[link_name = "wavesmith.atomic.i64"]
    pub(crate) fn atomic_64(
        operation: u32,
        address: *mut u64,
        value: u64,
        expected: u64,
        ordering: u32,
        scope: u32,
    ) -> u64;
}

/// Hands LLVM IR to the link stage, for types and instructions that Rust has no words for. Its
/// functions are then declared in an `extern` block like any other.
macro_rules! link_ir {
    ($name:literal, $ir:expr) => {
        const _: () = {
            const IR: &[u8] = $ir.as_bytes();
            #[unsafe(export_name = concat!("wavesmith.ir.", $name))]
            static TEXT: [u8; IR.len()] = *IR.first_chunk().unwrap();
        };
    };
}
pub(crate) use link_ir;
