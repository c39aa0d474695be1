//! Finding and loading the HIP library.

use super::search;
use super::sys::{self, Functions, PROPERTY_LAYOUTS, PropertyLayout};
use crate::{Error, Result};
use std::path::{Path, PathBuf};
use std::{ffi::c_int, fmt, sync::OnceLock};

/// The first release that loads version 5 code objects.
const OLDEST: [u32; 2] = [5, 7];
const NEWEST_KNOWN: u32 = 7;

/// An implementation of HIP's functions.
pub(super) struct Library {
    pub(super) functions: Functions,
    /// From a function that failed and its code, the name to report it by and the remedy.
    pub(super) explain: fn(&'static str, c_int) -> (&'static str, &'static str),
    /// HIP's major and minor version.
    pub(super) version: [u32; 2],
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

    /// Whether a library that was loaded later depends on another copy of HIP than this.
    #[cfg(feature = "communicator")]
    pub(crate) fn is_foreign_to(&self, library: &libloading::Library) -> bool {
        // SAFETY: the symbol is only compared.
        let theirs = unsafe { library.get::<*const ()>(b"hipGetDevice") };
        theirs.is_ok_and(|theirs| *theirs != self.0.library.functions.hipGetDevice as *const ())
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
        for path in search::candidates() {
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

    /// A library that is rejected is unloaded, or what it depends on would serve the next one too.
    fn load(path: &Path) -> Result<Self, Box<dyn std::error::Error>> {
        let refuse_if_old = |version @ [major, minor]: [u32; 2]| {
            if version < OLDEST {
                return Err(format!("it is HIP {major}.{minor}, which is too old"));
            }
            Ok(())
        };
        // Some releases cannot be unloaded, so one whose name gives it away is not loaded at all.
        if let [Some(major), Some(minor)] = search::version_by_name(path) {
            refuse_if_old([major, minor])?;
        }
        // SAFETY: a library of this name is HIP, whose functions have the signatures in `sys`. It
        // stays loaded if they are kept.
        unsafe {
            let file = libloading::Library::new(path)?;
            let mut number = 0;
            file.get::<sys::hipRuntimeGetVersion>(b"hipRuntimeGetVersion")?(&mut number);
            let version @ [major, minor, _] =
                [number / 10_000_000, number / 100_000 % 100, number % 100_000]
                    .map(c_int::unsigned_abs);
            // A release that cannot tell its version without a GPU gets to explain that itself.
            if number != 0 {
                refuse_if_old([major, minor])?;
            }
            // The unsuffixed function may fill any layout after the releases that are known.
            let layouts = &PROPERTY_LAYOUTS[..if major > NEWEST_KNOWN { 1 } else { 2 }];
            let (get_properties, layout) = (layouts.iter())
                .find_map(|layout| Some((*file.get(layout.symbol.as_bytes()).ok()?, layout)))
                .ok_or(format!("it lacks {}", PROPERTY_LAYOUTS[0].symbol))?;
            let (functions, explain) =
                (Functions::resolve(&file)?, |call, code| (call, super::call::remedy(code)));
            std::mem::forget(file);
            let library = Library { functions, explain, version: [major, minor] };
            Ok(Self { library, get_properties, layout, path: path.into(), version })
        }
    }
}
