//! Why an operation failed.

use crate::MAX_DIMENSIONS;
use std::fmt;
use wavesmith_array_arithmetic::division_by_zero;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two shapes do not fit each other.
    #[error("cannot {operation} shapes {left:?} and {right:?}: {rule}")]
    #[non_exhaustive]
    ShapeMismatch {
        /// What was tried, as a verb.
        operation: &'static str,
        /// The first shape.
        left: Vec<usize>,
        /// The second shape.
        right: Vec<usize>,
        /// What they would have to satisfy.
        rule: &'static str,
    },
    /// A shape has too many dimensions or too many elements.
    #[error(
        "the shape {shape:?} is too large; the limits are {MAX_DIMENSIONS} dimensions and \
         2^59 - 1 elements"
    )]
    #[non_exhaustive]
    ShapeTooLarge {
        /// That shape.
        shape: Vec<usize>,
    },
    /// The array has no such axis.
    #[error("an array of shape {shape:?} has no axis {axis}; axes count from 0")]
    #[non_exhaustive]
    NoSuchAxis {
        /// The axis asked for.
        axis: usize,
        /// The array's shape.
        shape: Vec<usize>,
    },
    /// An index or a range leaves the array.
    #[error("{index} is out of bounds for an array of shape {shape:?}")]
    #[non_exhaustive]
    OutOfBounds {
        /// The index or range, in words.
        index: String,
        /// The array's shape.
        shape: Vec<usize>,
    },
    /// An operation that needs an element was given none.
    #[error("an array of shape {shape:?} has no elements to take the {operation} of")]
    #[non_exhaustive]
    Empty {
        /// What was asked for, as a noun.
        operation: &'static str,
        /// The array's shape.
        shape: Vec<usize>,
    },
    /// An integer was divided by zero. If the zero was in an array, this comes from the next call
    /// that waits, and the results of the division are incomplete.
    #[error("{}", division_by_zero!())]
    DivisionByZero,
    /// An argument has a value that cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A file cannot be read or written.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    File {
        /// Its path.
        path: std::path::PathBuf,
        /// What is wrong.
        problem: String,
    },
    /// The device refused a call, or a kernel failed.
    #[error(transparent)]
    Device(wavesmith::Error),
}

/// `unwrap`, and a `main` that returns the error, print it this way.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<wavesmith::Error> for Error {
    fn from(error: wavesmith::Error) -> Self {
        match error.as_panic().map(wavesmith::Panic::message) {
            Some(division_by_zero!()) => Self::DivisionByZero,
            _ => Self::Device(error),
        }
    }
}

impl Error {
    pub(crate) fn mismatch(
        operation: &'static str,
        left: &[usize],
        right: &[usize],
        rule: &'static str,
    ) -> Self {
        Self::ShapeMismatch { operation, left: left.into(), right: right.into(), rule }
    }
}

/// An [`Error`], with what the call would have consumed. `?` keeps the error alone.
pub struct Refused<T>(Box<(Error, T)>);

impl<T> Refused<T> {
    pub(crate) fn new(error: Error, given: T) -> Self {
        Self(Box::new((error, given)))
    }

    /// Why the call failed.
    pub fn error(&self) -> &Error {
        &self.0.0
    }

    /// What the call was given, as it was.
    pub fn into_inner(self) -> T {
        self.0.1
    }
}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Self {
        refused.0.0
    }
}

impl<T> fmt::Display for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.error(), f)
    }
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> std::error::Error for Refused<T> {}
