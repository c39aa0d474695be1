//! Running processes against `wavesmith-hip` as a stand-in for HIP.
//!
//! ```no_run
//! use wavesmith_tests::stand_in::{Release, StandIn};
//!
//! // Keep it until the process has ended.
//! let hip = StandIn::new(Release::HIP_6_2, &["gfx942:sramecc+:xnack-"]);
//! std::process::Command::new("a program that calls Device::open").envs(hip.env()).status();
//! ```

use crate::{repository, tools};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, os::unix::fs::symlink, sync::LazyLock};
use tempfile::TempDir;

/// A HIP release, as `hipRuntimeGetVersion` gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Release(pub u32);

impl Release {
    /// The oldest that is supported.
    pub const HIP_5_7: Self = Self(50_731_921);
    /// One with two layouts of the device's properties.
    pub const HIP_6_2: Self = Self(60_241_134);
    /// One that survives a kernel's fault.
    pub const HIP_7: Self = Self(70_051_831);

    fn major(self) -> u32 {
        self.0 / 10_000_000
    }
}

/// A machine with a HIP release and some GPUs: a library under its versioned name, and a sysfs.
#[derive(Debug)]
pub struct StandIn {
    folder: TempDir,
    release: Release,
    targets: String,
}

impl StandIn {
    /// A machine with GPUs of these targets, such as `gfx90a:sramecc+:xnack-`.
    pub fn new(release: Release, targets: &[&str]) -> Self {
        let machine = Self { folder: TempDir::new().unwrap(), release, targets: targets.join(",") };
        for (index, target) in targets.iter().enumerate() {
            let node = machine.folder().join(format!("class/kfd/kfd/topology/nodes/{index}"));
            fs::create_dir_all(&node).unwrap();
            let properties = format!("gfx_target_version {}\n", target_version(target));
            fs::write(node.join("properties"), properties).unwrap();
        }
        // Cargo builds it beside the tests, which depend on it.
        let built = env::current_exe().unwrap().with_file_name("libwavesmith_hip.so");
        assert!(built.exists(), "{} is not built", built.display());
        if release.major() >= 6 {
            symlink(built, machine.library()).unwrap();
        } else {
            let (mut bytes, symbol) = (fs::read(built).unwrap(), b"hipGetDevicePropertiesR0600");
            // The dynamic string table comes first in the file.
            let at = bytes.windows(symbol.len()).position(|window| window == symbol).unwrap();
            bytes[at] = b'_';
            fs::write(machine.library(), bytes).unwrap();
        }
        machine
    }

    /// The folder with the library, for `LD_LIBRARY_PATH`.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The library.
    pub fn library(&self) -> PathBuf {
        self.folder().join(format!("libamdhip64.so.{}", self.release.major()))
    }

    /// Puts `rccl_stand_in.c` beside the library, as the RCCL of this version code, and gives its path.
    pub fn add_rccl(&self, version: u32) -> PathBuf {
        let (source, library) =
            (repository("tests/src/rccl_stand_in.c"), self.folder().join("librccl.so.1"));
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", &format!("-DVERSION={version}"), "-o"]);
        tools::output(compile.arg(&library).arg(source).arg(self.library()));
        library
    }

    /// The variables that make a process see this machine, and choose its device unaided.
    pub fn env(&self) -> [(&'static str, OsString); 7] {
        [
            ("HIP_STAND_IN_VERSION", self.release.0.to_string().into()),
            ("HIP_STAND_IN_GPUS", self.targets.clone().into()),
            ("HIP_STAND_IN_MEMORY", (256 << 20).to_string().into()),
            ("HSA_OVERRIDE_GFX_VERSION", OsString::new()),
            ("WAVESMITH_HIP_LIBRARY", self.library().into()),
            ("WAVESMITH_SYSFS", self.folder().into()),
            ("WAVESMITH_DEVICE", OsString::new()),
        ]
    }
}

/// The variable that gives the GPUs memory for thousands of streams, which take 1 MiB each.
pub fn room_for_streams() -> (&'static str, OsString) {
    ("HIP_STAND_IN_MEMORY", (8_u64 << 30).to_string().into())
}

/// How the kernel driver writes a processor's name: `gfx90a` is 90010.
fn target_version(target: &str) -> u32 {
    let digits = target.split(':').next().unwrap().trim_start_matches("gfx");
    let (major, rest) = digits.split_at(digits.len() - 2);
    let rest = u32::from_str_radix(rest, 16).unwrap();
    major.parse::<u32>().unwrap() * 10_000 + rest / 16 * 100 + rest % 16
}

/// A function of the HIP library that `WAVESMITH_HIP_LIBRARY` names, or else of the system's.
///
/// # Safety
/// `F` is its type.
pub unsafe fn function<F: Copy>(name: &str) -> F {
    static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
        let named = env::var_os("WAVESMITH_HIP_LIBRARY").unwrap_or("libamdhip64.so".into());
        // SAFETY: it is HIP, or the stand-in.
        unsafe {
            libloading::Library::new(&named)
                .or(libloading::Library::new("/opt/rocm/lib/libamdhip64.so"))
        }
        .unwrap()
    });
    // SAFETY: the caller's contract.
    unsafe { *LIBRARY.get(name.as_bytes()).unwrap() }
}

/// Whether this process was started with [`StandIn::env`], so that the functions below work.
pub fn is_loaded() -> bool {
    env::var_os("HIP_STAND_IN_VERSION").is_some()
}

/// Runs `work` with its `nth` HIP call failing, and gives the name of that call if it made so many.
pub fn failing<R>(nth: u64, code: i32, work: impl FnOnce() -> R) -> (R, Option<&'static str>) {
    // SAFETY: these are the stand-in's signatures, and the name is a static string.
    unsafe {
        function::<extern "C" fn(u64, i32)>("stand_in_fail")(nth, code);
        let (result, mut len) = (work(), 0);
        let name =
            function::<extern "C" fn(&mut usize) -> *const u8>("stand_in_failed_call")(&mut len);
        (result, str::from_utf8(std::slice::from_raw_parts(name, len)).ok().filter(|_| len > 0))
    }
}

/// How many allocations, streams, events, modules and graphs have not been released.
pub fn live_objects() -> usize {
    // SAFETY: this is the stand-in's signature.
    unsafe { function::<extern "C" fn() -> usize>("stand_in_live_objects")() }
}

/// How much queued work has not run.
pub fn pending_work() -> usize {
    // SAFETY: this is the stand-in's signature.
    unsafe { function::<extern "C" fn() -> usize>("stand_in_pending_work")() }
}

/// How many times a stream has been made to wait for an event.
pub fn waits() -> u64 {
    // SAFETY: this is the stand-in's signature.
    unsafe { function::<extern "C" fn() -> u64>("stand_in_waits")() }
}

/// Makes all later launches return after their checks.
pub fn discard_launches() {
    // SAFETY: this is the stand-in's signature.
    unsafe { function::<extern "C" fn()>("stand_in_discard_launches")() }
}
