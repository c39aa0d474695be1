//! A code object in GPU memory.

use crate::MemoryKind;
use crate::code::Program;
use crate::error::{Error, Result};
use crate::isa::Numerics;
use crate::memory;
use crate::services::Heap;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use wavesmith_object::{CodeObject, Symbol, SymbolKind};

/// A loaded code object, with its own copy of the statics. Dropping it unloads it.
pub struct Module {
    pub(crate) program: Program,
    pub(crate) heap: Arc<Heap>,
    /// The literal builds that verifying has asked for, or why there is none.
    pub(crate) literals: Mutex<HashMap<Recipe, std::result::Result<Arc<Module>, String>>>,
}

/// A kernel's name, and how many of its operations are literal.
pub(crate) type Recipe = (String, usize);

/// Where a static of a [`Module`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    /// Its GPU address.
    pub address: u64,
    /// Its size.
    pub bytes: u64,
}

impl Module {
    pub(crate) fn load(object: &CodeObject, numerics: Numerics, heap: Arc<Heap>) -> Result<Self> {
        let layout = object.image();
        if let Some(name) = layout.unresolved().next() {
            return Err(Error::Unloadable(format!("`{name}` is undefined; link it in")));
        }
        // Linkers put the writable segments last.
        let statics = layout.segments().iter().find(|segment| segment.writable);
        let writable = statics.map_or(0..0, |segment| segment.addresses.start..layout.size());
        let image = memory::allocate(layout.size(), MemoryKind::Module, false, None, writable)
            .ok_or_else(|| Error::Unloadable("the host is out of memory".into()))?;
        image.write(0, &object.load_at(image.address));
        Ok(Self {
            program: Program::new(object.clone(), image.address, numerics),
            heap,
            literals: Mutex::default(),
        })
    }

    /// The code object that it was loaded from.
    pub fn object(&self) -> &CodeObject {
        &self.program.object
    }

    /// The GPU address of the image's first byte. Image addresses count from here.
    pub fn base(&self) -> u64 {
        self.program.base
    }

    /// The GPU addresses of its image.
    pub(crate) fn addresses(&self) -> std::ops::Range<u64> {
        self.base()..self.base() + self.object().image().size()
    }

    /// The statics that kernels may write, exported or not.
    pub(crate) fn statics(&self) -> impl Iterator<Item = &Symbol> {
        let image = self.object().image();
        let is_writable = |symbol: &&Symbol| {
            let end = symbol.address.saturating_add(symbol.size);
            let mut segments = image.segments().iter().filter(|segment| segment.writable);
            segments.any(|it| it.addresses.start <= symbol.address && end <= it.addresses.end)
        };
        let data = image.symbols().iter().filter(|it| it.kind == SymbolKind::Data && it.size > 0);
        data.filter(is_writable)
    }

    /// The exported static of that name.
    #[doc(alias = "hipModuleGetGlobal")]
    pub fn global(&self, name: &str) -> Option<Global> {
        let mut symbols = self.object().image().symbols().iter();
        let symbol =
            symbols.find(|s| s.exported && s.kind == SymbolKind::Data && s.name == name)?;
        Some(Global { address: self.base().wrapping_add(symbol.address), bytes: symbol.size })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        memory::free(self.base());
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("object", self.object()).field("base", &self.base()).finish()
    }
}
