//! How the ranks' elements are combined, and which can be.

use crate::Element;
use bytemuck::Pod;
use wavesmith_device::number::{bf16, f16};

/// How a [`Communicator`](crate::Communicator) combines one element from each rank.
///
/// Integers wrap. Floats are rounded to their type at each step, in an order that depends on the
/// machine, but every rank gets the same bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "ncclRedOp_t")]
pub enum Reduction {
    /// Their sum.
    Sum,
    /// Their product.
    Product,
    /// The least. It may or may not be NaN if one of them is.
    Min,
    /// The greatest. It may or may not be NaN if one of them is.
    Max,
    /// Their sum over the number of ranks, rounded towards zero for integers.
    Average,
}

mod sealed {
    #[derive(Clone, Copy)]
    pub enum Scalar {
        I8,
        U8,
        I32,
        U32,
        I64,
        U64,
        F16,
        Bf16,
        F32,
        F64,
    }

    pub trait Sealed {
        const SCALAR: Scalar;
    }
}
pub(super) use sealed::Scalar;

/// A type that RCCL can reduce: the integers of 8, 32 and 64 bits, `f16`, `bf16`, `f32` and `f64`.
#[diagnostic::on_unimplemented(
    message = "a communicator cannot reduce `{Self}`",
    note = "it takes integers of 8, 32 and 64 bits, and floats; to sum complex numbers, `cast` the buffer to their parts"
)]
#[doc(alias = "ncclDataType_t")]
pub trait Reducible: Element + Pod + sealed::Sealed {}

macro_rules! reducible {
    ($($type:ty: $scalar:ident),*) => {$(
        impl sealed::Sealed for $type {
            const SCALAR: Scalar = Scalar::$scalar;
        }

        impl Reducible for $type {}
    )*};
}

reducible!(i8: I8, u8: U8, i32: I32, u32: U32, i64: I64, u64: U64);
reducible!(f16: F16, bf16: Bf16, f32: F32, f64: F64);

/// A reduction of one type.
#[derive(Clone, Copy)]
pub(super) struct Arithmetic {
    pub(super) reduction: Reduction,
    pub(super) scalar: Scalar,
}

impl Arithmetic {
    pub(super) fn of<T: Reducible>(reduction: Reduction) -> Self {
        Self { reduction, scalar: T::SCALAR }
    }
}

/// The types are compared apart, so that an error can say which of the two differs.
impl PartialEq for Arithmetic {
    fn eq(&self, other: &Self) -> bool {
        self.reduction == other.reduction
    }
}
