//! What the generator writes, as data and as Rust.

mod case;
mod function;
mod layout;
pub(crate) mod source;
mod types;

pub(crate) use case::{Case, Input, Kernel, Line, Output, Shape, Source, Value};
pub(crate) use layout::Layout;
pub(crate) use types::Type;
