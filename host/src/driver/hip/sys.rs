//! HIP's C interface, as far as we use it. The tests check this file against AMD's headers, so it
//! depends on nothing else in the crate but `declare`.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

use crate::declare::{constants, functions};
use std::ffi::{c_char, c_int, c_uint, c_void};

pub(crate) type hipError_t = c_int;
pub(crate) type hipMemcpyKind = c_int;
pub(crate) type hipStreamCaptureMode = c_int;
pub(crate) type hipStream_t = *mut c_void;
pub(crate) type hipEvent_t = *mut c_void;
pub(crate) type hipModule_t = *mut c_void;
pub(crate) type hipFunction_t = *mut c_void;
pub(crate) type hipGraph_t = *mut c_void;
pub(crate) type hipGraphExec_t = *mut c_void;
pub(crate) type hipGraphNode_t = *mut c_void;

constants! {
    hipSuccess: hipError_t = 0;
    hipErrorOutOfMemory: hipError_t = 2;
    hipErrorInsufficientDriver: hipError_t = 35;
    hipErrorNoDevice: hipError_t = 100;
    hipErrorInvalidDevice: hipError_t = 101;
    hipErrorInvalidImage: hipError_t = 200;
    hipErrorNoBinaryForGpu: hipError_t = 209;
    hipErrorInvalidKernelFile: hipError_t = 218;
    hipErrorSharedObjectInitFailed: hipError_t = 303;
    hipErrorIllegalState: hipError_t = 401;
    hipErrorNotReady: hipError_t = 600;
    hipErrorIllegalAddress: hipError_t = 700;
    hipErrorLaunchOutOfResources: hipError_t = 701;
    hipErrorAssert: hipError_t = 710;
    hipErrorLaunchFailure: hipError_t = 719;
    hipErrorNotSupported: hipError_t = 801;
    hipMemcpyDefault: hipMemcpyKind = 4;
    hipStreamCaptureModeRelaxed: hipStreamCaptureMode = 2;
    hipStreamNonBlocking: c_uint = 1;
    hipEventDefault: c_uint = 0;
    hipEventDisableTiming: c_uint = 2;
    hipHostMallocDefault: c_uint = 0;
    hipMemAttachGlobal: c_uint = 1;
}

/// Where the fields that we read lie in one layout of `hipDeviceProp_t`.
pub(crate) struct PropertyLayout {
    /// The function that fills it.
    pub(crate) symbol: &'static str,
    pub(crate) name: usize,
    pub(crate) totalGlobalMem: usize,
    pub(crate) sharedMemPerBlock: usize,
    pub(crate) maxThreadsPerBlock: usize,
    pub(crate) multiProcessorCount: usize,
    pub(crate) gcnArchName: usize,
}

/// Newest first. The first is `hipDeviceProp_tR0600` of `hip_runtime_api.h` from HIP 6.0 on. The
/// unsuffixed symbol fills the layout of HIP 5 in every release so far.
pub(crate) const PROPERTY_LAYOUTS: [PropertyLayout; 2] = [
    PropertyLayout {
        symbol: "hipGetDevicePropertiesR0600",
        name: 0,
        totalGlobalMem: 288,
        sharedMemPerBlock: 296,
        maxThreadsPerBlock: 320,
        multiProcessorCount: 388,
        gcnArchName: 1160,
    },
    PropertyLayout {
        symbol: "hipGetDeviceProperties",
        name: 0,
        totalGlobalMem: 256,
        sharedMemPerBlock: 264,
        maxThreadsPerBlock: 280,
        multiProcessorCount: 336,
        gcnArchName: 396,
    },
];

/// Room for any layout, with a margin for releases that append fields.
pub(crate) type PropertyBuffer = [u64; 1024];
pub(crate) type hipGetDeviceProperties = unsafe extern "C" fn(*mut c_void, c_int) -> hipError_t;
pub(crate) type hipRuntimeGetVersion = unsafe extern "C" fn(*mut c_int) -> hipError_t;

functions! {
    fn hipInit(c_uint) -> hipError_t;
    fn hipGetErrorName(hipError_t) -> *const c_char;
    fn hipGetLastError() -> hipError_t;
    fn hipGetDeviceCount(*mut c_int) -> hipError_t;
    fn hipGetDevice(*mut c_int) -> hipError_t;
    fn hipSetDevice(c_int) -> hipError_t;
    fn hipDeviceSynchronize() -> hipError_t;
    fn hipMemGetInfo(*mut usize, *mut usize) -> hipError_t;

    fn hipMalloc(*mut *mut c_void, usize) -> hipError_t;
    fn hipMallocManaged(*mut *mut c_void, usize, c_uint) -> hipError_t;
    fn hipHostMalloc(*mut *mut c_void, usize, c_uint) -> hipError_t;
    fn hipFree(*mut c_void) -> hipError_t;
    fn hipHostFree(*mut c_void) -> hipError_t;
    fn hipMemcpyWithStream(*mut c_void, *const c_void, usize, hipMemcpyKind, hipStream_t) -> hipError_t;
    fn hipMemcpyAsync(*mut c_void, *const c_void, usize, hipMemcpyKind, hipStream_t) -> hipError_t;
    fn hipMemsetD8Async(*mut c_void, u8, usize, hipStream_t) -> hipError_t;
    fn hipMemsetD16Async(*mut c_void, u16, usize, hipStream_t) -> hipError_t;
    fn hipMemsetD32Async(*mut c_void, c_int, usize, hipStream_t) -> hipError_t;

    fn hipStreamCreateWithFlags(*mut hipStream_t, c_uint) -> hipError_t;
    fn hipStreamDestroy(hipStream_t) -> hipError_t;
    fn hipStreamSynchronize(hipStream_t) -> hipError_t;
    fn hipStreamWaitEvent(hipStream_t, hipEvent_t, c_uint) -> hipError_t;
    fn hipEventCreateWithFlags(*mut hipEvent_t, c_uint) -> hipError_t;
    fn hipEventDestroy(hipEvent_t) -> hipError_t;
    fn hipEventRecord(hipEvent_t, hipStream_t) -> hipError_t;
    fn hipEventSynchronize(hipEvent_t) -> hipError_t;
    fn hipEventQuery(hipEvent_t) -> hipError_t;
    fn hipEventElapsedTime(*mut f32, hipEvent_t, hipEvent_t) -> hipError_t;

    fn hipStreamBeginCapture(hipStream_t, hipStreamCaptureMode) -> hipError_t;
    fn hipStreamEndCapture(hipStream_t, *mut hipGraph_t) -> hipError_t;
    fn hipGraphInstantiate(*mut hipGraphExec_t, hipGraph_t, *mut hipGraphNode_t, *mut c_char, usize) -> hipError_t;
    fn hipGraphDestroy(hipGraph_t) -> hipError_t;
    fn hipGraphLaunch(hipGraphExec_t, hipStream_t) -> hipError_t;
    fn hipGraphExecDestroy(hipGraphExec_t) -> hipError_t;

    fn hipModuleLoadData(*mut hipModule_t, *const c_void) -> hipError_t;
    fn hipModuleUnload(hipModule_t) -> hipError_t;
    fn hipModuleGetFunction(*mut hipFunction_t, hipModule_t, *const c_char) -> hipError_t;
    fn hipModuleGetGlobal(*mut *mut c_void, *mut usize, hipModule_t, *const c_char) -> hipError_t;
    fn hipModuleLaunchKernel(
        hipFunction_t, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, hipStream_t,
        *mut *mut c_void, *mut *mut c_void
    ) -> hipError_t;
}
