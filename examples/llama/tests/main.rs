//! The example against references on the CPU, and against llama.cpp.

mod command;
mod gguf;
mod hub;
mod real;
mod reference;
mod support;
mod tiny;
