//! The array type.

use crate::layout::Layout;
use crate::storage::{Exclusive, Owned, Shared, Storage};
use crate::{Context, Result, Storable};
use std::marker::PhantomData;

/// An array of up to [`MAX_DIMENSIONS`](crate::MAX_DIMENSIONS) dimensions in GPU memory.
///
/// `Array<T>` owns its elements. [`View`] and [`ViewMut`] are the same type with another
/// [`storage`](crate::storage), so every operation works on all three.
///
/// An array of any [`Storable`] type can be made, viewed, joined, gathered and passed to kernels.
/// The other operations need an [`Element`](crate::Element).
///
/// ```
/// use wavesmith_array::{Array, Context};
///
/// let mut a = Array::<i32>::zeros(&Context::open()?, [2, 3])?;
/// a.view_mut().into_index_axis(1, 2)?.fill(9)?;
/// assert_eq!(a.to_vec()?, [0, 0, 9, 0, 0, 9]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
pub struct Array<T: Storable, S = Owned<T>> {
    pub(crate) storage: S,
    pub(crate) layout: Layout,
    context: Context,
    element: PhantomData<T>,
}

/// Elements of an [`Array`] or a buffer, borrowed for reading.
pub type View<'a, T> = Array<T, Shared<'a, T>>;

/// Elements of an [`Array`] or a buffer, borrowed for writing.
pub type ViewMut<'a, T> = Array<T, Exclusive<'a, T>>;

impl<T: Storable> Array<T> {
    /// An array that holds anything, for a kernel to fill.
    pub(crate) fn unwritten(context: &Context, shape: &[usize]) -> Result<Self> {
        let layout = Layout::standard(shape)?;
        Ok(Self::from_parts(context, Owned(context.elements(layout.len())?), layout))
    }
}

impl<T: Storable, S: Storage<T>> Array<T, S> {
    /// `layout` must lie within `storage`, whose elements must have their `alignment`. It must
    /// be standard for `Owned`, and must not repeat an element for `Exclusive`.
    pub(crate) fn from_parts(context: &Context, storage: S, layout: Layout) -> Self {
        const { assert!(size_of::<T>() != 0, "an element must have a size") };
        Self { storage, layout, context: context.clone(), element: PhantomData }
    }

    /// The context that its operations run in.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The distance between neighbours along each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        self.layout.strides()
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.shape().len()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.layout.len()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether its elements follow each other in memory in row-major order. An owned array's do.
    #[doc(alias = "is_standard_layout")]
    pub fn is_contiguous(&self) -> bool {
        self.layout.is_contiguous()
    }
}

impl<T: Storable> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        Self::from_parts(&self.context, self.storage, self.layout)
    }
}
