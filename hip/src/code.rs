//! `hipError_t`.

use std::ffi::CStr;

pub(crate) type Code = i32;

/// What the body of a HIP function gives.
pub(crate) type Outcome<T = ()> = Result<T, Code>;

macro_rules! codes {
    ($($constant:ident = $value:literal $name:literal $meaning:literal,)*) => {
        $(pub(crate) const $constant: Code = $value;)*

        /// A code's name, and what it means.
        pub(crate) fn describe(code: Code) -> (&'static CStr, &'static CStr) {
            match code {
                $($constant => ($name, $meaning),)*
                _ => (c"hipErrorUnknown", c"unknown error"),
            }
        }
    };
}

codes! {
    SUCCESS = 0 c"hipSuccess" c"no error",
    INVALID_VALUE = 1 c"hipErrorInvalidValue" c"invalid argument",
    OUT_OF_MEMORY = 2 c"hipErrorOutOfMemory" c"out of memory",
    INVALID_CONFIGURATION = 9 c"hipErrorInvalidConfiguration" c"invalid configuration argument",
    INVALID_PITCH = 12 c"hipErrorInvalidPitchValue" c"invalid pitch argument",
    INVALID_SYMBOL = 13 c"hipErrorInvalidSymbol" c"invalid device symbol",
    INVALID_FUNCTION = 98 c"hipErrorInvalidDeviceFunction" c"invalid device function",
    NO_DEVICE = 100 c"hipErrorNoDevice" c"no device",
    INVALID_DEVICE = 101 c"hipErrorInvalidDevice" c"invalid device ordinal",
    INVALID_IMAGE = 200 c"hipErrorInvalidImage" c"invalid code object",
    NO_BINARY_FOR_GPU = 209 c"hipErrorNoBinaryForGpu" c"no code object for this device",
    INVALID_KERNEL_FILE = 218 c"hipErrorInvalidKernelFile" c"invalid kernel file",
    FILE_NOT_FOUND = 301 c"hipErrorFileNotFound" c"file not found",
    INVALID_HANDLE = 400 c"hipErrorInvalidHandle" c"invalid resource handle",
    ILLEGAL_STATE = 401 c"hipErrorIllegalState" c"the operation is illegal in this state",
    NOT_FOUND = 500 c"hipErrorNotFound" c"named symbol not found",
    NOT_READY = 600 c"hipErrorNotReady" c"device not ready",
    ILLEGAL_ADDRESS = 700 c"hipErrorIllegalAddress" c"illegal memory access",
    CONTEXT_IS_DESTROYED = 709 c"hipErrorContextIsDestroyed" c"context is destroyed",
    ALREADY_REGISTERED = 712 c"hipErrorHostMemoryAlreadyRegistered" c"memory is already registered",
    NOT_REGISTERED = 713 c"hipErrorHostMemoryNotRegistered" c"memory is not registered",
    LAUNCH_FAILURE = 719 c"hipErrorLaunchFailure" c"launch failure",
    COOPERATIVE_TOO_LARGE = 720 c"hipErrorCooperativeLaunchTooLarge" c"too many workgroups for a cooperative launch",
    NOT_SUPPORTED = 801 c"hipErrorNotSupported" c"operation not supported",
    CAPTURE_UNSUPPORTED = 900 c"hipErrorStreamCaptureUnsupported" c"not permitted while a stream is captured",
}

pub(crate) fn require(holds: bool, code: Code) -> Outcome {
    if holds { Ok(()) } else { Err(code) }
}
