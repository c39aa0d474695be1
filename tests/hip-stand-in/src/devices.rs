//! Devices, versions and errors.

use crate::code::{self, *};
use crate::runtime::{CURRENT_DEVICE, LAST_ERROR, Release, call, require, runtime};
use std::ffi::c_char;

#[unsafe(no_mangle)]
extern "C" fn hipRuntimeGetVersion(version: &mut i32) -> Code {
    *version = runtime().version;
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(code: Code) -> *const c_char {
    code::name(code).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetLastError() -> Code {
    LAST_ERROR.replace(SUCCESS)
}

#[unsafe(no_mangle)]
extern "C" fn hipInit(flags: u32) -> Code {
    call("hipInit", |_| require(flags == 0, INVALID_VALUE))
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceCount(count: &mut i32) -> Code {
    call("hipGetDeviceCount", |hip| {
        *count = hip.devices.len() as i32;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevice(device: &mut i32) -> Code {
    call("hipGetDevice", |_| {
        *device = CURRENT_DEVICE.get() as i32;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipSetDevice(device: i32) -> Code {
    call("hipSetDevice", |hip| {
        require((device as usize) < hip.devices.len(), INVALID_DEVICE)?;
        CURRENT_DEVICE.set(device as usize);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSynchronize() -> Code {
    call("hipDeviceSynchronize", |hip| {
        let capturing = hip.streams.values().any(|stream| stream.capture.is_some());
        require(!capturing || hip.release == Release::Five, CAPTURE_UNSUPPORTED)?;
        hip.finish_device(CURRENT_DEVICE.get());
        Ok(())
    })
}

/// Fills `hipDeviceProp_t`. The offsets are those of `totalGlobalMem`, `sharedMemPerBlock`,
/// `maxThreadsPerBlock`, `multiProcessorCount` and `gcnArchName`; the other fields get garbage.
fn properties(name: &'static str, out: &mut [u8], index: i32, offsets: [usize; 5]) -> Code {
    call(name, |hip| {
        let device = hip.devices.get(index as usize).ok_or(INVALID_DEVICE)?;
        let fields: [&[u8]; 5] = [
            &device.gpu.options().memory_bytes.to_le_bytes(),
            &u64::from(device.gpu.arch().lds_bytes()).to_le_bytes(),
            &1024_i32.to_le_bytes(),
            &(6 + index).to_le_bytes(),
            &[device.target.as_bytes(), b"\0"].concat(),
        ];
        out.fill(0xa5);
        for (offset, field) in offsets.into_iter().zip(fields).chain([(0, &b"Stand-in GPU\0"[..])])
        {
            out[offset..][..field.len()].copy_from_slice(field);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceProperties(out: &mut [u8; 792], device: i32) -> Code {
    properties("hipGetDeviceProperties", out, device, [256, 264, 280, 336, 396])
}

/// HIP 5 lacks this symbol, so the tests rename it in their copy of the library for that release.
#[unsafe(no_mangle)]
extern "C" fn hipGetDevicePropertiesR0600(out: &mut [u8; 1472], device: i32) -> Code {
    properties("hipGetDevicePropertiesR0600", out, device, [288, 296, 320, 388, 1160])
}
