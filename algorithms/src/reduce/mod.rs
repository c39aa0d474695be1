//! Combining the elements of up to four strided arrays, wholly or along one axis.
//!
//! [`reduce!`](crate::reduce!) and [`map_reduce!`](crate::map_reduce) are all that most users need.
//!
//! A first pass leaves partial results in memory, and a second combines them. The order depends
//! only on shapes, strides and alignment, so float sums give the same bits on every run.

mod kernel;
mod macros;
mod plan;

pub use plan::Reduction;
#[doc(hidden)]
pub use {kernel::run, plan::Pass};

use crate::agreed::Size;
use crate::chunk::{self, Inputs, sealed::Tuple};
use wavesmith_device::launch::KernelId;
use wavesmith_device::op::Operator;
use wavesmith_device::prelude::*;

/// A way to fold many positions into one state.
pub trait Reduce {
    /// A tuple with one element of each input.
    type Inputs: Inputs;
    /// What is known about some of the positions.
    type State: Pod + Element;
    /// What is the same at every position.
    type Parameters: Pod;

    /// The most states that a work-item keeps at once, a power of two.
    // Format 1 does not record it, so the default has to stay.
    const MAX_WIDTH: usize = 4;

    /// The state for no positions.
    fn identity() -> Self::State;

    /// Adds one position. Along an axis, `index` grows from each call on a state to the next.
    fn include(
        state: Self::State,
        inputs: Self::Inputs,
        index: usize,
        parameters: Self::Parameters,
    ) -> Self::State;

    /// What joins two states. It must be associative and commutative.
    fn operator() -> impl Operator<Self::State>;
}

/// What becomes of the final states of `R`.
pub trait Ending<R: Reduce> {
    /// Whether they are stored as they are.
    const KEEPS_STATE: bool;

    /// Stores the result with this number.
    ///
    /// # Safety
    /// `output` has room for it, and no other work-item touches it.
    unsafe fn store(state: R::State, output: *mut u8, position: usize, parameters: R::Parameters);
}

/// The [`Ending`] whose results are the states.
pub struct Keep;

impl<R: Reduce> Ending<R> for Keep {
    const KEEPS_STATE: bool = true;

    #[inline]
    unsafe fn store(state: R::State, output: *mut u8, position: usize, _: R::Parameters) {
        // SAFETY: the caller's promise.
        unsafe { output.cast::<R::State>().add(position).write(state) }
    }
}

/// A [`Reduce`] that has been compiled into kernels.
///
/// # Safety
/// Only this crate's macros implement it.
#[diagnostic::on_unimplemented(
    note = "declare it in a kernel crate: `wavesmith_algorithms::reduce!` or `map_reduce!`"
)]
pub unsafe trait ReduceKernel<E = Keep>: Reduce {
    #[doc(hidden)]
    const PASSES: [KernelId; 2];
}

const fn width<R: Reduce>() -> usize {
    assert!(R::MAX_WIDTH.is_power_of_two(), "`MAX_WIDTH` must be a power of two");
    chunk::width(R::Inputs::LARGEST, R::MAX_WIDTH)
}

/// The size that is particular to the kernels of `R`.
#[doc(hidden)]
pub const fn own_width<R: Reduce>() -> Size {
    ("reduce.width", width::<R>())
}

/// Says that a first pass can apply the [`Ending`], which those of the first release cannot.
#[doc(hidden)]
pub const FINISHES: Size = ("reduce.finishes", 1);
