//! `wavesmith-array` against `ndarray` and plain Rust, on each architecture that the build
//! embedded, or on the real device that `WAVESMITH_DEVICE` names.

mod arrays;
mod attention;
mod communicator;
mod elementwise;
mod far;
mod far_strided;
mod hardware;
mod histogram;
mod indexed;
mod join;
mod layouts;
mod lines;
mod logic;
mod movement;
mod multiply;
mod npy;
mod random;
mod ranges;
mod reduce;
mod reference;
mod scan;
mod select;
mod sort;
mod statistics;
mod stored;
mod support;
mod user;

static KERNELS: wavesmith::Kernels = wavesmith::include_kernels!("wavesmith-array-test-kernels");
