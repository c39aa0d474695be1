//! What the builder records in a code object for the host and the sanitizer.

use crate::error::{Error, Result};
use crate::{Arch, ElementType, sizes};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The builder's record of a code object. Other compilers' objects have none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of the conventions between kernel and host.
    pub version: u32,
    /// One entry per `#[kernel]`. Bare `extern "gpu-kernel"` functions have none.
    pub signatures: Vec<Signature>,
    /// Every atomic access and fence, by ascending address.
    pub sync: Vec<SyncPoint>,
    /// The sizes that are alike in every kernel. Read them with [`Self::size`].
    #[serde(default)]
    sizes: BTreeMap<String, u64>,
}

impl Manifest {
    /// The version that this release writes, and the newest that it reads.
    pub const VERSION: u32 = 2;
    /// The ELF section that holds the manifest, as MessagePack with named fields.
    pub const SECTION: &str = ".wavesmith";

    /// A manifest of the current version. Sizes that all the signatures share are moved out of
    /// them, and stored once.
    pub fn new(mut signatures: Vec<Signature>, sync: Vec<SyncPoint>) -> Self {
        let mut sizes = signatures.first().map(|first| first.sizes.clone()).unwrap_or_default();
        sizes.retain(|name, size| signatures.iter().all(|it| it.sizes.get(name) == Some(size)));
        for signature in &mut signatures {
            signature.sizes.retain(|name, _| !sizes.contains_key(name));
        }
        Self { version: Self::VERSION, signatures, sync, sizes }
    }

    /// A size that a kernel was compiled with and that its host must know, such as `scan.words`.
    /// With no kernel, one that all of them share. `arch` is that of the code object.
    pub fn size(&self, arch: Arch, kernel: Option<&Signature>, name: &str) -> Option<u64> {
        if self.version == 1 {
            return sizes::of_format_1(arch, name);
        }
        kernel.and_then(|kernel| kernel.sizes.get(name)).or_else(|| self.sizes.get(name)).copied()
    }

    /// The contents of [`Self::SECTION`].
    pub fn to_bytes(&self) -> Vec<u8> {
        rmp_serde::to_vec_named(self).expect("plain data serialises")
    }

    /// The first line of a PTX file: a comment that holds [`Self::to_bytes`] in hexadecimal.
    pub fn to_ptx_comment(&self) -> String {
        format!("{}{}\n", crate::ptx::MANIFEST_COMMENT, hex::encode(self.to_bytes()))
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let Header { version } = rmp_serde::from_slice(bytes).map_err(Error::damaged)?;
        if version > Self::VERSION {
            return Err(Error::Unsupported(format!(
                "it was built by a newer Wavesmith (format {version}; this release reads up to {}); \
                 update Wavesmith or rebuild the kernels",
                Self::VERSION
            )));
        }
        rmp_serde::from_slice(bytes).map_err(Error::damaged)
    }
}

/// The Rust signature of a `#[kernel]`.
///
/// The kernel's first argument in the metadata is the launch context; parameter `i` is argument
/// `i + 1`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signature {
    /// The kernel's name.
    pub name: String,
    /// A hash of its path and of its parameters' spellings and sizes, which the typed launch checks.
    pub fingerprint: u64,
    /// How many grid dimensions it reads. The others must have exactly one workgroup.
    pub grid_dimensions: u32,
    /// Its parameters in order.
    pub parameters: Vec<Parameter>,
    /// Its own named sizes; see [`Manifest::size`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sizes: BTreeMap<String, u64>,
}

/// One parameter of a `#[kernel]`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type as written.
    pub type_name: String,
    /// How it is passed.
    pub kind: ParameterKind,
    /// The size of one element of a slice or view; 0 for a value.
    pub element_bytes: u32,
    /// What it holds, which the typed launch checks too. Format 1 does not say.
    #[serde(default)]
    pub element: Option<ElementType>,
}

/// How a parameter is passed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ParameterKind {
    /// Its own bytes.
    #[default]
    Value,
    /// A 64-bit address and a 64-bit element count; the kernel only reads.
    Slice,
    /// A 64-bit address and a 64-bit element count; the kernel may write.
    MutableSlice,
    /// A 64-bit address alone.
    Pointer,
    /// A layout of the type's own that holds device addresses.
    View,
}

/// An atomic access or a fence in the machine code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SyncPoint {
    /// The first image address.
    pub start: u64,
    /// The address past the last instruction; equal to `start` for a fence.
    pub end: u64,
    /// What happens there.
    pub kind: SyncKind,
    /// The ordering in the source.
    pub ordering: Ordering,
    /// The scope in the source.
    pub scope: Scope,
}

impl SyncPoint {
    /// A record for the given image addresses.
    pub fn new(
        code: std::ops::Range<u64>,
        kind: SyncKind,
        ordering: Ordering,
        scope: Scope,
    ) -> Self {
        Self { start: code.start, end: code.end, kind, ordering, scope }
    }
}

/// The kinds of [`SyncPoint`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SyncKind {
    /// Every memory instruction in the range belongs to an atomic access.
    Atomic,
    /// A fence takes effect when a wave reaches the address, before the instruction there.
    Fence,
}

/// A memory ordering, as in `core::sync::atomic`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

/// The work-items that an atomic or fence synchronises with, narrowest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Scope {
    /// One wave.
    Wave,
    /// One workgroup.
    Workgroup,
    /// One GPU.
    Device,
    /// Every GPU, and the host.
    System,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_format_is_refused_by_name() {
        let newer = Manifest { version: Manifest::VERSION + 1, ..Manifest::new(vec![], vec![]) };
        let message = Manifest::parse(&newer.to_bytes()).unwrap_err().to_string();
        assert!(message.contains("newer Wavesmith"), "{message}");
    }
}
