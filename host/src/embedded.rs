//! The architectures that this program has code for, which are known before it loads any.

use wavesmith_object::{Arch, ArchSet};

/// What one [`include_kernels!`](crate::include_kernels) embeds. It holds no code, so the linker
/// can still leave out what the program never loads.
#[doc(hidden)]
pub struct Embedded(ArchSet);

impl Embedded {
    pub const fn new(objects: &[&[u8]]) -> Self {
        Self(ArchSet::of_objects(objects))
    }
}

inventory::collect!(Embedded);

/// How many of the program's kernel crates have no code that runs on `arch`.
pub(crate) fn crates_without(arch: Arch) -> usize {
    inventory::iter::<Embedded>().filter(|it| !it.0.has_code_for(arch)).count()
}
