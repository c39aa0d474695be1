//! Our declarations and code objects against AMD's own headers and libraries.

#[allow(dead_code)]
#[path = "../../../host/src/driver/hip/sys.rs"]
pub(crate) mod sys;

use crate::{assert_refused, is_child, run_child};
use libloading::Library;
use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use wavesmith::{Arch, Backend, Device};
use wavesmith_tests::headers::{declarations, errors, signature};
use wavesmith_tests::{kernels, tools};

fn real_library(name: &str) -> Option<PathBuf> {
    tools::file(tools::cache().join("hip-6.3.3/lib").join(name))
}

/// Everything in `sys` as C assertions.
fn claims() -> Vec<String> {
    let mut claims = vec![
        signature("hipRuntimeGetVersion", "int *", "hipError_t"),
        signature("hipGetDeviceProperties", "hipDeviceProp_t *, int", "hipError_t"),
        format!("sizeof(hipDeviceProp_t) <= {}", size_of::<sys::PropertyBuffer>()),
        format!("_Alignof(hipDeviceProp_t) <= {}", align_of::<sys::PropertyBuffer>()),
    ];
    claims.extend(declarations(sys::SIGNATURES, sys::CONSTANTS));
    macro_rules! sizes {
        ($($name:ident)*) => {
            [$(format!("sizeof({}) == {}", stringify!($name), size_of::<sys::$name>())),*]
        };
    }
    claims.extend(sizes!(hipError_t hipMemcpyKind hipStreamCaptureMode hipStream_t hipEvent_t));
    claims.extend(sizes!(hipModule_t hipFunction_t hipGraph_t hipGraphExec_t hipGraphNode_t));
    // These headers are HIP 5's, so they have only the older layout.
    let [_, old] = sys::PROPERTY_LAYOUTS;
    macro_rules! fields {
        ($($name:ident: $size:literal)*) => {
            [$(format!(
                "offsetof(hipDeviceProp_t, {0}) == {1} && sizeof(((hipDeviceProp_t *)0)->{0}) == {2}",
                stringify!($name), old.$name, $size
            )),*]
        };
    }
    claims.extend(fields!(name: 256 gcnArchName: 256 totalGlobalMem: 8 sharedMemPerBlock: 8));
    claims.extend(fields!(maxThreadsPerBlock: 4 multiProcessorCount: 4));
    claims
}

#[test]
fn the_c_compiler_agrees_with_every_declaration() {
    let tools = tools::program("clang-22").zip(tools::file("/usr/include/hip/hip_runtime_api.h"));
    let Some((clang, header)) = tools else { return };
    let errors = |claims: &[String]| errors(&clang, &header, &["-D__HIP_PLATFORM_AMD__"], claims);
    assert_eq!(errors(&claims()), "");
    let wrong: Vec<_> = claims().iter().map(|claim| claim.replace("size_t", "unsigned")).collect();
    assert!(errors(&wrong).contains("hipMalloc"), "a wrong signature is noticed");
}

/// The library is loaded only once every symbol has resolved, so an error from `hipInit` shows that.
#[test]
fn the_real_library_resolves_and_explains_that_there_is_no_gpu() {
    let Some(library) = real_library("libamdhip64.so.6") else { return };
    if !is_child() {
        let (library, no_gpus) = (library.to_str().unwrap(), tempfile::tempdir().unwrap());
        for choice in ["", "hip"] {
            run_child([
                ("WAVESMITH_HIP_LIBRARY", library),
                ("WAVESMITH_DEVICE", choice),
                ("WAVESMITH_SYSFS", no_gpus.path().to_str().unwrap()),
                ("HIP_VISIBLE_DEVICES", "-1"),
            ]);
        }
        return;
    }
    // SAFETY: it is HIP, and the symbol is not called.
    unsafe { wavesmith_tests::stand_in::function::<usize>(sys::PROPERTY_LAYOUTS[0].symbol) };
    assert_eq!(wavesmith::HipRuntime::load().unwrap().version()[..2], [6, 3]);
    let no_gpu = ["hipErrorNoDevice (100)", "/dev/kfd", "WAVESMITH_DEVICE=sim"];
    assert_refused(Device::hip(0), &no_gpu);
    match std::env::var("WAVESMITH_DEVICE").unwrap().as_str() {
        "hip" => assert_refused(Device::open(), &no_gpu),
        _ => assert_eq!(Device::open().unwrap().properties().backend, Backend::Simulator),
    }
}

#[test]
fn a_real_library_that_is_too_old_is_named() {
    let Some(library) = tools::library("libamdhip64.so.5") else { return };
    if is_child() {
        assert_refused(Device::hip(0), &["HIP 5.2, which is too old", "ROCm 5.7 or later"]);
    } else {
        run_child([("WAVESMITH_HIP_LIBRARY", library)]);
    }
}

/// AMD's code object manager, which HIP asks before it loads anything. Its handles are one word.
struct Comgr(Library);

impl Comgr {
    /// Calls a function whose arguments are all integers, handles or pointers.
    ///
    /// # Safety
    /// They are what `amd_comgr.h` declares, followed by zeros.
    unsafe fn call(&self, name: &str, [a, b, c]: [usize; 3]) -> Result<(), String> {
        type Function = unsafe extern "C" fn(usize, usize, usize) -> i32;
        // SAFETY: the caller's contract. Spare arguments stay in registers that nobody reads.
        match unsafe {
            self.0.get::<Function>(format!("amd_comgr_{name}").as_bytes()).unwrap()(a, b, c)
        } {
            0 => Ok(()),
            status => Err(format!("amd_comgr_{name} gave {status}")),
        }
    }

    fn known_targets(&self) -> Vec<String> {
        let (mut count, mut name) = (0_usize, std::ptr::null::<c_char>());
        // SAFETY: as declared; the names are static.
        unsafe {
            self.call("get_isa_count", [&raw mut count as _, 0, 0]).unwrap();
            let target = |index| {
                self.call("get_isa_name", [index, &raw mut name as _, 0]).unwrap();
                CStr::from_ptr(name).to_string_lossy().into_owned()
            };
            (0..count).map(target).collect()
        }
    }

    /// The target and the number of kernels, if it also finds `symbols`.
    fn read(&self, bytes: &[u8], symbols: &[&CStr]) -> Result<(String, usize), String> {
        const EXECUTABLE: usize = 8;
        let [mut data, mut root, mut kernels, mut count, mut symbol] = [0_usize; 5];
        let (mut target, mut len) = ([0_u8; 256], 256_usize);
        // SAFETY: as declared.
        unsafe {
            self.call("create_data", [EXECUTABLE, &raw mut data as _, 0])?;
            self.call("set_data", [data, bytes.len(), bytes.as_ptr() as _])?;
            self.call("get_data_isa_name", [data, &raw mut len as _, &raw mut target as _])?;
            self.call("get_data_metadata", [data, &raw mut root as _, 0])?;
            self.call(
                "metadata_lookup",
                [root, c"amdhsa.kernels".as_ptr() as _, &raw mut kernels as _],
            )?;
            self.call("get_metadata_list_size", [kernels, &raw mut count as _, 0])?;
            for name in symbols {
                self.call("symbol_lookup", [data, name.as_ptr() as _, &raw mut symbol as _])?;
            }
        }
        Ok((CStr::from_bytes_until_nul(&target).unwrap().to_string_lossy().into_owned(), count))
    }
}

#[test]
fn comgr_accepts_our_code_objects() {
    let Some(library) = real_library("libamd_comgr.so.2") else { return };
    if !is_child() {
        // It brings an LLVM of its own, which the other tests' process is better without.
        run_child::<&str>([]);
        return;
    }
    let archs: Vec<_> =
        if wavesmith_tests::full() { Arch::known().collect() } else { Arch::TESTED.into() };
    // SAFETY: it is AMD's library.
    let comgr = Comgr(unsafe { Library::new(library) }.unwrap());
    let (known, mut accepted) = (comgr.known_targets(), Vec::new());
    for arch in archs {
        let target = format!("amdgcn-amd-amdhsa--{arch}");
        if known.contains(&target) {
            let object = kernels::object("host", arch);
            let read = comgr.read(object.bytes(), &[c"saxpy.kd", c"VISITS", c"__wavesmith_anchor"]);
            assert_eq!(read, Ok((target, object.kernels().len())));
            assert!(comgr.read(&object.bytes()[..200], &[]).is_err());
            accepted.push(arch);
        }
    }
    let missing: Vec<_> = Arch::TESTED.iter().filter(|arch| !accepted.contains(arch)).collect();
    assert!(missing.iter().all(|arch| **arch == Arch::GFX950), "only gfx950 is newer: {missing:?}");
}
