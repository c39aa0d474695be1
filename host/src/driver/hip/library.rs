//! Finding and loading the HIP library.

use super::sys::{self, Functions, PROPERTY_LAYOUTS, PropertyLayout};
use crate::{Error, Result};
use libloading::os::unix::{self, RTLD_LAZY, RTLD_LOCAL};
use std::{env, ffi::c_int, path::PathBuf, sync::OnceLock};

/// Newest first. The unversioned link comes only with the development package.
const NAMES: [&str; 4] =
    ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"];
/// The first release that loads version 5 code objects.
const OLDEST: (c_int, c_int) = (5, 7);
/// Linux's flag for opening only a library that the process already has.
const RTLD_NOLOAD: c_int = 4;

/// An implementation of HIP's functions.
pub(super) struct Library {
    pub(super) functions: Functions,
    /// From a function that failed and its code, the name to report it by and the remedy.
    pub(super) explain: fn(&'static str, c_int) -> (&'static str, &'static str),
}

/// AMD's library. It is never unloaded, since HIP keeps threads of its own.
pub(super) struct Runtime {
    pub(super) library: Library,
    pub(super) get_properties: sys::hipGetDeviceProperties,
    pub(super) layout: &'static PropertyLayout,
}

impl Runtime {
    pub(super) fn get() -> Result<&'static Self> {
        static LOADED: OnceLock<Result<Runtime>> = OnceLock::new();
        LOADED.get_or_init(Self::find).as_ref().map_err(Clone::clone)
    }

    fn find() -> Result<Self> {
        let mut tried = Vec::new();
        for path in candidates() {
            match Self::load(&path) {
                Ok(library) => return Ok(library),
                Err(cause) => {
                    let path = path.display().to_string();
                    let cause = cause.to_string();
                    let cause = cause.strip_prefix(&format!("{path}: ")).unwrap_or(&cause);
                    tried.push(format!("{path}: {cause}"));
                }
            }
        }
        Err(Error::NoLibrary { tried })
    }

    fn load(path: &PathBuf) -> Result<Self, Box<dyn std::error::Error>> {
        // SAFETY: a library of this name is HIP, whose functions have the signatures in `sys`.
        unsafe {
            let library = &*Box::leak(Box::new(libloading::Library::new(path)?));
            let mut version = 0;
            library.get::<sys::hipRuntimeGetVersion>(b"hipRuntimeGetVersion")?(&mut version);
            let (major, minor) = (version / 10_000_000, version / 100_000 % 100);
            // A release that cannot tell its version without a GPU gets to explain that itself.
            if version != 0 && (major, minor) < OLDEST {
                return Err(format!("it is HIP {major}.{minor}, which is too old").into());
            }
            let (get_properties, layout) = (PROPERTY_LAYOUTS.iter())
                .find_map(|layout| Some((*library.get(layout.symbol.as_bytes()).ok()?, layout)))
                .ok_or("it lacks hipGetDeviceProperties")?;
            let explain = |call, code| (call, super::call::remedy(code));
            let library = Library { functions: Functions::resolve(library)?, explain };
            Ok(Self { library, get_properties, layout })
        }
    }
}

fn candidates() -> Vec<PathBuf> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(path) = set("WAVESMITH_HIP_LIBRARY") {
        return vec![path];
    }
    // Pointers and streams can be shared only with code that uses the same copy of HIP.
    let mut names = NAMES;
    names.sort_by_cached_key(|name| {
        // SAFETY: nothing is loaded, so no initialiser runs.
        unsafe { unix::Library::open(Some(name), RTLD_NOLOAD | RTLD_LAZY | RTLD_LOCAL) }.is_err()
    });
    let rocm = set("ROCM_PATH").unwrap_or("/opt/rocm".into()).join("lib");
    names.map(PathBuf::from).into_iter().chain(NAMES.map(|name| rocm.join(name))).collect()
}
