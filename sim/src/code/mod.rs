//! Machine code, decoded once into operations that are quick to run.

mod control;
mod function;
mod memory;
pub(crate) mod note;
mod op;
mod program;

pub(crate) use function::Function;
pub(crate) use memory::{Address, Effect, Extension, MemoryOp, ScalarLoad};
pub(crate) use op::{Action, Class, Condition, Op};
pub(crate) use program::Program;
