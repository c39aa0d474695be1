//! Safe Rust gives the host's answers, although LLVM alone would not: see `docs/compiler.md`.

mod cures;
mod indices;
mod instructions;
mod lines;
mod literal;
mod reports;
mod samples;
