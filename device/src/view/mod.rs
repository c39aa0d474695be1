//! Kernel parameters that safe code can write through, and arrays to read with a halo.
//!
//! A mutable view deals its elements out so that each has exactly one owner, for any grid. The deal
//! is fixed by the view's type and by the shape that the host gives; a work-item has no say in it.
//!
//! | View | Each owner gets | The host passes |
//! | --- | --- | --- |
//! | [`Disjoint`] | single elements | `&mut buffer` |
//! | [`Chunks`] | aligned runs of `N`, for 128-bit stores | `&mut buffer` |
//! | [`Disjoint2d`] | single elements of a matrix | [`Shaped`] |
//! | [`Rows`] | rows, for a work-item, a wave or a workgroup | [`Shaped`] |
//! | [`Tiles`] | rectangles, for a workgroup | [`Shaped`] |
//! | [`Disjoint3d`] | single elements of a 3-D array | [`Shaped3d`] |
//! | [`Tiles3d`] | boxes, for a workgroup | [`Shaped3d`] |
//!
//! A stencil reads a [`Halo2d`] or a [`Halo3d`], for which the host passes a [`ShapedRef`] or a
//! [`Shaped3dRef`].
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
    ([$($generics:tt)*] $view:ident<$($argument:ident),*>, boxed) => {
        view_parameter!(
            [$($generics)*] $view<$($argument),*>, super::Shaped3d<'a, T>,
            super::raw_box::RawBox<T>, View, |host| (host.raw, host.memory)
        );
    };
    ([$($generics:tt)*] $view:ident<$($argument:ident),*>, read as $host:ident) => {
        view_parameter!(
            [$($generics)*] $view<$($argument),*>, super::$host<'a, T>,
            super::raw_box::RawBox<T>, View, |host| (host.raw, host.memory)
        );
    };
    (
        [$($generics:tt)*] $view:ident<$($argument:ident),*>,
        $host:ty, $raw:ty, $kind:ident, |$name:ident| $to_raw:expr
    ) => {
        // SAFETY: the host's borrow is declared, and lasts as long as the kernel. A view either
        // only reads, or has an exclusive borrow and gives each element to one work-item.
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
mod disjoint_3d;
mod halo_2d;
mod halo_3d;
mod neighbours;
mod raw_box;
mod rows;
mod shape_error;
mod shaped;
mod shaped_3d;
mod stride_2d;
mod stride_3d;
mod tiles;
mod tiles_3d;

pub use chunks::Chunks;
pub use disjoint::{Disjoint, DisjointIter};
pub use disjoint_2d::{Disjoint2d, Disjoint2dIter};
pub use disjoint_3d::{Disjoint3d, Disjoint3dIter};
pub use halo_2d::{Halo2d, Neighbours2d};
pub use halo_3d::{Halo3d, Neighbours3d};
pub use neighbours::Edge;
pub use rows::{PerWave, PerWorkItem, PerWorkgroup, Row, RowOwner, Rows, RowsIter};
pub use shape_error::ShapeError;
pub use shaped::Shaped;
pub use shaped_3d::{Shaped3d, Shaped3dRef, ShapedRef};
pub use tiles::{Tile, Tiles, TilesIter};
pub use tiles_3d::{Tile3d, Tiles3d, Tiles3dIter};
