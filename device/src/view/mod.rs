//! Kernel parameters that safe code can write through.

mod disjoint;

pub use disjoint::{Disjoint, DisjointIter};
