//! The memory layouts that kernels and the host runtime agree on. Only a runtime needs these.
//!
//! Code objects are stored, so a change here needs a new [`VERSION`], and the runtime has to keep
//! reading the old one.

use bytemuck::{Pod, Zeroable};

/// The version of these conventions, which is the version of the code object's manifest.
pub const VERSION: u32 = 2;

/// An exported static that gives away where a code object was loaded.
pub const ANCHOR_SYMBOL: &str = "__wavesmith_anchor";

/// The first argument of every `#[kernel]`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Context {
    /// The device address of the stream's [`StreamRecord`].
    pub record: u64,
    /// Any number that tells the host which kernel of which module this is.
    pub tag: u32,
    /// The bytes of dynamic LDS. HIP passes this itself only from 6.1 on.
    pub dynamic_lds_bytes: u32,
}

/// Device memory through which the kernels of one stream report to the host. It starts as zeros,
/// but for `log_capacity`.
///
/// Words of 64 bits follow it: [`PANIC_WORDS`] for a panic's message, then the log. A log entry is
/// a word with the entry's length in its low half and the [`Context::tag`] in its high half, then
/// [`value`]s to display. A zero word ends the log early.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StreamRecord {
    /// Non-zero once a work-item has panicked. The first to swap it in writes `fault`.
    pub faulted: u32,
    /// The words that the log has room for.
    pub log_capacity: u32,
    /// The first panic.
    pub fault: Fault,
    /// The words that kernels have asked of the log, whether or not they fitted.
    pub log_len: u64,
    /// The messages that did not fit.
    pub dropped: u64,
}

/// The words that are kept for a panic's message. The rest of a longer one is lost.
pub const PANIC_WORDS: usize = 1024;

/// How a printed value is sent: a [`header`](value::header) word, then what its kind says.
///
/// A scalar has its size in bytes in bits 16 to 31 of the header. Up to four bytes take the place
/// of the count, and more follow in one or two words, the low one first.
pub mod value {
    /// An unsigned integer.
    pub const UNSIGNED: u16 = 1;
    /// A signed integer.
    pub const SIGNED: u16 = 2;
    /// An `f32` or `f64`.
    pub const FLOAT: u16 = 3;
    /// A `bool`.
    pub const BOOL: u16 = 4;
    /// A `char`.
    pub const CHAR: u16 = 5;
    /// An address.
    pub const POINTER: u16 = 6;
    /// `count` bytes of UTF-8, padded to a word.
    pub const TEXT: u16 = 7;
    /// The device address and length of a Rust format string that names its arguments by number,
    /// then `count` values.
    pub const MESSAGE: u16 = 8;
    /// The `count` values of an array or slice.
    pub const LIST: u16 = 9;
    /// The `count` values of a tuple.
    pub const TUPLE: u16 = 10;
    /// No value, or one.
    pub const OPTION: u16 = 11;
    /// A start and an end.
    pub const RANGE: u16 = 12;
    /// A real and an imaginary part.
    pub const COMPLEX: u16 = 13;
    /// x, y and z.
    pub const DIM3: u16 = 14;
    /// The device address of `count` bytes of UTF-8 in the code object.
    pub const CONSTANT_TEXT: u16 = 15;
    /// A word of [`options`], then the value that they are for. `count` is the letter that names
    /// the trait in a format, or a space for `Display`.
    pub const OPTIONS: u16 = 16;
    /// The start of what a `Debug` builder of this [`shape`] writes. A struct's or tuple's name
    /// follows, and then each [`PART`].
    pub const OPEN: u16 = 17;
    /// A field's name if `count` is 1, then the values that make up a field, entry, key or value.
    pub const PART: u16 = 18;
    /// The end of the last [`OPEN`]. `count` is 1 if parts were left out.
    pub const CLOSE: u16 = 19;

    /// The `count` of an [`OPEN`].
    pub mod shape {
        /// `Name { a: 1 }`
        pub const STRUCT: u32 = 0;
        /// `Name(1)`
        pub const TUPLE: u32 = 1;
        /// `[1]`
        pub const LIST: u32 = 2;
        /// `{1}`
        pub const SET: u32 = 3;
        /// `{1: 2}`
        pub const MAP: u32 = 4;
        /// Added for `{:#?}`.
        pub const PRETTY: u32 = 8;
    }

    /// The bits of a placeholder's options. The width is in bits 32 to 47, and the precision above.
    pub mod options {
        /// The character that fills.
        pub const FILL: u64 = (1 << 21) - 1;
        /// `+`
        pub const PLUS: u64 = 1 << 21;
        /// `#`
        pub const ALTERNATE: u64 = 1 << 23;
        /// `0`
        pub const ZEROS: u64 = 1 << 24;
        /// There is a precision.
        pub const PRECISION: u64 = 1 << 28;
        /// 0 to 3 for `<`, `>`, `^` and none.
        pub const ALIGNMENT: u64 = 3 << 29;
    }

    /// The first word of a value.
    #[inline]
    pub const fn header(kind: u16, count: u32) -> u64 {
        kind as u64 | (count as u64) << 32
    }
}

/// Where and why a work-item panicked.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fault {
    /// One of the constants of this type.
    pub kind: u32,
    /// The launch's [`Context::tag`].
    pub tag: u32,
    /// The workgroup's id.
    pub workgroup: [u32; 3],
    /// The work-item's id, ten bits per axis with x lowest.
    pub work_item: u32,
    /// The device address of a [`Location`] in the code object, or 0.
    pub location: u64,
    /// What `kind` says.
    pub details: [u64; 2],
}

impl Fault {
    /// A panic. `details` is the device address and length of its message, or zeros if it
    /// was left out.
    pub const PANIC: u32 = 0;
    /// A bad index. `details` is the index and the length.
    pub const INDEX: u32 = 1;
    /// A range that leaves its slice. `details` is the bound at fault and the length.
    pub const RANGE: u32 = 2;
    /// A range that runs backwards. `details` is its start and end.
    pub const RANGE_ORDER: u32 = 3;
    /// An abort, which has no location.
    pub const ABORT: u32 = 4;
    /// A panic whose message follows the record, as [`value`]s. `details` is the number of their
    /// words, which may exceed [`PANIC_WORDS`], and 1 if the kernel left the message unfinished.
    pub const FORMATTED: u32 = 5;
}

/// A source position, as the device compiler lays out `core::panic::Location`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Location {
    /// The address of the file name. In the code object's file it is a relocation.
    pub file: u64,
    /// The length of the file name.
    pub file_len: u64,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}
