//! NVIDIA's driver behind HIP's interface, so that the code which drives AMD GPUs runs unchanged.
//!
//! The two agree on nearly every signature, flag and error code. `adapter` makes up the rest.

mod adapter;

use super::sys::*;
use super::{Hip, call};
use crate::driver::Driver;
use crate::{Arch, Backend, Error, Properties, Result};
use adapter::{Cuda, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN};
use std::ffi::{CStr, c_int};
use std::sync::Arc;

// Values of `CUdevice_attribute`.
const MAX_THREADS_PER_BLOCK: c_int = 1;
const MULTIPROCESSOR_COUNT: c_int = 16;
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;

const UNSUPPORTED_PTX_VERSION: hipError_t = 222;
const MISALIGNED_ADDRESS: hipError_t = 716;

pub(crate) fn count() -> Result<usize> {
    let (cuda, mut count) = (Cuda::get()?, 0);
    // SAFETY: the pointer is to a local.
    unsafe {
        call!(cuda.library, hipInit(0))?;
        call!(cuda.library, hipGetDeviceCount(&mut count))?;
    }
    Ok(count as usize)
}

pub(crate) fn open(index: usize) -> Result<Arc<dyn Driver>> {
    let (cuda, count) = (Cuda::get()?, count()?);
    if index >= count {
        return Err(Error::NoDevice(format!(
            "there is no CUDA device {index}; this machine has {count}, numbered from 0"
        )));
    }
    Ok(Hip::driver(&cuda.library, properties(cuda, index)?))
}

fn properties(Cuda { library, own, .. }: &Cuda, index: usize) -> Result<Properties> {
    let (mut device, mut name, mut memory_bytes) = (0, [0_u8; 256], 0);
    // SAFETY: the pointers are to locals, and the name has room for its length and a zero.
    unsafe {
        library.check("cuDeviceGet", (own.cuDeviceGet)(&mut device, index as c_int))?;
        let (text, len) = (name.as_mut_ptr().cast(), name.len() as c_int - 1);
        library.check("cuDeviceGetName", (own.cuDeviceGetName)(text, len, device))?;
        library.check("cuDeviceTotalMem", (own.cuDeviceTotalMem_v2)(&mut memory_bytes, device))?;
    }
    let attribute = |which| {
        let mut value = 0;
        // SAFETY: the pointer is to a local.
        let code = unsafe { (own.cuDeviceGetAttribute)(&mut value, which, device) };
        library.check("cuDeviceGetAttribute", code).map(|()| value as u32)
    };
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
    let arch = match attribute(COMPUTE_CAPABILITY_MAJOR)? {
        9.. => Arch::SM_90,
        8 => Arch::SM_80,
        _ => {
            return Err(Error::NoDevice(format!(
                "CUDA device {index}, {name}, is older than sm_80; choose another with \
                 WAVESMITH_DEVICE=cuda:INDEX, or set WAVESMITH_DEVICE=sim to simulate"
            )));
        }
    };
    Ok(Properties {
        backend: Backend::Cuda,
        index,
        name,
        arch,
        target: arch.to_string(),
        compute_units: attribute(MULTIPROCESSOR_COUNT)?,
        memory_bytes: memory_bytes as u64,
        lds_bytes: attribute(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?.min(arch.lds_bytes()),
        max_workgroup_size: attribute(MAX_THREADS_PER_BLOCK)?,
    })
}

#[allow(non_upper_case_globals)]
fn remedy(code: hipError_t) -> &'static str {
    match code {
        hipErrorOutOfMemory | hipErrorLaunchOutOfResources => call::remedy(code),
        hipErrorNoDevice | hipErrorInvalidDevice => {
            "CUDA finds no usable GPU: check `nvidia-smi` and CUDA_VISIBLE_DEVICES, \
             or set WAVESMITH_DEVICE=sim to simulate"
        }
        hipErrorInsufficientDriver | UNSUPPORTED_PTX_VERSION => "update the NVIDIA driver",
        hipErrorInvalidImage | hipErrorNoBinaryForGpu | hipErrorInvalidKernelFile => {
            "the driver cannot compile the PTX; `ptxas` prints the reason"
        }
        hipErrorIllegalAddress | hipErrorAssert | hipErrorLaunchFailure | MISALIGNED_ADDRESS => {
            "a kernel faulted, and CUDA is unusable until the process restarts; \
             run with WAVESMITH_DEVICE=sim or under `compute-sanitizer` to find the instruction"
        }
        _ => "run with CUDA_LOG_FILE=stderr to see the driver's reason",
    }
}
