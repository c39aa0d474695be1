//! HIP's calls as `Result`s, made on the right device.
#![allow(non_upper_case_globals)]

use super::library::Library;
use super::sys::*;
use crate::{DriverError, Error, Result};
use std::ffi::{CStr, c_int};

/// Calls a function of a [`Library`], and turns its code into a `Result`.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $library.check(stringify!($name), ($library.functions.$name)($($argument),*))
    };
}
pub(super) use call;

impl Library {
    #[inline]
    pub(super) fn check(&self, call: &'static str, code: hipError_t) -> Result<()> {
        if code == hipSuccess { Ok(()) } else { Err(self.error(call, code)) }
    }

    #[cold]
    fn error(&self, call: &'static str, code: hipError_t) -> Error {
        // SAFETY: neither call takes a pointer, and a name is a static string.
        let name = unsafe {
            // From HIP 7 on, other code in this thread would otherwise find our error as its own.
            (self.functions.hipGetLastError)();
            let name = (self.functions.hipGetErrorName)(code);
            if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
        };
        let kernel_failed =
            matches!(code, hipErrorIllegalAddress | hipErrorAssert | hipErrorLaunchFailure);
        let name = name.to_string_lossy().into_owned();
        let (call, remedy) = (self.explain)(call, code);
        let lacks_memory = code == hipErrorOutOfMemory;
        DriverError { call, code, name, remedy, kernel_failed, lacks_memory }.into()
    }

    /// Makes `device` the thread's current one until the result is dropped.
    #[inline]
    pub(super) fn enter(&'static self, device: c_int) -> Result<Current> {
        let mut previous = device;
        // SAFETY: the pointer is to a local.
        unsafe {
            call!(self, hipGetDevice(&mut previous))?;
            if previous != device {
                call!(self, hipSetDevice(device))?;
            }
        }
        Ok(Current { library: self, previous: (previous != device).then_some(previous) })
    }
}

/// Gives the thread its current device back, which other HIP code may rely on.
pub(crate) struct Current {
    library: &'static Library,
    previous: Option<c_int>,
}

impl Drop for Current {
    #[inline]
    fn drop(&mut self) {
        if let Some(previous) = self.previous {
            // SAFETY: it takes no pointer.
            let _ = unsafe { call!(self.library, hipSetDevice(previous)) };
        }
    }
}

pub(super) fn remedy(code: hipError_t) -> &'static str {
    match code {
        hipErrorOutOfMemory => "drop other buffers, or work in smaller pieces",
        hipErrorNoDevice | hipErrorInvalidDevice => {
            "HIP finds no usable AMD GPU: check that you may read and write /dev/kfd and \
             /dev/dri/renderD* (the `render` group; in a container, pass both devices; on WSL2, \
             install ROCm for WSL and AMD's Windows driver) and that \
             HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES do not hide it, \
             or set WAVESMITH_DEVICE=sim to simulate"
        }
        hipErrorInsufficientDriver => "update the amdgpu kernel driver to match this ROCm release",
        hipErrorInvalidImage
        | hipErrorNoBinaryForGpu
        | hipErrorInvalidKernelFile
        | hipErrorSharedObjectInitFailed => {
            "HIP cannot load the code object: update ROCm, or rebuild the object as version 5 \
             with no xnack or sramecc setting; AMD_LOG_LEVEL=1 prints the loader's reason"
        }
        hipErrorIllegalState => {
            "if the kernel uses printf, malloc or assert, it needs PCIe atomics: remove them"
        }
        hipErrorIllegalAddress | hipErrorAssert | hipErrorLaunchFailure => {
            "a kernel faulted, and HIP is unusable until the process restarts; \
             run with WAVESMITH_DEVICE=sim to find the instruction"
        }
        hipErrorLaunchOutOfResources => "use smaller workgroups, or less LDS or scratch",
        hipErrorNotSupported => "this GPU or ROCm release lacks the feature; update ROCm",
        _ => "run with AMD_LOG_LEVEL=3 to see HIP's reason",
    }
}
