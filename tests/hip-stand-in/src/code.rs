//! `hipError_t`.

use std::ffi::CStr;

pub(crate) type Code = i32;

macro_rules! codes {
    ($($constant:ident = $value:literal $name:literal,)*) => {
        $(pub(crate) const $constant: Code = $value;)*

        pub(crate) fn name(code: Code) -> &'static CStr {
            match code {
                $($constant => $name,)*
                _ => c"hipErrorUnknown",
            }
        }
    };
}

codes! {
    SUCCESS = 0 c"hipSuccess",
    INVALID_VALUE = 1 c"hipErrorInvalidValue",
    OUT_OF_MEMORY = 2 c"hipErrorOutOfMemory",
    INVALID_CONFIGURATION = 9 c"hipErrorInvalidConfiguration",
    NO_DEVICE = 100 c"hipErrorNoDevice",
    INVALID_DEVICE = 101 c"hipErrorInvalidDevice",
    INVALID_IMAGE = 200 c"hipErrorInvalidImage",
    NO_BINARY_FOR_GPU = 209 c"hipErrorNoBinaryForGpu",
    INVALID_KERNEL_FILE = 218 c"hipErrorInvalidKernelFile",
    FILE_NOT_FOUND = 301 c"hipErrorFileNotFound",
    INVALID_HANDLE = 400 c"hipErrorInvalidHandle",
    ILLEGAL_STATE = 401 c"hipErrorIllegalState",
    NOT_FOUND = 500 c"hipErrorNotFound",
    NOT_READY = 600 c"hipErrorNotReady",
    ILLEGAL_ADDRESS = 700 c"hipErrorIllegalAddress",
    CONTEXT_IS_DESTROYED = 709 c"hipErrorContextIsDestroyed",
    LAUNCH_FAILURE = 719 c"hipErrorLaunchFailure",
    NOT_SUPPORTED = 801 c"hipErrorNotSupported",
    CAPTURE_UNSUPPORTED = 900 c"hipErrorStreamCaptureUnsupported",
}
