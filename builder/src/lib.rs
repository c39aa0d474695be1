//! Builds a Rust kernel crate into checked AMD GPU code objects, with only the Rust toolchain.
//!
//! In the `build.rs` of a crate that depends on the kernel crate `my-kernels`:
//!
//! ```no_run
//! fn main() -> Result<(), wavesmith_builder::Error> {
//!     wavesmith_builder::Builder::for_dependency("my-kernels").build()?;
//!     Ok(())
//! }
//! ```
//!
//! `WAVESMITH_ARCH` names the architectures to build, separated by commas, or `all`. The manual's
//! `variables.md` lists the other variables.

mod archs;
mod attempts;
mod build_script;
mod builder;
mod cached;
mod codegen;
mod compile;
mod error;
mod features;
mod files;
mod health;
mod link;
mod package;
mod packaged;
mod process;
mod progress;
mod remaps;
mod report;
mod rerun;
mod rust_src;
mod seal;
mod shared;
mod sysroot;
mod workspace;

pub use builder::{Artifact, Builder};
pub use compile::{device_cargo, device_rustc_flags};
pub use error::Error;
pub use health::damaged_files;
pub use package::kernel_crates;
pub use rust_src::find_rust_src;
pub use wavesmith_object::Arch;
