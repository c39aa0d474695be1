//! The builder: what plain rustc gets wrong comes out right, and what cannot run is refused.

mod architectures;
mod bare;
mod features;
mod inputs;
mod kernels;
mod operations;
mod plain_data;
mod refusals;
mod stored;
mod types;
mod warnings;

use wavesmith_object::Kernel;

fn argument_layout(kernel: &Kernel) -> Vec<(u32, u32)> {
    kernel.explicit_arguments().map(|argument| (argument.offset, argument.size)).collect()
}
