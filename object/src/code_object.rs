//! Reading and checking a linked code object.

use crate::error::{Error, Result};
use crate::kernel::Metadata;
use crate::{Arch, Descriptor, Image, Kernel, Lines, Manifest, Signature, Symbol, ptx};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{LittleEndian as LE, Object, ObjectSection, elf};
use std::{collections::HashMap, fmt, sync::Arc};

const ELFOSABI_AMDGPU_HSA: u8 = 64;
const NT_AMDGPU_METADATA: u32 = 32;
/// The most bytes of arguments that one kernel may have.
const MAX_KERNARG_BYTES: u32 = 1 << 20;

/// A linked AMD GPU code object (`.hsaco`), version 3 to 6, with every offset in it checked.
///
/// For an NVIDIA GPU it is PTX text, which has no image, sections or lines.
#[derive(Clone)]
pub struct CodeObject {
    bytes: Arc<[u8]>,
    arch: Arch,
    version: u32,
    image: Image,
    kernels: Vec<Kernel>,
    manifest: Option<Manifest>,
}

impl CodeObject {
    /// Reads a code object, keeping a copy of its bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if ptx::is_ptx(bytes) {
            let ptx::Ptx { arch, kernels, statics, manifest } = ptx::parse(bytes)?;
            let image = Image::of_symbols(statics);
            let object = Self { bytes: bytes.into(), arch, version: 0, image, kernels, manifest };
            return object.check_signatures().map(|()| object);
        }
        let (arch, version) = identify(bytes)?;
        let file = ElfFile64::<LE>::parse(bytes).map_err(Error::damaged)?;
        // HIP takes no length and trusts the section table, so every section must be whole.
        for section in file.sections() {
            section.data().map_err(Error::damaged)?;
        }
        let image = Image::parse(&file)?;
        let manifest = file
            .section_by_name(Manifest::SECTION)
            .map(|section| Manifest::parse(section.data().map_err(Error::damaged)?))
            .transpose()?;
        let mut kernels = kernels(&file)?;
        // A library has thousands of kernels.
        let symbols: HashMap<_, _> =
            image.symbols().iter().rev().map(|it| (&*it.name, it)).collect();
        for kernel in &mut kernels {
            kernel.descriptor =
                descriptor(kernel, symbols.get(&*kernel.symbol).copied(), &image, bytes)?;
            check_arguments(kernel)?;
        }
        let object = Self { bytes: bytes.into(), arch, version, image, kernels, manifest };
        object.check_signatures()?;
        Ok(object)
    }

    /// The architecture that a code object runs on, read from its header alone.
    pub fn arch_of(bytes: &[u8]) -> Result<Arch> {
        if ptx::is_ptx(bytes) { ptx::arch(bytes) } else { Ok(identify(bytes)?.0) }
    }

    /// The file's bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The architecture that it runs on.
    pub fn arch(&self) -> Arch {
        self.arch
    }

    /// The code object version: 3 to 6, or 0 for PTX.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Its kernels.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The kernel of that name, or an error that lists the ones there are.
    pub fn kernel(&self, name: &str) -> Result<&Kernel> {
        const LISTED: usize = 40;
        self.kernels.iter().find(|kernel| kernel.name == name).ok_or_else(|| {
            let names: Vec<_> = self.kernels.iter().take(LISTED).map(|k| k.name.as_str()).collect();
            let available = match self.kernels.len() {
                0 => "no kernels".to_owned(),
                1..=LISTED => names.join(", "),
                count => format!("{} and {} more", names.join(", "), count - LISTED),
            };
            Error::UnknownKernel { name: name.to_owned(), available }
        })
    }

    /// The builder's record, if Wavesmith built it.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// The Rust signature of a kernel, if it was declared with `#[kernel]`.
    pub fn signature(&self, kernel: &str) -> Option<&Signature> {
        self.manifest()?.signatures.iter().find(|signature| signature.name == kernel)
    }

    /// Its segments and symbols.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The image as it is in GPU memory when loaded at `base`, relocations applied.
    pub fn load_at(&self, base: u64) -> Vec<u8> {
        self.image.load(&self.bytes, base)
    }

    /// The file's contents for `len` bytes at an image address, before relocation.
    pub fn read(&self, address: u64, len: u64) -> Option<&[u8]> {
        self.bytes.get(self.image.file_range(address, len)?)
    }

    /// The image address that the pointer stored at `address` is relocated to.
    pub fn read_pointer(&self, address: u64) -> Option<u64> {
        self.image.pointer_at(address)
    }

    /// The contents of an ELF section.
    pub fn section(&self, name: &str) -> Option<&[u8]> {
        ElfFile64::<LE>::parse(self.bytes()).ok()?.section_by_name(name)?.data().ok()
    }

    /// Its table of source lines, which is empty without debug information.
    pub fn lines(&self) -> Lines<'_> {
        Lines::new(self)
    }

    fn check_signatures(&self) -> Result<()> {
        for signature in self.manifest.iter().flat_map(|manifest| &manifest.signatures) {
            let arguments = self.kernel(&signature.name).map(|k| k.explicit_arguments().count());
            if arguments.ok() != Some(signature.parameters.len() + 1) {
                let name = &signature.name;
                return Err(Error::Damaged(format!("`{name}` does not match its signature")));
            }
        }
        Ok(())
    }
}

impl fmt::Debug for CodeObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<_> = self.kernels.iter().map(|kernel| &kernel.name).collect();
        f.debug_struct("CodeObject").field("arch", &self.arch).field("kernels", &kernels).finish()
    }
}

fn identify(bytes: &[u8]) -> Result<(Arch, u32)> {
    if !bytes.starts_with(&elf::ELFMAG) {
        let cause = if bytes.is_empty() { "the file is empty" } else { "it is not an ELF file" };
        return Err(Error::Foreign(cause.into()));
    }
    let header = elf::FileHeader64::<LE>::parse(bytes).map_err(Error::damaged)?;
    if header.e_machine(LE) != elf::EM_AMDGPU || header.e_ident.os_abi != ELFOSABI_AMDGPU_HSA {
        return Err(Error::Foreign("it is an ELF file for another processor or system".into()));
    }
    if header.e_type(LE) != elf::ET_DYN {
        return Err(Error::Foreign("it has not been linked".into()));
    }
    let version = u32::from(header.e_ident.abi_version) + 2;
    if !(3..=6).contains(&version) {
        return Err(Error::Unsupported(format!(
            "it is version {version}; rebuild it with `-mcode-object-version=5`"
        )));
    }
    let machine = header.e_flags(LE) as u8;
    let arch = Arch::from_elf_machine(machine).ok_or_else(|| {
        Error::Unsupported(format!(
            "it is for an unknown architecture (ELF machine {machine:#x}); rebuild it for one of {}",
            Arch::names()
        ))
    })?;
    Ok((arch, version))
}

/// The kernels of every metadata note. Objects that were linked together each bring their own.
fn kernels(file: &ElfFile64<'_, LE>) -> Result<Vec<Kernel>> {
    let mut kernels = None;
    for section in file.elf_section_table().iter() {
        let Some(mut notes) = section.notes(LE, file.data()).map_err(Error::damaged)? else {
            continue;
        };
        while let Some(note) = notes.next().map_err(Error::damaged)? {
            if note.name() == b"AMDGPU" && note.n_type(LE) == NT_AMDGPU_METADATA {
                let metadata: Metadata = rmp_serde::from_slice(note.desc())
                    .map_err(|cause| Error::Damaged(format!("in its kernel metadata, {cause}")))?;
                kernels.get_or_insert_with(Vec::new).extend(metadata.kernels);
            }
        }
    }
    kernels.ok_or_else(|| Error::damaged("it has no kernel metadata"))
}

fn descriptor(
    kernel: &Kernel,
    symbol: Option<&Symbol>,
    image: &Image,
    file: &[u8],
) -> Result<Descriptor> {
    let found = symbol.and_then(|symbol| {
        let bytes = file.get(image.file_range(symbol.address, 64)?)?;
        let descriptor = Descriptor::parse(symbol.address, bytes.try_into().ok()?);
        let mut code = image.segments().iter().filter(|segment| segment.executable);
        code.any(|segment| segment.addresses.contains(&descriptor.entry)).then_some(descriptor)
    });
    found.ok_or_else(|| {
        Error::Damaged(format!("kernel `{}` has no descriptor or code", kernel.name))
    })
}

fn check_arguments(kernel: &Kernel) -> Result<()> {
    let size = kernel.kernarg_bytes;
    if size > MAX_KERNARG_BYTES {
        return Err(Error::Unsupported(format!(
            "kernel `{}` has over 1 MiB of arguments; pass large values in buffers",
            kernel.name
        )));
    }
    if kernel.arguments.iter().any(|argument| argument.offset.saturating_add(argument.size) > size)
    {
        let name = &kernel.name;
        return Err(Error::Damaged(format!("an argument of `{name}` lies outside its segment")));
    }
    Ok(())
}
