//! What a device says of itself.

use crate::caller::{Address, Out, put};
use crate::code::*;
use crate::machine::Device;
use crate::runtime::call;

/// Few, so that programs which size their grids by it finish soon.
pub(crate) fn compute_units(device: usize) -> u32 {
    6 + device as u32
}

/// Where a property is not.
const NONE: usize = usize::MAX;

/// A value, its size, its `hipDeviceAttribute_t`, and its offsets in the `hipDeviceProp_t` of HIP 5
/// and of later releases.
type Property = (u64, usize, usize, [usize; 2]);

/// Those that are not zero. Clocks and widths are only there because programs divide by them.
#[rustfmt::skip]
fn table(device: &Device, index: i32) -> [Property; 41] {
    let arch = device.gpu.arch();
    let (lds, (major, minor)) = (arch.lds_bytes().into(), arch.version());
    [
        (device.gpu.options().memory_bytes,   8, 84,    [256, 288]),  // totalGlobalMem
        (lds,                                 8, 74,    [264, 296]),  // sharedMemPerBlock
        (lds,                                 8, 75,    [NONE, 696]), // sharedMemPerBlockOptin
        (lds,                                 8, 76,    [NONE, 640]), // sharedMemPerMultiprocessor
        (lds,                                 8, 10002, [376, 1416]), // maxSharedMemoryPerMultiProcessor
        (65536,                               4, 71,    [272, 304]),  // regsPerBlock
        (65536,                               4, 72,    [NONE, 648]), // regsPerMultiprocessor
        (arch.wave_size().into(),             4, 87,    [276, 308]),  // warpSize
        (1024,                                4, 56,    [280, 320]),  // maxThreadsPerBlock
        (1024,                                4, 26,    [284, 324]),  // maxThreadsDim
        (1024,                                4, 27,    [288, 328]),
        (1024,                                4, 28,    [292, 332]),
        (0x7fff_ffff,                         4, 29,    [296, 336]),  // maxGridSize
        (65536,                               4, 30,    [300, 340]),
        (65536,                               4, 31,    [304, 344]),
        (2048,                                4, 57,    [344, 624]),  // maxThreadsPerMultiProcessor
        (32,                                  4, 25,    [NONE, 712]), // maxBlocksPerMultiProcessor
        (compute_units(index as usize).into(), 4, 63,   [336, 388]),  // multiProcessorCount
        (compute_units(index as usize).into(), 4, 10015, [NONE, NONE]), // the physical count
        (1,                                   4, 10018, [NONE, NONE]), // the number of XCCs
        (major.into(),                        4, 23,    [328, 360]),  // major
        (minor.into(),                        4, 61,    [332, 364]),  // minor
        (1_000_000,                           4, 5,     [308, 348]),  // clockRate
        (1_000_000,                           4, 10000, [352, 1424]), // clockInstructionRate
        (100_000,                             4, 10017, [NONE, NONE]), // the wall clock's rate
        (1_000_000,                           4, 60,    [312, 608]),  // memoryClockRate
        (256,                                 4, 59,    [316, 612]),  // memoryBusWidth
        (4 << 20,                             4, 19,    [340, 616]),  // l2CacheSize
        (0x7fff_ffff,                         8, 83,    [320, 352]),  // totalConstMem
        (0x7fff_ffff,                         8, 58,    [712, 312]),  // memPitch
        (256,                                 8, 81,    [720, 368]),  // textureAlignment
        (256,                                 8, 82,    [728, 376]),  // texturePitchAlignment
        (0x97ff,                              4, NONE,  [356, 1428]), // arch: atomics, doubles, votes
        (1,                                   4, 8,     [360, 576]),  // concurrentKernels
        (1,                                   4, 3,     [388, 400]),  // canMapHostMemory
        (1,                                   4, 10,    [656, 688]),  // cooperativeLaunch
        (1,                                   4, 24,    [772, 652]),  // managedMemory
        (1,                                   4, 9,     [780, 676]),  // concurrentManagedAccess
        (1,                                   4, 85,    [NONE, 604]), // unifiedAddressing
        (1,                                   4, 90,    [NONE, 728]), // hostRegisterSupported
        (1,                                   4, 88,    [NONE, 744]), // memoryPoolsSupported
    ]
}

fn device_name(is_stand_in: bool) -> &'static str {
    if is_stand_in { "Stand-in GPU" } else { "Wavesmith simulator" }
}

fn write_text(out: &mut [u8], text: &str) {
    let len = text.len().min(out.len().saturating_sub(1));
    out.iter_mut().zip(text.bytes().take(len).chain([0])).for_each(|(out, byte)| *out = byte);
}

/// The stand-in leaves garbage in the fields that it does not fill.
fn properties(name: &'static str, out: Option<&mut [u8]>, index: i32, layout: usize) -> Code {
    call(name, |hip| {
        let (out, device) = (out.ok_or(INVALID_VALUE)?, hip.device(index)?);
        out.fill(if hip.is_stand_in { 0xa5 } else { 0 });
        write_text(out, device_name(hip.is_stand_in));
        write_text(&mut out[[396, 1160][layout]..], &device.target);
        for (value, bytes, _, offsets) in table(device, index) {
            if let Some(field) = out.get_mut(offsets[layout]..) {
                field[..bytes].copy_from_slice(&value.to_le_bytes()[..bytes]);
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceProperties(out: Out<'_, [u8; 792]>, device: i32) -> Code {
    properties("hipGetDeviceProperties", out.map(|out| &mut out[..]), device, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevicePropertiesR0000(out: Out<'_, [u8; 792]>, device: i32) -> Code {
    hipGetDeviceProperties(out, device)
}

/// HIP 5 lacks this symbol, so the tests rename it in their copy of the library for that release.
#[unsafe(no_mangle)]
extern "C" fn hipGetDevicePropertiesR0600(out: Out<'_, [u8; 1472]>, device: i32) -> Code {
    properties("hipGetDevicePropertiesR0600", out.map(|out| &mut out[..]), device, 1)
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetAttribute(out: Out<'_, i32>, attribute: u32, device: i32) -> Code {
    call("hipDeviceGetAttribute", |hip| {
        let found =
            table(hip.device(device)?, device).into_iter().find(|it| it.2 == attribute as usize);
        put(out, found.map_or(0, |it| it.0.try_into().unwrap_or(i32::MAX)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetName(out: Address, len: u32, device: i32) -> Code {
    call("hipDeviceGetName", |hip| {
        hip.device(device)?;
        out.bytes_mut(len.into()).map(|out| write_text(out, device_name(hip.is_stand_in)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetPCIBusId(out: Address, len: u32, device: i32) -> Code {
    call("hipDeviceGetPCIBusId", |hip| {
        hip.device(device)?;
        out.bytes_mut(len.into()).map(|out| write_text(out, "0000:00:00.0"))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceTotalMem(out: Out<'_, u64>, device: i32) -> Code {
    call("hipDeviceTotalMem", |hip| put(out, hip.device(device)?.gpu.options().memory_bytes))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceComputeCapability(
    major: Out<'_, u32>,
    minor: Out<'_, u32>,
    device: i32,
) -> Code {
    call("hipDeviceComputeCapability", |hip| {
        let version = hip.device(device)?.gpu.arch().version();
        put(major, version.0).and(put(minor, version.1))
    })
}
