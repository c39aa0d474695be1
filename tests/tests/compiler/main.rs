//! Safe Rust gives the host's answers, although LLVM alone would not: see `docs/compiler.md`.

mod cures;
mod instructions;
mod literal;
mod reports;
mod samples;
