//! Looking at a kernel's machine code.

use wavesmith_object::CodeObject;
use wavesmith_toolchain::{Disassembler, Toolchain};

/// A kernel's instructions as text, in order.
pub fn disassemble(object: &CodeObject, kernel: &str) -> Vec<String> {
    let symbol = object.image().symbol(kernel).unwrap_or_else(|| panic!("no kernel `{kernel}`"));
    let (arch, mut code) = (object.arch(), object.read(symbol.address, symbol.size).unwrap());
    let mut disassembler =
        Disassembler::new(Toolchain::find().unwrap(), arch.name(), arch.wave_size()).unwrap();
    let mut instructions = Vec::new();
    while !code.is_empty() {
        let (text, len) = disassembler.decode(code).expect("an instruction");
        instructions.push(text.trim().to_owned());
        code = &code[len..];
    }
    instructions
}
