//! The builder: what plain rustc gets wrong comes out right, and what cannot run is refused.

mod bare;
mod inputs;
mod kernels;
mod refusals;
mod stored;

use wavesmith_object::{CodeObject, Kernel};
use wavesmith_toolchain::{Disassembler, Toolchain};

/// A kernel's instructions as text.
fn assembly(object: &CodeObject, kernel: &str) -> Vec<String> {
    let (arch, symbol) = (object.arch(), object.image().symbol(kernel).unwrap());
    let disassembler = Disassembler::new(Toolchain::find().unwrap(), arch.name(), arch.wave_size());
    let listing = disassembler.unwrap().list(object.read(symbol.address, symbol.size).unwrap());
    listing.into_iter().map(|instruction| instruction.text.unwrap()).collect()
}

fn argument_layout(kernel: &Kernel) -> Vec<(u32, u32)> {
    kernel.explicit_arguments().map(|argument| (argument.offset, argument.size)).collect()
}
