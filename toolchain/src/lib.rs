//! The Rust toolchain.
