//! The host's stand-ins for statics in GPU memory.

use super::not_on_a_gpu;

pub(crate) struct SymbolName(&'static str);

impl SymbolName {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self(name)
    }

    pub(crate) fn get(&self) -> &'static str {
        self.0
    }
}

gpu_only! {
    fn global(*mut u8) -> *mut u8;
}
