//! Turns optimised IR into an AMD code object, keeping LLVM from the folds that it gets wrong.
//!
//! It serves Wavesmith's builder, and the simulator's check of the compiler. Its items are not
//! stable.

#![doc(hidden)]

mod bitcode;
mod cures;
mod error;
mod listing;
mod literal;
mod machine_code;
pub mod sync;
mod veil;

pub use bitcode::{Bitcode, Site};
pub use cures::{Cure, Cures};
pub use error::Error;
pub use listing::{Listings, Routine};
pub use literal::LITERAL_ATTRIBUTE;
pub use machine_code::Job;

/// Changes whenever this crate's source does.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");

/// The target triple of every AMD architecture.
pub const TRIPLE: &str = "amdgcn-amd-amdhsa";
