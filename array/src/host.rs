//! Elements on their way to and from the host: vectors, `ndarray` and `Debug`.

use crate::storage::Storage;
use crate::{Array, Context, Error, Result, Storable};
use ndarray::{ArrayD, ArrayRef, Dimension};
use std::fmt;

/// `ndarray` leaves out the middle of arrays with this many elements, so no axis needs more.
const SHOWN: usize = 500;

/// These wait for the work queued so far, and report a kernel that failed.
impl<T: Storable, S: Storage<T>> Array<T, S> {
    /// The elements in row-major order.
    #[doc(alias = "download")]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = bytemuck::allocation::try_zeroed_vec(self.len()).map_err(|()| {
            let shape = self.shape();
            Error::Invalid(format!("the host has no room for shape {shape:?}; download slices"))
        })?;
        self.copy_to_slice(&mut elements)?;
        Ok(elements)
    }

    /// Like [`Self::to_vec`], into a slice of the same length.
    pub fn copy_to_slice(&self, to: &mut [T]) -> Result<()> {
        self.with_contiguous(|all| Ok(self.context().stream().copy_to_host(&all.span(), to)?))
    }

    /// One element. An array with no axes has one at `[]`.
    pub fn get(&self, index: impl AsRef<[usize]>) -> Result<T> {
        let (mut element, mut value) = (self.view(), [T::zeroed()]);
        element.layout = element.layout.element(index.as_ref())?;
        element.copy_to_slice(&mut value)?;
        Ok(value[0])
    }

    /// A copy on the host.
    ///
    /// ```
    /// use wavesmith_array::{Array, Context, ndarray::array};
    ///
    /// let a = Array::from_ndarray(&Context::open()?, &array![[1, 2], [3, 4]])?;
    /// assert_eq!(a.t().to_ndarray()?, array![[1, 3], [2, 4]].into_dyn());
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    pub fn to_ndarray(&self) -> Result<ArrayD<T>> {
        Ok(ArrayD::from_shape_vec(self.shape(), self.to_vec()?).expect("the lengths are equal"))
    }

    /// The elements that `Debug` shows, without downloading the middle of a long axis.
    fn ends(&self) -> Result<ArrayD<T>> {
        let Some(axis) = self.shape().iter().position(|&len| len > SHOWN) else {
            return self.to_ndarray();
        };
        let (all, last) = (self.view(), self.shape()[axis] - SHOWN / 2);
        let (first, last) =
            (all.slice(axis, ..SHOWN / 2)?.ends()?, all.slice(axis, last..)?.ends()?);
        let joined = ndarray::concatenate(ndarray::Axis(axis), &[first.view(), last.view()]);
        Ok(joined.expect("the ends have one shape"))
    }
}

impl<T: Storable> Array<T> {
    /// A copy of an `ndarray` array or view. It waits for the work queued so far.
    pub fn from_ndarray(context: &Context, array: &ArrayRef<T, impl Dimension>) -> Result<Self> {
        let standard = array.as_standard_layout();
        Self::from_slice(context, array.shape(), standard.as_slice().expect("it is standard"))
    }
}

/// Lends its `Debug` to `ndarray`'s `Display`, which adds nothing after the elements.
struct Shown<T>(T);

impl<T: fmt::Debug> fmt::Display for Shown<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Downloads what it shows. As in `ndarray`, `{:#?}` leaves nothing out.
impl<T: Storable + fmt::Debug, S: Storage<T>> fmt::Debug for Array<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match if f.alternate() { self.to_ndarray() } else { self.ends() } {
            Ok(elements) => fmt::Display::fmt(&elements.mapv(Shown), f)?,
            Err(error) => write!(f, "<{error}>")?,
        }
        write!(f, ", shape={:?}, strides={:?}", self.shape(), self.strides())
    }
}
