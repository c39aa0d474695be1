//! A thin, safe wrapper over the parts of LLVM's C API that the link stage uses.
//!
//! Handles borrow their [`Module`], and whatever frees IR takes `&mut Module`, so no handle
//! outlives what it names. Each method checks the kind of its value and panics on a wrong one.
//! Ill-typed IR can be built, and the verifier refuses it before LLVM does anything else with it.

mod abort;
mod api;
mod block;
mod builder;
mod constant;
mod define;
mod dominators;
pub mod flow;
mod function;
mod global;
mod hints;
mod instruction;
mod integers;
mod intrinsic;
mod memory;
mod module;
mod opcode;
mod source;
mod types;
mod value;

pub use block::Block;
pub use builder::{AtomicOperation, Builder, MemoryModel};
pub use define::Comparison;
pub use dominators::Dominators;
pub use function::Function;
pub use global::{Global, Linkage};
pub use instruction::Instruction;
pub use module::{Import, Module};
pub use opcode::Opcode;
pub use types::Type;
pub use value::Value;
