//! RCCL's C interface, as far as we use it, which is also NCCL's. The tests check this file against
//! the headers of both, so it depends on nothing else in the crate but `declare`.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

use crate::declare::{constants, functions};
use std::ffi::{c_char, c_int, c_void};

pub(crate) type ncclResult_t = c_int;
pub(crate) type ncclDataType_t = c_int;
pub(crate) type ncclRedOp_t = c_int;
pub(crate) type ncclComm_t = *mut c_void;
pub(crate) type hipStream_t = *mut c_void;

#[repr(C)]
pub(crate) struct ncclUniqueId(pub(crate) [u8; NCCL_UNIQUE_ID_BYTES]);

constants! {
    NCCL_UNIQUE_ID_BYTES: usize = 128;
    ncclSuccess: ncclResult_t = 0;
    ncclSystemError: ncclResult_t = 2;
    ncclRemoteError: ncclResult_t = 6;
    ncclInt8: ncclDataType_t = 0;
    ncclUint8: ncclDataType_t = 1;
    ncclInt32: ncclDataType_t = 2;
    ncclUint32: ncclDataType_t = 3;
    ncclInt64: ncclDataType_t = 4;
    ncclUint64: ncclDataType_t = 5;
    ncclFloat16: ncclDataType_t = 6;
    ncclFloat32: ncclDataType_t = 7;
    ncclFloat64: ncclDataType_t = 8;
    ncclBfloat16: ncclDataType_t = 9;
    ncclSum: ncclRedOp_t = 0;
    ncclProd: ncclRedOp_t = 1;
    ncclMax: ncclRedOp_t = 2;
    ncclMin: ncclRedOp_t = 3;
    ncclAvg: ncclRedOp_t = 4;
}

functions! {
    fn ncclGetVersion(*mut c_int) -> ncclResult_t;
    fn ncclGetErrorString(ncclResult_t) -> *const c_char;
    fn ncclGetLastError(ncclComm_t) -> *const c_char;
    fn ncclGetUniqueId(*mut ncclUniqueId) -> ncclResult_t;
    fn ncclCommInitRank(*mut ncclComm_t, c_int, ncclUniqueId, c_int) -> ncclResult_t;
    fn ncclCommGetAsyncError(ncclComm_t, *mut ncclResult_t) -> ncclResult_t;
    fn ncclCommAbort(ncclComm_t) -> ncclResult_t;
    fn ncclCommDestroy(ncclComm_t) -> ncclResult_t;
    fn ncclGroupStart() -> ncclResult_t;
    fn ncclGroupEnd() -> ncclResult_t;

    fn ncclAllReduce(*const c_void, *mut c_void, usize, ncclDataType_t, ncclRedOp_t, ncclComm_t, hipStream_t) -> ncclResult_t;
    fn ncclReduce(*const c_void, *mut c_void, usize, ncclDataType_t, ncclRedOp_t, c_int, ncclComm_t, hipStream_t) -> ncclResult_t;
    fn ncclBroadcast(*const c_void, *mut c_void, usize, ncclDataType_t, c_int, ncclComm_t, hipStream_t) -> ncclResult_t;
    fn ncclAllGather(*const c_void, *mut c_void, usize, ncclDataType_t, ncclComm_t, hipStream_t) -> ncclResult_t;
    fn ncclReduceScatter(*const c_void, *mut c_void, usize, ncclDataType_t, ncclRedOp_t, ncclComm_t, hipStream_t) -> ncclResult_t;
    fn ncclSend(*const c_void, usize, ncclDataType_t, c_int, ncclComm_t, hipStream_t) -> ncclResult_t;
    fn ncclRecv(*mut c_void, usize, ncclDataType_t, c_int, ncclComm_t, hipStream_t) -> ncclResult_t;
}
