//! `wavesmith-nn` against plain Rust in `f64`, on each architecture that the build embedded, or on the real
//! device that `WAVESMITH_DEVICE` names.

mod attention;
mod products;
mod rows;
mod sampling;
mod support;
