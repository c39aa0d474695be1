//! Finding and loading RCCL or NCCL.

use super::sys::Functions;
use crate::driver::hip::search::{in_process, on_loader_path, pythons, variable, within};
use crate::{Backend, Error, HipRuntime, Result};
use std::path::{Path, PathBuf};
use std::{collections::HashSet, fmt, fs, sync::OnceLock};

/// The first release whose abort, within a group, frees nothing until that group's end.
const OLDEST: [u32; 2] = [2, 22];

/// What differs between the two makers' libraries.
pub(super) struct Maker {
    pub(super) name: &'static str,
    file: &'static str,
    major_version: u32,
    variable: &'static str,
    package: &'static str,
}

const AMD: Maker = Maker {
    name: "RCCL",
    file: "librccl",
    major_version: 1,
    variable: "WAVESMITH_RCCL_LIBRARY",
    package: "the `rccl` package of ROCm 6.4 or later",
};

const NVIDIA: Maker = Maker {
    name: "NCCL",
    file: "libnccl",
    major_version: 2,
    variable: "WAVESMITH_NCCL_LIBRARY",
    package: "NCCL 2.22 or later",
};

/// It is never unloaded, since it keeps threads of its own.
pub(super) struct Library {
    pub(super) functions: Functions,
    pub(super) maker: &'static Maker,
    path: PathBuf,
    version: [u32; 3],
}

/// The library that communicators among real GPUs use: RCCL, or NCCL on NVIDIA's.
///
/// ```
/// match wavesmith::Rccl::load(wavesmith::Backend::Hip) {
///     Ok(rccl) => println!("RCCL {:?} from {}", rccl.version(), rccl.library().display()),
///     Err(error) => println!("{error}"),
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Rccl(pub(super) &'static Library);

impl Rccl {
    /// Finds and loads that of a back end, once for the process. This needs no GPU.
    pub fn load(backend: Backend) -> Result<Self> {
        static RCCL: OnceLock<Result<Library>> = OnceLock::new();
        static NCCL: OnceLock<Result<Library>> = OnceLock::new();
        let loaded = match backend {
            Backend::Hip => RCCL.get_or_init(|| AMD.find(Some(HipRuntime::load()?))),
            Backend::Cuda => NCCL.get_or_init(|| NVIDIA.find(None)),
            Backend::Simulator => {
                return Err(Error::Invalid("simulated ranks use no library; load none".into()));
            }
        };
        loaded.as_ref().map(Self).map_err(Clone::clone)
    }

    /// The path that it was opened by, or its bare name if the system's loader found it.
    pub fn library(&self) -> &Path {
        &self.0.path
    }

    /// Its major, minor and patch numbers.
    #[doc(alias = "ncclGetVersion")]
    pub fn version(&self) -> [u32; 3] {
        self.0.version
    }
}

impl fmt::Debug for Rccl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rccl").field(&self.library()).field(&self.version()).finish()
    }
}

impl Maker {
    /// Best first. RCCL belongs to one ROCm release, so other releases' folders are not searched.
    fn candidates(&self, hip: Option<HipRuntime>) -> Vec<PathBuf> {
        if let Some(path) = variable(self.variable) {
            return vec![path];
        }
        let mut found = [in_process(self.file), on_loader_path(self.file)].concat();
        if let Some(folder) = hip.as_ref().and_then(|hip| hip.library().parent()) {
            let beside = [".", "../../_rocm_sdk_libraries*/lib"];
            let folders = beside.iter().filter(|_| folder.is_absolute());
            found.extend(folders.flat_map(|folders| within(folder, folders, self.file)));
        }
        found.push(format!("{}.so.{}", self.file, self.major_version).into());
        let wheel = "lib*/python3*/*-packages/nvidia/nccl/lib";
        found.extend(pythons(Path::new("/")).iter().flat_map(|it| within(it, wheel, self.file)));
        let mut seen = HashSet::new();
        found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or(path.clone())));
        found
    }

    fn find(&'static self, hip: Option<HipRuntime>) -> Result<Library> {
        let mut tried = String::new();
        for path in self.candidates(hip) {
            match self.load(&path, hip) {
                Ok(library) => return Ok(library),
                Err(cause) => {
                    let (prefix, cause) = (format!("{}: ", path.display()), cause.to_string());
                    tried += &format!("\n  {prefix}{}", cause.trim_start_matches(&prefix));
                }
            }
        }
        let Self { name, file, variable, package, .. } = self;
        Err(Error::Communication(format!(
            "cannot load {name}, which several GPUs need to communicate; install {package}, or set \
             {variable} to its {file}.so. Tried:{tried}"
        )))
    }

    fn load(
        &'static self,
        path: &Path,
        hip: Option<HipRuntime>,
    ) -> Result<Library, Box<dyn std::error::Error>> {
        let mut number = 0;
        // SAFETY: a library of this name has the signatures in `sys`. It stays loaded if they are kept.
        let (file, functions) = unsafe {
            let file = libloading::Library::new(path)?;
            let functions = Functions::resolve(&file)?;
            (functions.ncclGetVersion)(&mut number);
            (file, functions)
        };
        let version @ [major, minor, _] =
            [number / 10_000, number / 100 % 100, number % 100].map(i32::unsigned_abs);
        if [major, minor] < OLDEST {
            return Err(format!("it is {} {major}.{minor}, which is too old", self.name).into());
        }
        if let Some(hip) = hip.filter(|hip| hip.is_foreign_to(&file)) {
            return Err(format!("it uses another HIP than {}", hip.library().display()).into());
        }
        std::mem::forget(file);
        Ok(Library { functions, maker: self, path: path.into(), version })
    }
}
