//! Finds the Rust toolchain, and drives the LLVM library inside it.
//!
//! ```
//! use wavesmith_toolchain::{Disassembler, Toolchain};
//!
//! let mut disassembler = Disassembler::new(Toolchain::find()?, "gfx942", 64)?;
//! let (text, len) = disassembler.decode(&[0x00, 0x00, 0x81, 0xbf]).unwrap();
//! assert_eq!((text, len), ("s_endpgm", 4));
//! # Ok::<(), wavesmith_toolchain::Error>(())
//! ```

mod disassembler;
mod error;
mod isolate;
mod library;
#[doc(hidden)]
pub mod llvm;
mod locate;
mod modifiers;

pub use disassembler::{Disassembler, Listed};
pub use error::Error;
pub use locate::Toolchain;
