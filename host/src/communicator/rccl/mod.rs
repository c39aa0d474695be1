//! RCCL's calls as `Result`s, made on the right device.
//!
//! Its communicators are of the blocking kind. The other kind starts a thread for each call.
#![allow(non_upper_case_globals)]

mod library;
mod sys;

pub use library::Rccl;
pub(super) use sys::NCCL_UNIQUE_ID_BYTES as ID_BYTES;

use super::call::{Call, Operation};
use super::reduction::{Arithmetic, Reduction, Scalar};
use crate::driver::Handle;
use crate::driver::hip::{Current, Hip};
use crate::variables::variable;
use crate::{Device, Error, Result};
use std::any::Any;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null_mut, with_exposed_provenance_mut};
use sys::*;

/// Calls a function of an [`Rccl`], and turns its code into a `Result`.
macro_rules! call {
    ($rccl:expr, $name:ident($($argument:expr),*)) => {
        $rccl.check(stringify!($name), ($rccl.0.functions.$name)($($argument),*))
    };
}

/// Makes a real GPU the thread's current one until the result is dropped.
pub(super) fn enter(device: &Device) -> Result<Option<Current>> {
    let driver: &dyn Any = &**device.driver();
    driver.downcast_ref().map(Hip::enter).transpose()
}

/// An `ncclComm_t`.
#[derive(Clone, Copy)]
pub(super) struct Comm {
    pub(super) rccl: Rccl,
    address: usize,
}

impl Rccl {
    fn check(self, what: &str, code: ncclResult_t) -> Result<()> {
        let remedy = match code {
            ncclSuccess => return Ok(()),
            ncclRemoteError => "see the other ranks' output for why one of them ended",
            ncclSystemError => {
                "check that every rank is alive, and that NCCL_SOCKET_IFNAME names a network that \
                 joins their machines; NCCL_DEBUG=INFO says more"
            }
            _ => "run with NCCL_DEBUG=INFO to see the reason",
        };
        let functions = &self.0.functions;
        // SAFETY: both give static strings, and the second ignores its argument.
        let [name, detail] = unsafe {
            let text = |text: *const c_char| CStr::from_ptr(text).to_string_lossy().into_owned();
            [(functions.ncclGetErrorString)(code), (functions.ncclGetLastError)(null_mut())]
                .map(text)
        };
        let (maker, detail) = (self.0.maker.name, detail.trim());
        let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
        Err(Error::Communication(format!("{maker} reports from {what}: {name}{detail}; {remedy}")))
    }

    pub(super) fn new_id(self, device: &Device) -> Result<[u8; ID_BYTES]> {
        let (_current, mut id) = (enter(device)?, ncclUniqueId([0; ID_BYTES]));
        // SAFETY: the pointer is to a local.
        unsafe { call!(self, ncclGetUniqueId(&mut id))? };
        Ok(id.0)
    }

    /// Starts together what `work` asks of the library, and blocks until it has been started.
    pub(super) fn group(self, device: &Device, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let _current = enter(device)?;
        // SAFETY: neither takes an argument, and the group is ended on every path.
        unsafe {
            call!(self, ncclGroupStart())?;
            work().and(call!(self, ncclGroupEnd()))
        }
    }

    /// Within a group, the result can be aborted at once, and used after the group's end.
    pub(super) fn init(
        self,
        device: &Device,
        [rank, size]: [usize; 2],
        id: [u8; ID_BYTES],
    ) -> Result<Comm> {
        variable("NCCL_COMM_BLOCKING", "1, or unset it", |value| (value != "0").then_some(()))?;
        let (_current, mut comm) = (enter(device)?, null_mut());
        // SAFETY: the pointer is to a local.
        unsafe {
            call!(
                self,
                ncclCommInitRank(&mut comm, size as c_int, ncclUniqueId(id), rank as c_int)
            )?
        };
        Ok(Comm { rccl: self, address: comm.expose_provenance() })
    }
}

fn encode(Arithmetic { reduction, scalar }: Arithmetic) -> (ncclDataType_t, ncclRedOp_t) {
    let scalar = match scalar {
        Scalar::I8 => ncclInt8,
        Scalar::U8 => ncclUint8,
        Scalar::I32 => ncclInt32,
        Scalar::U32 => ncclUint32,
        Scalar::I64 => ncclInt64,
        Scalar::U64 => ncclUint64,
        Scalar::F16 => ncclFloat16,
        Scalar::Bf16 => ncclBfloat16,
        Scalar::F32 => ncclFloat32,
        Scalar::F64 => ncclFloat64,
    };
    let reduction = match reduction {
        Reduction::Sum => ncclSum,
        Reduction::Product => ncclProd,
        Reduction::Min => ncclMin,
        Reduction::Max => ncclMax,
        Reduction::Average => ncclAvg,
    };
    (scalar, reduction)
}

/// The `unsafe` methods need it to be neither aborted nor destroyed yet.
impl Comm {
    fn raw(self) -> ncclComm_t {
        with_exposed_provenance_mut(self.address)
    }

    /// # Safety
    /// `device` is its own. The contract of [`Driver`](crate::driver::Driver) holds for the stream
    /// and for the call's memory, and no other thread is queueing on it.
    pub(super) unsafe fn queue(self, device: &Device, call: &Call, stream: Handle) -> Result<()> {
        if call.bytes == 0 {
            return Ok(());
        }
        let (_current, rccl, comm) = (enter(device)?, self.rccl, self.raw());
        let [from, to, stream] = [call.from as usize, call.to as usize, stream.0]
            .map(with_exposed_provenance_mut::<c_void>);
        // What is only moved goes as bytes.
        let (len, bytes) = (call.len, call.bytes as usize);
        // SAFETY: the caller's contract.
        unsafe {
            match call.operation {
                Operation::AllReduce(arithmetic) => {
                    let (scalar, by) = encode(arithmetic);
                    call!(rccl, ncclAllReduce(from, to, len, scalar, by, comm, stream))
                }
                Operation::Reduce { arithmetic, root } => {
                    let (scalar, by) = encode(arithmetic);
                    call!(rccl, ncclReduce(from, to, len, scalar, by, root as c_int, comm, stream))
                }
                Operation::ReduceScatter(arithmetic) => {
                    let (scalar, by) = encode(arithmetic);
                    call!(rccl, ncclReduceScatter(from, to, len, scalar, by, comm, stream))
                }
                Operation::Broadcast { root } => {
                    call!(
                        rccl,
                        ncclBroadcast(from, to, bytes, ncclUint8, root as c_int, comm, stream)
                    )
                }
                Operation::AllGather => {
                    call!(rccl, ncclAllGather(from, to, bytes, ncclUint8, comm, stream))
                }
                Operation::Send { peer } => {
                    call!(rccl, ncclSend(from, bytes, ncclUint8, peer as c_int, comm, stream))
                }
                Operation::Receive { peer } => {
                    call!(rccl, ncclRecv(to, bytes, ncclUint8, peer as c_int, comm, stream))
                }
            }
        }
    }

    /// What the library's own threads have met, such as a closed connection. It calls no driver.
    pub(super) unsafe fn health(self) -> Result<()> {
        let mut code = ncclSuccess;
        // SAFETY: the caller's contract, and the pointer is to a local.
        unsafe { call!(self.rccl, ncclCommGetAsyncError(self.raw(), &mut code))? };
        self.rccl.check("the network", code)
    }

    /// Stops its kernels and blocked calls, runs `wait_for_callers`, and only then frees it.
    pub(super) unsafe fn abort(self, wait_for_callers: impl FnOnce()) {
        let functions = &self.rccl.0.functions;
        // SAFETY: the caller's contract. A failure leaves nothing to do and nobody to tell.
        unsafe {
            (functions.ncclGroupStart)();
            (functions.ncclCommAbort)(self.raw());
            wait_for_callers();
            (functions.ncclGroupEnd)();
        }
    }

    /// Unlike an abort, this lets what has been sent reach the network.
    pub(super) unsafe fn destroy(self) {
        // SAFETY: as above.
        unsafe { (self.rccl.0.functions.ncclCommDestroy)(self.raw()) };
    }
}
