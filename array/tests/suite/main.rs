//! `wavesmith-array` against `ndarray` and plain Rust, on each architecture that the build
//! embedded, or on the real device that `WAVESMITH_DEVICE` names.

mod movement;
mod support;
