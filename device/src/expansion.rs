//! What this crate's macros expand to. Not for direct use, and not stable.

use crate::launch::{Held, KernelId, Parameter, ParameterKind};
use crate::lds::Lds;
use crate::{abi, arch};
use bytemuck::Pod;

pub use crate::launch::parameter::{Pointer, SliceOf};
pub use crate::print::Message;
pub use wavesmith_device_macros::{message, objects_with_features};

/// The LDS of one declaration: the closure's type differs for each, and for each instantiation.
// Not inlined, so that the link stage sees exactly one call for each such type.
#[inline(never)]
pub fn declare_lds<T, Declaration>(_: Declaration) -> *mut T {
    arch::allocate_lds::<T>()
}

#[cfg(any(target_arch = "amdgpu", target_arch = "nvptx64"))]
pub use arch::Record;
pub use arch::lds_bytes;

#[inline]
pub fn lds_slots<T: Pod>(allocate: impl FnOnce() -> *mut u8, len: usize) -> *const [Lds<T>] {
    core::ptr::slice_from_raw_parts(arch::opaque_while_inlining(allocate()).cast(), len)
}

#[inline(always)]
pub fn declare_stack<const BYTES: usize>() {
    arch::stack(BYTES);
}

/// Called in a constant, so that `cargo check` refuses too, and points at the attribute.
#[track_caller]
pub const fn check_stack(bytes: usize) {
    assert!(bytes <= 16 << 10, "a work-item has at most 16384 bytes of scratch for `stack`");
}

#[inline(always)]
pub fn allow<const WARNING: u32>() {
    arch::allow(WARNING);
}

pub trait Pair {
    type First;
}

impl<First, Second> Pair for (First, Second) {
    type First = First;
}

/// A static of this type puts the fields of `T` in the debug information.
pub struct Probe<T>(#[allow(dead_code)] *const T);

impl<T> Probe<T> {
    pub const NULL: Self = Self(core::ptr::null());
}

// SAFETY: it points at nothing.
unsafe impl<T> Sync for Probe<T> {}

/// A kernel's launch bounds.
pub struct Bounds {
    /// The one workgroup size allowed, or zeros.
    pub workgroup: [usize; 3],
    pub max_workgroup: usize,
    pub grid_dimensions: usize,
    /// The least and the most waves per execution unit to compile for, or zeros.
    pub waves_per_eu: [usize; 2],
}

/// Size, alignment, kind and element size.
pub type Layout = [u64; 4];

pub const fn layout<P: Parameter>() -> Layout {
    assert!(size_of::<P::Raw>() > 0, "a kernel parameter cannot be zero-sized; leave it out");
    assert!(align_of::<P::Raw>() <= 16, "a kernel parameter can be aligned to 16 bytes at most");
    let (kind, element) = match P::KIND {
        ParameterKind::Value => (0, 0),
        ParameterKind::Slice(element) => (1, element),
        ParameterKind::MutableSlice(element) => (2, element),
        ParameterKind::Pointer(element) => (3, element),
        ParameterKind::View(element) => (4, element),
    };
    [size_of::<P::Raw>() as u64, align_of::<P::Raw>() as u64, kind, element as u64]
}

/// Identifies a kernel by an FNV-1a hash of its declaration and its parameters' sizes, which is all
/// that format 1 records, and by what those parameters hold.
pub const fn kernel_id(
    name: &'static str,
    declaration: &str,
    layouts: &[Layout],
    types: &'static [Held],
) -> KernelId {
    const fn mix(hash: u64, word: u64) -> u64 {
        (hash ^ word).wrapping_mul(0x0100_0000_01b3)
    }
    let (mut hash, mut i) = (0xcbf2_9ce4_8422_2325, 0);
    while i < declaration.len() {
        hash = mix(hash, declaration.as_bytes()[i] as u64);
        i += 1;
    }
    i = 0;
    while i < layouts.len() {
        let [size, _, kind, element] = layouts[i];
        hash = mix(mix(mix(hash, size), kind), element);
        i += 1;
    }
    KernelId { name, fingerprint: hash, types }
}

/// What the link stage reads to make a kernel: words, then each parameter's name and type as
/// text, each ended by a zero byte and the whole padded to a word.
#[repr(C)]
pub struct Signature<const PARAMETERS: usize, const TEXT: usize> {
    header: [u64; 10],
    layouts: [Layout; PARAMETERS],
    text: [u8; TEXT],
}

impl<const PARAMETERS: usize, const TEXT: usize> Signature<PARAMETERS, TEXT> {
    pub const fn new(
        id: KernelId,
        bounds: Bounds,
        layouts: [Layout; PARAMETERS],
        text: [u8; TEXT],
    ) -> Self {
        let Bounds { workgroup: [x, y, z], max_workgroup, grid_dimensions, waves_per_eu } = bounds;
        assert!(
            matches!(max_workgroup, 1..=1024),
            "a workgroup must have from 1 to 1024 work-items"
        );
        assert!(waves_per_eu[0] <= waves_per_eu[1], "`waves_per_eu` is `(least, most)`");
        let header = [
            abi::VERSION as u64,
            id.fingerprint,
            x as u64,
            y as u64,
            z as u64,
            max_workgroup as u64,
            grid_dimensions as u64,
            waves_per_eu[0] as u64,
            waves_per_eu[1] as u64,
            PARAMETERS as u64,
        ];
        Self { header, layouts, text }
    }
}
