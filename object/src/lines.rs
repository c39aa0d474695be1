//! From an instruction's address to its source line, through DWARF.

use crate::CodeObject;
use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian};
use std::{fmt, ops::Range};

/// One source position. Inlining gives an instruction several.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The source file.
    pub file: String,
    /// The line, counted from 1; 0 if the compiler merged several.
    pub line: u32,
    /// The column, counted from 1; 0 if unknown.
    pub column: u32,
}

impl Frame {
    /// What the builder puts in place of the folder of `core` and of Wavesmith's own crates.
    pub const LIBRARY_PREFIX: &str = "/library";

    fn new(location: &addr2line::Location<'_>) -> Option<Self> {
        Some(Self {
            file: location.file?.to_owned(),
            line: location.line.unwrap_or(0),
            column: location.column.unwrap_or(0),
        })
    }

    /// Whether it is a known line of the author's own code.
    #[doc(hidden)]
    pub fn is_own(&self) -> bool {
        self.line != 0 && !self.is_library()
    }

    fn is_library(&self) -> bool {
        self.file.starts_with(Self::LIBRARY_PREFIX) || self.file.starts_with("/usr/")
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The source lines of a code object. Missing or damaged debug information gives no frames.
pub struct Lines<'a>(Option<addr2line::Context<EndianSlice<'a, LittleEndian>>>);

impl<'a> Lines<'a> {
    pub(crate) fn new(object: &'a CodeObject) -> Self {
        let dwarf = Dwarf::load(|section| {
            let bytes = object.section(section.name()).unwrap_or_default();
            Ok::<_, ()>(EndianSlice::new(bytes, LittleEndian))
        });
        Self(dwarf.ok().and_then(|dwarf| addr2line::Context::from_dwarf(dwarf).ok()))
    }

    /// The positions of the instruction at an image address, innermost first.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        let mut frames = Vec::new();
        let found = self.0.as_ref().map(|context| context.find_frames(address).skip_all_loads());
        if let Some(Ok(mut found)) = found {
            while let Ok(Some(frame)) = found.next() {
                frames.extend(frame.location.as_ref().and_then(Frame::new));
            }
        }
        frames
    }

    /// The position to show a user: the innermost one in their own code.
    pub fn user_frame(&self, address: u64) -> Option<Frame> {
        let frames = self.frames(address);
        let own = frames.iter().find(|frame| frame.is_own());
        own.or(frames.last()).cloned()
    }

    /// Whether an instruction works on a library's own variables: it is in `core`'s sorting or
    /// formatting, or in a function of a library that was not inlined into a user's.
    #[doc(hidden)]
    pub fn is_in_library(&self, address: u64) -> bool {
        const PARTS: [&str; 4] = ["/slice/sort/", "/slice/rotate.rs", "/src/fmt/", "/flt2dec/"];
        let frames = self.frames(address);
        let inner = Vec::from_iter(frames.iter().take_while(|frame| frame.is_library()));
        !inner.is_empty() && inner.len() == frames.len()
            || inner.iter().any(|frame| PARTS.iter().any(|part| frame.file.contains(part)))
    }

    /// Each run of instructions that shares its innermost position.
    pub fn rows(&self) -> impl Iterator<Item = (Range<u64>, Frame)> {
        let rows = self.0.iter().flat_map(|context| context.find_location_range(0, u64::MAX));
        rows.flatten().filter_map(|(start, len, location)| {
            Some((start..start.saturating_add(len), Frame::new(&location)?))
        })
    }
}
