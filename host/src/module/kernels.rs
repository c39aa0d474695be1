//! Code objects that are embedded in the program.

use crate::{Arch, CodeObject, Error, Result};
use std::fmt;

/// One kernel crate, built for some architectures. [`include_kernels!`](crate::include_kernels)
/// makes one, and [`Device::load`](crate::Device::load) takes it.
#[derive(Clone, Copy)]
pub struct Kernels {
    name: &'static str,
    objects: &'static [&'static [u8]],
}

/// Embeds, as [`Kernels`], what the build script built from the kernel crate of that name.
/// If cargo gave that crate features that the script could not know of, it runs the script again.
///
/// ```text
/// // build.rs
/// wavesmith_builder::Builder::for_dependency("my-kernels").build()?;
///
/// // src/main.rs
/// static KERNELS: wavesmith::Kernels = wavesmith::include_kernels!("my-kernels");
/// ```
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {{
        // The included file calls it if the kernel crate has features.
        use $crate::__objects_with_features;
        const OBJECTS: &[&[u8]] = ::core::include!(::core::concat!(
            ::core::env!(
                "OUT_DIR",
                "`include_kernels!` needs a build.rs that runs wavesmith_builder"
            ),
            "/",
            $name,
            ".kernels.rs"
        ));
        $crate::__inventory::submit!($crate::__Embedded::new(OBJECTS));
        // SAFETY: the builder made these from the kernel crate's source.
        unsafe { $crate::Kernels::from_code_objects($name, OBJECTS) }
    }};
}

impl Kernels {
    /// Code objects that were built ahead of time, one for each architecture. `name` is for errors.
    ///
    /// # Safety
    /// As for [`Device::load_object`](crate::Device::load_object), for each of them.
    pub const unsafe fn from_code_objects(
        name: &'static str,
        objects: &'static [&'static [u8]],
    ) -> Self {
        Self { name, objects }
    }

    /// The architectures that there is code for.
    pub fn archs(&self) -> Result<Vec<Arch>> {
        self.objects.iter().map(|bytes| Ok(CodeObject::arch_of(bytes)?)).collect()
    }

    /// The code object for an architecture, or else for its generic target, or an error that says
    /// how to build one.
    pub fn object_for(&self, arch: Arch) -> Result<CodeObject> {
        let archs = self.archs()?;
        let position = |wanted| archs.iter().position(|&built| built == wanted);
        if let Some(index) = position(arch).or_else(|| position(arch.generic()?)) {
            return Ok(CodeObject::parse(self.objects[index])?);
        }
        let available: Vec<_> = archs.iter().map(Arch::to_string).collect();
        let wanted = [&available[..], &[arch.to_string()]].concat().join(",");
        let (name, remedy) = (format!("`{}`", self.name), format!("WAVESMITH_ARCH={wanted}"));
        Err(Error::NoCodeObject { name, needed: arch, available, remedy })
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernels").field("name", &self.name).field("archs", &self.archs()).finish()
    }
}
