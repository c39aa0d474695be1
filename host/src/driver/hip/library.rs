//! Finding and loading the HIP library.

use super::sys::{self, Functions, PROPERTY_LAYOUTS, PropertyLayout};
use crate::{Error, Result};
use libloading::os::unix::{self, RTLD_LAZY, RTLD_LOCAL};
use std::path::{Path, PathBuf};
use std::{env, ffi::c_int, fmt, sync::OnceLock};

/// Newest first. The unversioned link comes only with the development package.
const NAMES: [&str; 4] =
    ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"];
/// The first release that loads version 5 code objects.
const OLDEST: (c_int, c_int) = (5, 7);
/// Earlier releases have `hipMallocAsync`, but declare memory pools unsupported.
const FIRST_WITH_POOLS: (c_int, c_int) = (6, 2);
/// Linux's flag for opening only a library that the process already has.
const RTLD_NOLOAD: c_int = 4;

/// An implementation of HIP's functions.
pub(super) struct Library {
    pub(super) functions: Functions,
    /// From a function that failed and its code, the name to report it by and the remedy.
    pub(super) explain: fn(&'static str, c_int) -> (&'static str, &'static str),
    pub(super) has_pools: bool,
}

/// AMD's library. It is never unloaded, since HIP keeps threads of its own.
pub(super) struct Runtime {
    pub(super) library: Library,
    pub(super) get_properties: sys::hipGetDeviceProperties,
    pub(super) layout: &'static PropertyLayout,
    path: PathBuf,
    version: [u32; 3],
}

/// The HIP library that devices are opened with.
///
/// ```
/// match wavesmith::HipRuntime::load() {
///     Ok(hip) => println!("HIP {:?} from {}", hip.version(), hip.library().display()),
///     Err(error) => println!("{error}"),
/// }
/// ```
#[derive(Clone, Copy)]
pub struct HipRuntime(&'static Runtime);

impl HipRuntime {
    /// Finds and loads it, once for the process. This needs no GPU.
    pub fn load() -> Result<Self> {
        Runtime::get().map(Self)
    }

    /// The path that it was opened by, or its bare name if the system's loader found it.
    pub fn library(&self) -> &Path {
        &self.0.path
    }

    /// HIP's major, minor and patch numbers, which need not be those of the ROCm release.
    #[doc(alias = "hipRuntimeGetVersion")]
    pub fn version(&self) -> [u32; 3] {
        self.0.version
    }
}

impl fmt::Debug for HipRuntime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HipRuntime").field(&self.library()).field(&self.version()).finish()
    }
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

    fn load(path: &Path) -> Result<Self, Box<dyn std::error::Error>> {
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
            let has_pools = (major, minor) >= FIRST_WITH_POOLS;
            let library = Library { functions: Functions::resolve(library)?, explain, has_pools };
            let version = [major, minor, version % 100_000].map(c_int::unsigned_abs);
            Ok(Self { library, get_properties, layout, path: path.into(), version })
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
