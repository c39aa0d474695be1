//! Kernel parameters that safe code can write through.
//!
//! A view deals its elements out so that each has exactly one owner, for any grid. The deal is
//! fixed by the view's type and by the shape that the host gives; a work-item has no say in it.
//!
//! | View | Each owner gets | The host passes |
//! | --- | --- | --- |
//! | [`Disjoint`] | single elements | `&mut buffer` |
//! | [`Chunks`] | aligned runs of `N`, for 128-bit stores | `&mut buffer` |
//! | [`Disjoint2d`] | single elements of a matrix | [`Shaped`] |
//! | [`Rows`] | rows, for a work-item, a wave or a workgroup | [`Shaped`] |
//! | [`Tiles`] | rectangles, for a workgroup | [`Shaped`] |
//!
//! To write anywhere, take `&[Slot<T>]` or `&[Atomic<T>]`; see [`crate::memory`].

/// Makes a view a parameter. The view holds only `raw` and `borrow`.
macro_rules! view_parameter {
    ([$($generics:tt)*] $view:ident<$($argument:ident),*>, flat) => {
        view_parameter!(
            [$($generics)*] $view<$($argument),*>, &'a mut dyn crate::launch::MemoryMut<T>,
            crate::launch::RawSlice<T>, MutableSlice, |host| host.region().for_writing()
        );
    };
    ([$($generics:tt)*] $view:ident<$($argument:ident),*>, shaped) => {
        view_parameter!(
            [$($generics)*] $view<$($argument),*>, super::Shaped<'a, T>,
            super::shaped::RawShaped<T>, View, |host| host.into_raw()
        );
    };
    (
        [$($generics:tt)*] $view:ident<$($argument:ident),*>,
        $host:ty, $raw:ty, $kind:ident, |$name:ident| $to_raw:expr
    ) => {
        // SAFETY: the host's exclusive borrow is declared as a write, and lasts as long as the
        // kernel. The view gives each element to one work-item.
        unsafe impl<$($generics)*> crate::launch::Parameter for $view<'_, $($argument),*> {
            type Host<'a> = $host;
            type Raw = $raw;
            type Device<'a> = $view<'a, $($argument),*>;
            const KIND: crate::launch::ParameterKind =
                crate::launch::ParameterKind::$kind(size_of::<T>());
            const HOLDS: crate::launch::Held = crate::launch::Held::of::<T>();

            #[inline]
            fn to_raw<'a>($name: Self::Host<'a>) -> ($raw, Option<crate::launch::MemoryUse<'a>>) {
                $to_raw
            }

            #[inline]
            unsafe fn from_raw(raw: &$raw) -> Self::Device<'_> {
                $view { raw: *raw, borrow: core::marker::PhantomData }
            }
        }
    };
}

mod chunks;
mod disjoint;
mod disjoint_2d;
mod rows;
mod shaped;
mod stride_2d;
mod tiles;

pub use chunks::Chunks;
pub use disjoint::{Disjoint, DisjointIter};
pub use disjoint_2d::{Disjoint2d, Disjoint2dIter};
pub use rows::{PerWave, PerWorkItem, PerWorkgroup, Row, RowOwner, Rows, RowsIter};
pub use shaped::{ShapeError, Shaped};
pub use tiles::{Tile, Tiles, TilesIter};
