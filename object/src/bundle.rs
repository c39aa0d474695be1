//! Clang's offload bundles, alone or in the `.hip_fatbin` section of a program or a library.

use crate::error::{Error, Result};
use crate::{Arch, CodeObject};
use object::read::elf::ElfFile64;
use object::{LittleEndian as LE, Object, ObjectSection, elf};
use std::borrow::Cow;
use std::io::Read;

const PLAIN: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED: &[u8] = b"CCOB";
const MAX_ENTRIES: u64 = 1024;
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

/// A code object among others, not yet read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Bundled<'a> {
    /// Its processor and features, such as `gfx90a:xnack-`.
    pub target: String,
    /// What [`CodeObject::parse`] takes.
    pub bytes: Cow<'a, [u8]>,
}

/// Gives the bytes at an offset and of a length, if there are so many.
trait Source<'a>: Fn(u64, u64) -> Option<&'a [u8]> {
    fn number(&self, offset: u64, len: u64) -> Result<u64> {
        let bytes = self(offset, len).ok_or_else(cut)?;
        Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

impl<'a, F: Fn(u64, u64) -> Option<&'a [u8]>> Source<'a> for F {}

fn source<'a>(bytes: &'a [u8]) -> impl Source<'a> {
    move |offset: u64, len: u64| bytes.get(offset as usize..)?.get(..len as usize)
}

fn cut() -> Error {
    Error::damaged("an offload bundle is cut short")
}

impl<'a> Bundled<'a> {
    /// The code objects in a bundle, a program or a library, whose targets are `wanted`. A bare code
    /// object gives itself.
    pub fn all(file: &'a [u8], mut wanted: impl FnMut(&str) -> bool) -> Result<Vec<Self>> {
        let host = ElfFile64::<LE>::parse(file).ok();
        let mut rest = match host.filter(|it| it.elf_header().e_machine.get(LE) != elf::EM_AMDGPU) {
            Some(host) => {
                let none = || {
                    Error::Foreign(
                        "it is an ELF file for another processor, with no HIP kernels".into(),
                    )
                };
                host.section_by_name(".hip_fatbin")
                    .ok_or_else(none)?
                    .data()
                    .map_err(Error::damaged)?
            }
            None if Self::is_bundle(file) => file,
            None => {
                let target = CodeObject::arch_of(file)?.name().to_owned();
                return Ok(Vec::from_iter(
                    wanted(&target).then(|| Self { target, bytes: file.into() }),
                ));
            }
        };
        let mut found = Vec::new();
        // Each source file brings a bundle of its own, after some padding.
        while let Some(start) = (0..rest.len()).find(|&start| Self::is_bundle(&rest[start..])) {
            rest = &rest[start..];
            if rest.starts_with(PLAIN) {
                let (entries, len) = table(&source(rest))?;
                found.extend(Self::pick(rest, entries, &mut wanted)?);
                rest = rest.get(len as usize..).ok_or_else(cut)?;
            } else {
                let bytes = unpack(&mut rest)?;
                let picked = Bundled::pick(&bytes, table(&source(&bytes))?.0, &mut wanted)?;
                found.extend(
                    picked.into_iter().map(|it| Self { bytes: it.bytes.into_owned().into(), ..it }),
                );
            }
        }
        Ok(found)
    }

    fn is_bundle(bytes: &[u8]) -> bool {
        bytes.starts_with(PLAIN) || bytes.starts_with(COMPRESSED)
    }

    fn pick(
        bundle: &'a [u8],
        entries: Vec<Entry>,
        wanted: &mut impl FnMut(&str) -> bool,
    ) -> Result<Vec<Self>> {
        let entries = entries.into_iter().filter(|entry| wanted(&entry.target));
        let read = |Entry { target, offset, len }| {
            Ok(Self { target, bytes: source(bundle)(offset, len).ok_or_else(cut)?.into() })
        };
        entries.map(read).collect()
    }

    /// The length of a bundle or a code object that HIP is given by its address alone. `read` gives
    /// the bytes at an offset and of a length, and is only asked for what the headers say is there.
    #[doc(hidden)]
    pub fn measure(read: impl Fn(u64, u64) -> Option<&'a [u8]>) -> Result<u64> {
        match read(0, 4).ok_or_else(cut)? {
            b"\x7fELF" => Ok(read
                .number(0x28, 8)?
                .saturating_add(read.number(0x3a, 2)? * read.number(0x3c, 2)?)),
            COMPRESSED => match read.number(4, 2)? {
                2 => read.number(8, 4),
                3 => read.number(8, 8),
                version => Err(unknown_version(version)),
            },
            _ => Ok(table(&read)?.1),
        }
    }

    /// Its architecture, if that is in the table.
    pub fn arch(&self) -> Option<Arch> {
        self.target.parse().ok()
    }
}

struct Entry {
    target: String,
    offset: u64,
    len: u64,
}

/// The AMD GPU entries of a plain bundle, and its length.
fn table<'a>(read: &impl Source<'a>) -> Result<(Vec<Entry>, u64)> {
    if read(0, PLAIN.len() as u64) != Some(PLAIN) {
        return Err(Error::Foreign("it is neither an ELF file nor an offload bundle".into()));
    }
    let count = read.number(24, 8)?;
    if count > MAX_ENTRIES {
        return Err(Error::damaged(format!("an offload bundle claims {count} entries")));
    }
    let (mut entries, mut at, mut end) = (Vec::new(), 32, 0);
    for _ in 0..count {
        let (offset, len, name_len) =
            (read.number(at, 8)?, read.number(at + 8, 8)?, read.number(at + 16, 4)?);
        let name = String::from_utf8_lossy(read(at + 24, name_len).ok_or_else(cut)?);
        if let Some(start) = name.find("-gfx").filter(|_| len != 0) {
            entries.push(Entry { target: name[start + 1..].to_owned(), offset, len });
        }
        (at, end) = (at + 24 + name_len, offset.saturating_add(len).max(end));
    }
    Ok((entries, end.max(at)))
}

fn unknown_version(version: u64) -> Error {
    Error::Unsupported(format!(
        "it is a compressed bundle of version {version}; rebuild it with `--no-offload-compress`"
    ))
}

/// Takes a compressed bundle from the start of `rest`.
fn unpack(rest: &mut &[u8]) -> Result<Vec<u8>> {
    let read = source(rest);
    let (header, total, len) = match read.number(4, 2)? {
        1 => (20, None, read.number(8, 4)?),
        2 => (24, Some(read.number(8, 4)?), read.number(12, 4)?),
        3 => (32, Some(read.number(8, 8)?), read.number(16, 8)?),
        version => return Err(unknown_version(version)),
    };
    if len > MAX_UNPACKED_BYTES {
        return Err(Error::Unsupported(
            "an offload bundle unpacks to over 4 GiB; build it for fewer GPUs".into(),
        ));
    }
    let end = total.map_or(rest.len(), |total| total as usize);
    let mut packed = rest.get(header..end).ok_or_else(cut)?;
    let mut bytes = Vec::new();
    if read.number(6, 2)? == 0 {
        let unpacked =
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, len as usize);
        bytes = unpacked.map_err(Error::damaged)?;
    } else {
        let decoder =
            ruzstd::decoding::StreamingDecoder::new(&mut packed).map_err(Error::damaged)?;
        decoder.take(len).read_to_end(&mut bytes).map_err(Error::damaged)?;
    }
    // Version 1 does not say where it ends, so the search for the next goes on inside it.
    *rest = &rest[if total.is_some() { end } else { header }..];
    if bytes.len() as u64 == len { Ok(bytes) } else { Err(cut()) }
}
