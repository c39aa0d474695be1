//! Statics that the host reads and writes.

/// Takes no room, so that a symbol is exactly its value.
pub(crate) struct SymbolName;

impl SymbolName {
    pub(crate) const fn new(_: &'static str) -> Self {
        Self
    }

    #[inline]
    pub(crate) fn get(&self) -> &'static str {
        ""
    }
}

#[inline]
pub(crate) fn global(address: *mut u8) -> *mut u8 {
    address
}
