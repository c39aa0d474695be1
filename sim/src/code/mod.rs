//! Machine code, decoded once into operations that are quick to run.

mod control;
mod function;
mod memory;
mod memory_op;
pub(crate) mod note;
mod op;
mod program;
mod scalar_memory;
#[cfg(test)]
mod walk;

pub(crate) use function::Function;
pub(crate) use memory_op::{Address, Effect, Extension, Form, MemoryOp, ScalarLoad, Transposition};
pub(crate) use op::{Action, Class, Condition, Op};
pub(crate) use program::Program;
