//! The cases that take too long to build for every run of the tests.

pub mod cryptography;
pub mod iterators;
pub mod records;
