//! The memory layouts that kernels and the host runtime agree on. Only a runtime needs these.
//!
//! Code objects are stored, so a change here needs a new [`VERSION`], and the runtime has to keep
//! reading the old one.

use bytemuck::{Pod, Zeroable};

/// The version of these conventions, which is the version of the code object's manifest.
pub const VERSION: u32 = 1;

/// An exported static that gives away where a code object was loaded.
pub const ANCHOR_SYMBOL: &str = "__wavesmith_anchor";

/// The first argument of every `#[kernel]`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Context {
    /// The device address of the stream's [`StreamRecord`].
    pub record: u64,
    /// Any number that tells the host which kernel of which module this is.
    pub tag: u32,
    /// The bytes of dynamic LDS. HIP passes this itself only from 6.1 on.
    pub dynamic_lds_bytes: u32,
}

/// Device memory through which the kernels of one stream report to the host. It starts as zeros.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StreamRecord {
    /// Non-zero once a work-item has panicked. The first to swap it in writes `fault`.
    pub faulted: u32,
    /// Zero.
    pub reserved: u32,
    /// The first panic.
    pub fault: Fault,
}

/// Where and why a work-item panicked.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fault {
    /// One of the constants of this type.
    pub kind: u32,
    /// The launch's [`Context::tag`].
    pub tag: u32,
    /// The workgroup's id.
    pub workgroup: [u32; 3],
    /// The work-item's id, ten bits per axis with x lowest.
    pub work_item: u32,
    /// The device address of a [`Location`] in the code object, or 0.
    pub location: u64,
    /// What `kind` says.
    pub details: [u64; 2],
}

impl Fault {
    /// A panic. `details` is the device address and length of its message, or zeros if the
    /// message needed formatting.
    pub const PANIC: u32 = 0;
    /// A bad index. `details` is the index and the length.
    pub const INDEX: u32 = 1;
    /// A range that leaves its slice. `details` is the bound at fault and the length.
    pub const RANGE: u32 = 2;
    /// A range that runs backwards. `details` is its start and end.
    pub const RANGE_ORDER: u32 = 3;
    /// An abort, which has no location.
    pub const ABORT: u32 = 4;
}

/// A source position, as the device compiler lays out `core::panic::Location`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Location {
    /// The address of the file name. In the code object's file it is a relocation.
    pub file: u64,
    /// The length of the file name.
    pub file_len: u64,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}
