//! The loadable part of a code object: segments, relocations and symbols.

use crate::error::{Error, Result};
use object::read::elf::{ElfFile64, ProgramHeader, Rela, SectionHeader};
use object::{LittleEndian as LE, Object, ObjectSymbol, SymbolIndex, elf};
use std::ops::Range;

/// The most memory that one code object may occupy once loaded.
const MAX_IMAGE_BYTES: u64 = 1 << 30;

const R_AMDGPU_NONE: u32 = 0;
const R_AMDGPU_ABS32_LO: u32 = 1;
const R_AMDGPU_ABS32_HI: u32 = 2;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_ABS32: u32 = 6;
const R_AMDGPU_RELATIVE64: u32 = 13;

/// A range of the image with one protection.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Segment {
    /// Its addresses in the image.
    pub addresses: Range<u64>,
    /// Whether it holds code.
    pub executable: bool,
    /// Whether kernels may write to it.
    pub writable: bool,
    /// The file bytes that fill its start; the rest is zero.
    file: Range<usize>,
}

/// What a [`Symbol`] names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A kernel or a function.
    Function,
    /// A static or a kernel descriptor.
    Data,
    /// Something that the object needs and does not have.
    Undefined,
}

/// A named place in the image.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// Its address in the image.
    pub address: u64,
    /// Its size in bytes.
    pub size: u64,
    /// What it names.
    pub kind: SymbolKind,
    /// Whether the HIP runtime can look it up.
    pub exported: bool,
}

/// A field to patch with bytes of `base + target`.
#[derive(Debug, Clone)]
struct Relocation {
    address: u64,
    target: u64,
    /// The name of its symbol, if the object does not define that.
    missing: Option<String>,
    bytes: Range<usize>,
}

/// A code object as a loader sees it. Addresses count from the start of the image.
#[derive(Debug, Clone)]
pub struct Image {
    segments: Vec<Segment>,
    relocations: Vec<Relocation>,
    symbols: Vec<Symbol>,
}

impl Image {
    pub(crate) fn parse(file: &ElfFile64<'_, LE>) -> Result<Self> {
        let image = Self {
            segments: segments(file)?,
            relocations: relocations(file)?,
            symbols: symbols(file)?,
        };
        for relocation in &image.relocations {
            if image.segment(relocation.address, relocation.bytes.len() as u64).is_none() {
                return Err(Error::damaged("a relocation lies outside the image"));
            }
        }
        Ok(image)
    }

    pub(crate) fn of_symbols(symbols: Vec<Symbol>) -> Self {
        Self { segments: Vec::new(), relocations: Vec::new(), symbols }
    }

    /// The loadable segments.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// Functions, statics and undefined names.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The undefined names that code or data refers to. Others do not stop it from loading.
    pub fn unresolved(&self) -> impl Iterator<Item = &str> {
        self.relocations.iter().filter_map(|relocation| relocation.missing.as_deref())
    }

    /// The symbol of that name.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.name == name)
    }

    /// The bytes that the loaded image occupies, in whole dwords: an atomic on a one-byte static
    /// works on the dword around it.
    pub fn size(&self) -> u64 {
        self.segments
            .iter()
            .map(|segment| segment.addresses.end)
            .max()
            .unwrap_or(0)
            .next_multiple_of(4)
    }

    fn segment(&self, address: u64, len: u64) -> Option<&Segment> {
        let end = address.checked_add(len)?;
        self.segments.iter().find(|s| s.addresses.start <= address && end <= s.addresses.end)
    }

    /// Where the given image bytes are in the file.
    pub(crate) fn file_range(&self, address: u64, len: u64) -> Option<Range<usize>> {
        let segment = self.segment(address, len)?;
        let start = segment.file.start + (address - segment.addresses.start) as usize;
        Some(start..start + len as usize).filter(|range| range.end <= segment.file.end)
    }

    pub(crate) fn pointer_at(&self, address: u64) -> Option<u64> {
        let relocation = self.relocations.iter().find(|r| r.address == address)?;
        Some(relocation.target)
    }

    pub(crate) fn load(&self, file: &[u8], base: u64) -> Vec<u8> {
        let mut memory = vec![0; self.size() as usize];
        for segment in &self.segments {
            memory[segment.addresses.start as usize..][..segment.file.len()]
                .copy_from_slice(&file[segment.file.clone()]);
        }
        for Relocation { address, target, bytes, .. } in &self.relocations {
            memory[*address as usize..][..bytes.len()]
                .copy_from_slice(&base.wrapping_add(*target).to_le_bytes()[bytes.clone()]);
        }
        memory
    }
}

fn segments(file: &ElfFile64<'_, LE>) -> Result<Vec<Segment>> {
    let loadable = file.elf_program_headers().iter().filter(|h| h.p_type(LE) == elf::PT_LOAD);
    let mut segments = Vec::<Segment>::new();
    for header in loadable {
        let data = header.data(LE, file.data()).map_err(|()| Error::damaged("a segment is cut"))?;
        let (start, size) = (header.p_vaddr(LE), header.p_memsz(LE));
        if start.saturating_add(size) > MAX_IMAGE_BYTES {
            return Err(Error::Unsupported(
                "its code and statics exceed 1 GiB; move large statics into buffers".into(),
            ));
        }
        let overlaps = segments.last().is_some_and(|last| last.addresses.end > start);
        if overlaps || data.len() as u64 > size {
            return Err(Error::damaged("its segments overlap"));
        }
        let offset = if data.is_empty() { 0 } else { header.p_offset(LE) as usize };
        segments.push(Segment {
            addresses: start..start + size,
            executable: header.p_flags(LE) & elf::PF_X != 0,
            writable: header.p_flags(LE) & elf::PF_W != 0,
            file: offset..offset + data.len(),
        });
    }
    Ok(segments)
}

fn relocations(file: &ElfFile64<'_, LE>) -> Result<Vec<Relocation>> {
    let mut relocations = Vec::new();
    let sections = file.elf_section_table().iter();
    for section in sections.filter(|s| s.sh_flags(LE) & u64::from(elf::SHF_ALLOC) != 0) {
        let Some((entries, _)) = section.rela(LE, file.data()).map_err(Error::damaged)? else {
            continue;
        };
        if relocations.len() + entries.len() > file.data().len() {
            return Err(Error::damaged("its relocation sections overlap"));
        }
        for entry in entries {
            let bytes = match entry.r_type(LE, false) {
                R_AMDGPU_NONE => continue,
                R_AMDGPU_ABS32_LO | R_AMDGPU_ABS32 => 0..4,
                R_AMDGPU_ABS32_HI => 4..8,
                R_AMDGPU_ABS64 | R_AMDGPU_RELATIVE64 => 0..8,
                other => return Err(Error::Unsupported(format!("it has relocation type {other}"))),
            };
            let (mut target, mut missing) = (entry.r_addend(LE) as u64, None);
            if let index @ 1.. = entry.r_sym(LE, false) as usize {
                let table = file.elf_dynamic_symbol_table();
                let symbol = table.symbol(SymbolIndex(index)).map_err(Error::damaged)?;
                target = target.wrapping_add(symbol.st_value.get(LE));
                if symbol.st_shndx.get(LE) == elf::SHN_UNDEF {
                    let name = table.symbol_name(LE, symbol).map_err(Error::damaged)?;
                    missing = Some(String::from_utf8_lossy(name).into_owned());
                }
            }
            relocations.push(Relocation { address: entry.r_offset(LE), target, missing, bytes });
        }
    }
    Ok(relocations)
}

fn symbols(file: &ElfFile64<'_, LE>) -> Result<Vec<Symbol>> {
    let exported = file.dynamic_symbols().map(|symbol| (symbol, true));
    let local = file.symbols().filter(|symbol| symbol.is_local()).map(|symbol| (symbol, false));
    let mut symbols = Vec::new();
    for (symbol, exported) in exported.chain(local) {
        let kind = match symbol.kind() {
            _ if symbol.is_undefined() => SymbolKind::Undefined,
            object::SymbolKind::Text => SymbolKind::Function,
            object::SymbolKind::Data => SymbolKind::Data,
            _ => continue,
        };
        let name = symbol.name().map_err(Error::damaged)?.to_owned();
        symbols.push(Symbol {
            name,
            address: symbol.address(),
            size: symbol.size(),
            kind,
            exported,
        });
    }
    Ok(symbols)
}
