//! Compiles foreign kernels with clang, once for each input.
//!
//! ```no_run
//! use wavesmith_object::Arch;
//! use wavesmith_tests::clang::Clang;
//!
//! let Some(clang) = Clang::opencl() else { return };
//! let source = "kernel void one(global int *out) { *out = 1; }";
//! let object = clang.flags(["-O1"]).compile(Arch::GFX942, source);
//! ```

use crate::tools;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use wavesmith_object::{Arch, CodeObject};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Language {
    C,
    OpenCl,
    LlvmIr,
    Assembly,
    Hip,
}

impl Language {
    fn extension(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::OpenCl => "cl",
            Self::LlvmIr => "ll",
            Self::Assembly => "s",
            Self::Hip => "hip",
        }
    }
}

/// clang, set up for one language. Each constructor gives `None`, having reported the test as
/// skipped, when something it needs is not installed.
///
/// The defaults are `-O3` and code object v5. Only the source text and the flags are hashed, so a
/// source must not include files that change.
#[derive(Debug, Clone)]
pub struct Clang {
    program: PathBuf,
    language: Language,
    flags: Vec<String>,
}

impl Clang {
    /// Plain C, where `__attribute__((amdgpu_kernel))` marks a kernel.
    pub fn c() -> Option<Self> {
        Self::new(Language::C, &["-nogpulib"])
    }

    /// OpenCL C 2.0 with no library: use `__builtin_amdgcn_workitem_id_x()` and its like.
    pub fn opencl() -> Option<Self> {
        Self::new(Language::OpenCl, &["-nogpulib", "-cl-std=CL2.0"])
    }

    /// OpenCL C 2.0 with AMD's device libraries: `get_global_id`, `barrier`, `sin`...
    pub fn opencl_with_libraries() -> Option<Self> {
        let libraries = device_libraries()?;
        let path = format!("--rocm-device-lib-path={}", libraries.display());
        Self::new(Language::OpenCl, &[&path, "-cl-std=CL2.0"])
    }

    /// LLVM IR as text.
    pub fn llvm_ir() -> Option<Self> {
        Self::new(Language::LlvmIr, &["-nogpulib"])
    }

    /// Assembly, with its own kernel descriptor and metadata. Inline `asm` in OpenCL C is shorter.
    pub fn assembly() -> Option<Self> {
        Self::new(Language::Assembly, &["-nogpulib"])
    }

    /// HIP C++, with the HIP headers and rocPRIM.
    pub fn hip() -> Option<Self> {
        tools::file("/usr/include/hip/hip_runtime.h")?;
        tools::file("/usr/include/rocprim/rocprim.hpp")?;
        let libraries = device_libraries()?.display().to_string();
        let clang = Self::new(Language::Hip, &["-std=c++17"]);
        Some(clang?.flags([
            &format!("--rocm-path={libraries}"),
            &format!("--rocm-device-lib-path={libraries}"),
            "-Xclang",
            "-mlink-builtin-bitcode",
            "-Xclang",
            &format!("{libraries}/hip.bc"),
        ]))
    }

    fn new(language: Language, flags: &[&str]) -> Option<Self> {
        tools::program("ld.lld-22")?;
        let clang = Self { program: tools::program("clang-22")?, language, flags: Vec::new() };
        Some(clang.flags(["-O3", "-w"]).flags(flags))
    }

    /// The same compiler with more flags, which override the defaults.
    pub fn flags(&self, flags: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut clang = self.clone();
        clang.flags.extend(flags.into_iter().map(|flag| flag.as_ref().to_owned()));
        clang
    }

    /// Compiles and links `source`. Panics with clang's message if that fails.
    pub fn compile(&self, arch: Arch, source: &str) -> CodeObject {
        let path = self.compile_to_file(arch, source);
        CodeObject::parse(&fs::read(&path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Like [`Self::compile`], but gives the code object's file, which must not be changed.
    pub fn compile_to_file(&self, arch: Arch, source: &str) -> PathBuf {
        let mut target = self.target(arch);
        if self.language == Language::Hip {
            target.extend(["--cuda-device-only", "--no-gpu-bundle-output"].map(String::from));
        }
        self.build(&target, source, &format!("{arch}.hsaco"))
    }

    /// Compiles HIP to a program that is linked to AMD's own library, and gives its file.
    pub fn compile_program(&self, arch: Arch, source: &str) -> Option<PathBuf> {
        let library = tools::file(tools::cache().join("hip-6.3.3/lib/libamdhip64.so.6"))?;
        let linked = format!("-Wl,{},--allow-shlib-undefined,-lstdc++,-lm", library.display());
        let clang =
            self.flags(["-no-hip-rt", &linked, "-include", "__clang_hip_runtime_wrapper.h"]);
        Some(clang.build(&self.target(arch), source, "program"))
    }

    fn target(&self, arch: Arch) -> Vec<String> {
        let mut target = vec!["-mcode-object-version=5".to_owned()];
        if self.language == Language::Hip {
            target.push(format!("--offload-arch={arch}"));
            target.push(format!("-D__AMDGCN_WAVEFRONT_SIZE={}", arch.wave_size()));
            // This rocPRIM takes its wave32 path for no other name.
            target.extend((arch.family().generation() > 9).then(|| "-D__gfx1030__=1".to_owned()));
        } else {
            target.extend(["--target=amdgcn-amd-amdhsa".to_owned(), format!("-mcpu={arch}")]);
        }
        target
    }

    /// Compiles `source` for this machine, as a shared library, and gives its file.
    pub fn compile_for_host(&self, source: &str) -> PathBuf {
        self.build(&["-shared", "-fPIC"].map(String::from), source, "so")
    }

    fn build(&self, target: &[String], source: &str, extension: &str) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        let installed = fs::metadata(&self.program).and_then(|file| file.modified()).unwrap();
        (installed, self.language.extension(), target, &self.flags, source).hash(&mut hasher);
        let folder = tools::cache().join("clang");
        let stem = folder.join(format!("{:016x}", hasher.finish()));
        let built = stem.with_extension(extension);
        if built.exists() {
            return built;
        }
        fs::create_dir_all(folder).unwrap();
        let input = stem.with_extension(self.language.extension());
        // Whoever comes second waits here, and then finds the work done.
        let lock = File::options().create(true).append(true).open(&input).unwrap();
        lock.lock().unwrap();
        if !built.exists() {
            fs::write(&input, source).unwrap();
            let partial = stem.with_extension("partial");
            let mut command = Command::new(&self.program);
            command.args(target).args(&self.flags).arg(&input).arg("-o").arg(&partial);
            tools::output(&mut command);
            fs::rename(partial, &built).unwrap();
        }
        built
    }
}

fn device_libraries() -> Option<PathBuf> {
    tools::file(tools::cache().join("device-libs/hip.bc"))?.parent().map(Path::to_owned)
}
