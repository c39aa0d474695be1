//! Types and sizes, written out for the link stage to put in the code object's manifest.

use crate::abi;
use crate::arch::Held;

#[derive(Debug, Clone, Copy)]
pub(crate) struct TypeName(&'static str);

impl TypeName {
    pub(crate) const fn of<T>() -> Self {
        Self(core::any::type_name::<T>())
    }

    pub(crate) const fn get(self) -> &'static str {
        self.0
    }
}

/// Exports the types that a kernel's parameters hold, and the named sizes that it was built with.
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    ($symbol:expr, $types:expr, $sizes:expr) => {
        const _: () = {
            const LEN: usize = $crate::__expansion::Record::<0>::new($types, $sizes).len;
            #[unsafe(export_name = $symbol)]
            static RECORD: [u8; LEN] = $crate::__expansion::Record::new($types, $sizes).bytes;
        };
    };
}

/// The version; each type's size, alignment, name and fields; then each size and its name.
/// Numbers have 64 bits, and a zero byte ends a text.
pub struct Record<const LEN: usize> {
    /// The record, if there is room for it.
    pub bytes: [u8; LEN],
    /// The room that it needs.
    pub len: usize,
}

impl<const LEN: usize> Record<LEN> {
    /// Writes it, or with a `LEN` of 0 measures it.
    pub const fn new(mut types: &[Held], mut sizes: &[(&str, usize)]) -> Self {
        let mut record = Self { bytes: [0; LEN], len: 0 };
        record.number(abi::VERSION as usize);
        while let [held, rest @ ..] = types {
            record.number(held.bytes);
            record.number(held.align);
            record.text(held.name.get());
            record.text(held.fields);
            types = rest;
        }
        while let [(name, size), rest @ ..] = sizes {
            record.number(*size);
            record.text(name);
            sizes = rest;
        }
        record
    }

    const fn push(&mut self, bytes: &[u8]) {
        if LEN > 0 {
            // SAFETY: the assertion keeps the copy within the array. Slicing is slow to evaluate.
            unsafe {
                assert!(self.len + bytes.len() <= LEN);
                self.bytes.as_mut_ptr().add(self.len).copy_from(bytes.as_ptr(), bytes.len());
            }
        }
        self.len += bytes.len();
    }

    const fn number(&mut self, number: usize) {
        self.push(&(number as u64).to_le_bytes());
    }

    const fn text(&mut self, text: &str) {
        self.push(text.as_bytes());
        self.len += 1;
    }
}
