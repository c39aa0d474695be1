//! Triangles and diagonals of matrices.

use crate::storage::Storage;
use crate::{Array, Context, Element, Number, Result};

/// The last two axes hold the matrices. Diagonal 0 is the main one, and those above it are positive.
///
/// ```
/// # use wavesmith_array::{Array, Context};
/// let a = Array::from_slice(&Context::open()?, [2, 3], &[1, 2, 3, 4, 5, 6])?;
/// assert_eq!(a.tril(0)?.to_vec()?, [1, 0, 0, 4, 5, 0]);
/// assert_eq!(a.triu(1)?.to_vec()?, [0, 2, 3, 0, 0, 6]);
/// # Ok::<(), wavesmith_array::Error>(())
/// ```
impl<T: Element, S: Storage<T>> Array<T, S> {
    /// A copy with zeros above a diagonal.
    pub fn tril(&self, diagonal: isize) -> Result<Array<T>> {
        self.up_to(diagonal)?.choose(self, T::zeroed())
    }

    /// A copy with zeros below a diagonal.
    pub fn triu(&self, diagonal: isize) -> Result<Array<T>> {
        self.up_to(diagonal.saturating_sub(1))?.choose(T::zeroed(), self)
    }

    /// A matrix that is true on a diagonal and below it.
    fn up_to(&self, diagonal: isize) -> Result<Array<bool>> {
        let ([rows, columns], context) = (self.layout.matrices()?, self.context());
        if self.is_empty() {
            return Array::unwritten(context, self.shape());
        }
        let first = diagonal.clamp(-(rows as isize), columns as isize) as i64;
        let lasts = Array::range(context, first, first + rows as i64, 1)?.into_shape([rows, 1])?;
        Array::range(context, 0, columns as i64, 1)?.less_equal(&lasts)
    }
}

impl<T: Element + Number> Array<T> {
    /// A matrix with ones on its main diagonal, and zeros elsewhere.
    #[doc(alias = "identity")]
    pub fn eye(context: &Context, rows: usize, columns: usize) -> Result<Self> {
        let mut matrix = Self::zeros(context, [rows, columns])?;
        matrix.view_mut().into_diagonal()?.fill(T::ONE)?;
        Ok(matrix)
    }
}
