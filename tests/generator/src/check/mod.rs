//! Running kernels on both sides, and comparing.

pub(crate) mod batch;
pub(crate) mod bench;
pub(crate) mod data;
pub(crate) mod launch;
pub(crate) mod reference;
