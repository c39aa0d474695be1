//! What each operation does, as copies and as arithmetic on the host.

use super::call::{Call, Operation};
use super::reduction::{Arithmetic, Reduction, Scalar};
use crate::Result;
use crate::driver::Command;
use crate::order::Queue;
use bytemuck::{cast_slice, cast_slice_mut};
use wavesmith_device::number::{Cast, Real, bf16, f16};

/// Carries out an operation whose calls agree.
///
/// # Safety
/// `queue` is open. It is a simulator's, which reaches all simulated memory, or that of the only
/// rank. The contract of [`Queue::submit`] holds for the calls' memory.
pub(super) unsafe fn carry_out(queue: &Queue, calls: &[Call]) -> Result<()> {
    let Call { operation, len, bytes, .. } = calls[0];
    if bytes == 0 {
        return Ok(());
    }
    let copy = |to, from| match to == from {
        true => Ok(()),
        // SAFETY: the caller's contract; each end is one rank's share of one of its buffers.
        false => unsafe { queue.submit(&Command::Copy { to, from, bytes }) },
    };
    let reduce = |arithmetic, to, offset| match calls {
        [only] => copy(to, only.from),
        _ => {
            let from = Vec::from_iter(calls.iter().map(|call| call.from + offset));
            // SAFETY: as above.
            unsafe { reduce(queue, arithmetic, &from, to, len) }
        }
    };
    let shares = || (0..).map(|rank| rank * bytes).zip(calls);
    match operation {
        Operation::AllReduce(arithmetic) => {
            reduce(arithmetic, calls[0].to, 0)?;
            calls.iter().try_for_each(|call| copy(call.to, calls[0].to))
        }
        Operation::Reduce { arithmetic, root } => reduce(arithmetic, calls[root].to, 0),
        Operation::Broadcast { root } => {
            calls.iter().try_for_each(|call| copy(call.to, calls[root].from))
        }
        Operation::AllGather => calls.iter().try_for_each(|call| {
            shares().try_for_each(|(offset, other)| copy(call.to + offset, other.from))
        }),
        Operation::ReduceScatter(arithmetic) => {
            shares().try_for_each(|(offset, call)| reduce(arithmetic, call.to, offset))
        }
        Operation::Send { .. } | Operation::Receive { .. } => copy(calls[1].to, calls[0].from),
    }
}

/// # Safety
/// As for [`carry_out`], with `len` elements of that type at each address.
unsafe fn reduce(queue: &Queue, how: Arithmetic, from: &[u64], to: u64, len: usize) -> Result<()> {
    let typed = match how.scalar {
        Scalar::I8 => reduce_as::<i8, false>,
        Scalar::U8 => reduce_as::<u8, false>,
        Scalar::I32 => reduce_as::<i32, false>,
        Scalar::U32 => reduce_as::<u32, false>,
        Scalar::I64 => reduce_as::<i64, false>,
        Scalar::U64 => reduce_as::<u64, false>,
        Scalar::F16 => reduce_as::<f16, true>,
        Scalar::Bf16 => reduce_as::<bf16, true>,
        Scalar::F32 => reduce_as::<f32, true>,
        Scalar::F64 => reduce_as::<f64, true>,
    };
    // SAFETY: the caller's contract.
    unsafe { typed(queue, how.reduction, from, to, len) }
}

/// As in RCCL, an average scales floats before their sum, and divides integers after it.
///
/// # Safety
/// As for [`reduce`].
unsafe fn reduce_as<T: Real, const IS_FLOAT: bool>(
    queue: &Queue,
    reduction: Reduction,
    from: &[u64],
    to: u64,
    len: usize,
) -> Result<()> {
    let (driver, averages) = (queue.driver(), reduction == Reduction::Average);
    let read = |address| -> Result<Vec<T>> {
        let mut part = vec![T::ZERO; len];
        // SAFETY: the caller's contract.
        unsafe { driver.read(Some(queue.handle()), address, cast_slice_mut(&mut part))? };
        if averages && IS_FLOAT {
            let share: T = (1.0 / from.len() as f64).cast();
            part.iter_mut().for_each(|value| *value *= share);
        }
        Ok(part)
    };
    let combine = match reduction {
        Reduction::Sum | Reduction::Average => T::wrapping_add,
        Reduction::Product => T::wrapping_mul,
        Reduction::Min => T::min_or_nan,
        Reduction::Max => T::max_or_nan,
    };
    let mut result = read(from[0])?;
    for &address in &from[1..] {
        result.iter_mut().zip(read(address)?).for_each(|(all, one)| *all = combine(*all, one));
    }
    if averages && !IS_FLOAT {
        result.iter_mut().for_each(|sum| *sum = (sum.cast::<i128>() / from.len() as i128).cast());
    }
    // SAFETY: the caller's contract.
    unsafe { driver.write(queue.handle(), to, cast_slice(&result)) }
}
