//! Loading the toolchain's LLVM library.

use crate::Toolchain;
use crate::error::{Error, Result};
use libloading::Library;
use std::sync::OnceLock;

/// The loaded library, with the GPU targets registered. It is never unloaded.
pub(crate) fn library(toolchain: &Toolchain) -> Result<&'static Library> {
    static LOADED: OnceLock<Result<Library>> = OnceLock::new();
    LOADED.get_or_init(|| load(toolchain)).as_ref().map_err(Clone::clone)
}

fn load(toolchain: &Toolchain) -> Result<Library> {
    let path = toolchain.llvm_library()?;
    let unusable =
        |e: libloading::Error| Error::Incomplete { path: path.clone(), cause: e.to_string() };
    // SAFETY: this is the compiler's own LLVM, whose initialisers only register its options.
    let library = unsafe { Library::new(&path) }.map_err(unusable)?;
    let parts = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser", "Disassembler"];
    let amdgpu = parts.iter().map(|part| format!("LLVMInitializeAMDGPU{part}"));
    let nvptx = parts[..4].iter().map(|part| format!("LLVMInitializeNVPTX{part}"));
    for name in amdgpu.chain(nvptx) {
        // SAFETY: each of these takes and returns nothing, and the `OnceLock` runs them once.
        unsafe { library.get::<unsafe extern "C" fn()>(name.as_bytes()).map_err(unusable)?() };
    }
    Ok(library)
}

/// Declares a struct of LLVM's C functions, with `get` to resolve them once.
macro_rules! functions {
    (struct $table:ident { $(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)* }) => {
        #[allow(non_snake_case)]
        pub(crate) struct $table {
            $(pub(crate) $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl $table {
            pub(crate) fn get(toolchain: &$crate::Toolchain) -> $crate::error::Result<&'static Self> {
                static TABLE: std::sync::OnceLock<$table> = std::sync::OnceLock::new();
                if let Some(table) = TABLE.get() {
                    return Ok(table);
                }
                let library = $crate::library::library(toolchain)?;
                let table = Self {
                    // SAFETY: the signatures are those of LLVM 22's C headers, and the toolchain's
                    // release is checked.
                    $($name: *unsafe { library.get(stringify!($name).as_bytes()) }
                        .map_err(|cause| $crate::Error::Llvm(cause.to_string()))?,)*
                };
                Ok(TABLE.get_or_init(|| table))
            }
        }
    };
}
pub(crate) use functions;
