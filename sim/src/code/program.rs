//! The functions of a loaded code object, each decoded when a wave first reaches it.

use super::Function;
use crate::isa::{Context, Numerics};
use std::ops::Range;
use std::sync::OnceLock;
use wavesmith_object::{CodeObject, SymbolKind};
use wavesmith_toolchain::{Disassembler, Error, Toolchain};

pub(crate) struct Program {
    pub(crate) object: CodeObject,
    /// The GPU address of the image.
    pub(crate) base: u64,
    pub(crate) numerics: Numerics,
    /// By ascending address.
    functions: Vec<Slot>,
}

struct Slot {
    addresses: Range<u64>,
    /// As wave32 code and as wave64 code.
    decoded: [OnceLock<Result<Function, Error>>; 2],
}

impl Program {
    pub(crate) fn new(object: CodeObject, base: u64, numerics: Numerics) -> Self {
        let image = object.image();
        let symbols = image.symbols().iter().filter(|symbol| symbol.kind == SymbolKind::Function);
        let entries = object.kernels().iter().map(|kernel| kernel.descriptor.entry);
        let mut starts: Vec<_> = symbols.map(|symbol| symbol.address).chain(entries).collect();
        starts.sort_unstable();
        starts.dedup();
        let mut functions = Vec::new();
        for segment in image.segments().iter().filter(|segment| segment.executable) {
            let Range { mut start, end } = segment.addresses;
            let inside = &starts[starts.partition_point(|&address| address <= start)..];
            for &next in inside.iter().take_while(|&&address| address < end).chain([&end]) {
                functions.push(Slot { addresses: start..next, decoded: Default::default() });
                start = next;
            }
        }
        Self { object, base, numerics, functions }
    }

    /// The function and index of the instruction at an image address, if one starts there.
    pub(crate) fn locate(
        &self,
        pc: u64,
        wave_size: u32,
    ) -> Result<Option<(&Function, usize)>, Error> {
        let index = self.functions.partition_point(|slot| slot.addresses.end <= pc);
        let Some(slot) = self.functions.get(index).filter(|slot| slot.addresses.contains(&pc))
        else {
            return Ok(None);
        };
        let decoded = slot.decoded[usize::from(wave_size == 64)]
            .get_or_init(|| self.decode(&slot.addresses, wave_size));
        let function = decoded.as_ref().map_err(Error::clone)?;
        Ok(function.index_of(pc as u32).map(|index| (function, index)))
    }

    fn decode(&self, addresses: &Range<u64>, wave_size: u32) -> Result<Function, Error> {
        let (arch, start) = (self.object.arch(), addresses.start);
        let disassembler = Disassembler::new(Toolchain::find()?, arch.name(), wave_size)?;
        let code = self.object.read(start, addresses.end - start).unwrap_or_default();
        let context = Context::new(arch, wave_size, self.numerics);
        Ok(Function::decode(code, start as u32, self.base, disassembler, context))
    }
}
