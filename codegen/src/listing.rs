//! The machine code of a kernel, and of the functions that it calls.

use crate::error::Result;
use std::collections::HashMap;
use std::rc::Rc;
use wavesmith_object::{CodeObject, Kernel, Symbol, SymbolKind};
use wavesmith_toolchain::{Disassembler, Listed, Toolchain};

/// One kernel or function.
pub struct Routine<'a> {
    /// Its name and place.
    pub symbol: &'a Symbol,
    /// Its bytes.
    pub code: &'a [u8],
    /// Its instructions.
    pub instructions: Vec<Listed>,
}

impl Routine<'_> {
    /// Where one of its instructions is in the image.
    pub fn address(&self, instruction: &Listed) -> u64 {
        self.symbol.address + instruction.offset as u64
    }

    /// The addresses that it forms by adding a constant to the program counter.
    fn references(&self) -> Vec<u64> {
        let (mut counters, mut found) = (HashMap::new(), Vec::new());
        for instruction in &self.instructions {
            let text = instruction.text.as_deref().unwrap_or_default();
            if let Some((low, _)) =
                text.strip_prefix("s_getpc_b64 s[").and_then(|it| it.split_once(':'))
            {
                counters.insert(low, self.address(instruction) + instruction.len as u64);
            } else if let Some(operands) =
                ["s_add_u32 s", "s_add_co_u32 s"].iter().find_map(|name| text.strip_prefix(name))
                && let Some(counter) = operands.split(',').next().and_then(|it| counters.remove(it))
                && let Some(&offset) =
                    self.code[instruction.offset..][..instruction.len].last_chunk()
            {
                found.push(counter.wrapping_add_signed(i32::from_le_bytes(offset).into()));
            }
        }
        found
    }
}

/// Disassembles an AMD code object, each shared function once.
pub struct Listings<'a> {
    object: &'a CodeObject,
    functions: HashMap<u64, &'a Symbol>,
    listed: HashMap<u64, Rc<Routine<'a>>>,
}

impl<'a> Listings<'a> {
    /// Those of a code object.
    pub fn new(object: &'a CodeObject) -> Self {
        let functions =
            object.image().symbols().iter().filter(|it| it.kind == SymbolKind::Function);
        let functions = functions.map(|symbol| (symbol.address, symbol)).collect();
        Self { object, functions, listed: HashMap::new() }
    }

    /// A kernel and then the functions that it reaches by direct calls, or nothing if its code is
    /// missing.
    pub fn of(&mut self, kernel: &Kernel) -> Result<Vec<Rc<Routine<'a>>>> {
        let mut symbols = Vec::from_iter(self.object.image().symbol(&kernel.name));
        let mut routines = Vec::new();
        while let Some(&symbol) = symbols.get(routines.len()) {
            let Some(routine) = self.list(symbol, kernel.wave_size)? else { break };
            for &callee in routine.references().iter().filter_map(|it| self.functions.get(it)) {
                if symbols.iter().all(|known| known.address != callee.address) {
                    symbols.push(callee);
                }
            }
            if !routines.is_empty() {
                self.listed.insert(symbol.address, routine.clone());
            }
            routines.push(routine);
        }
        Ok(routines)
    }

    fn list(&self, symbol: &'a Symbol, wave_size: u32) -> Result<Option<Rc<Routine<'a>>>> {
        if let Some(routine) = self.listed.get(&symbol.address) {
            return Ok(Some(routine.clone()));
        }
        let disassembler =
            Disassembler::new(Toolchain::find()?, self.object.arch().name(), wave_size)?;
        let code = self.object.read(symbol.address, symbol.size);
        Ok(code
            .map(|code| Rc::new(Routine { symbol, code, instructions: disassembler.list(code) })))
    }
}
