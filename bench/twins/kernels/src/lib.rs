//! The Rust side of `cargo xtask bench twins`. Each file has a twin in `bench/twins/hip`.
//!
//! These are first drafts on purpose. Do not tune them: improve the builder or the library.

#![no_std]
#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop)]

pub mod bvh;
pub mod fft;
pub mod images;
pub mod matrices;
pub mod nbody;
pub mod tables;
