//! What a kernel accepts: its arguments, their types, and its grids.

mod argument;
mod limits;
mod types;

pub use argument::Argument;

use crate::{CodeObject, Properties};
use limits::Limits;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{collections::HashMap, ops::Range};
use wavesmith_device::launch::{self as typed, Held, KernelId, MemoryUse};
use wavesmith_object::Signature;

/// What a launch needs to know of one kernel.
pub(crate) struct Entry {
    pub(crate) index: usize,
    pub(crate) tag: u32,
    pub(crate) signature: Option<Signature>,
    pub(crate) limits: Limits,
    /// Where the context goes, if it is a `#[kernel]`.
    pub(crate) context: Option<Range<usize>>,
    /// Where the caller's arguments go.
    pub(crate) slots: Vec<Slot>,
    pub(crate) segment_bytes: usize,
    /// The host's types that were last found to agree. They are constants, so the address says.
    agreed: AtomicPtr<Held>,
}

pub(crate) struct Slot {
    pub(crate) bytes: Range<usize>,
    is_pointer: bool,
}

impl Entry {
    pub(crate) fn all(
        object: &CodeObject,
        first_tag: u32,
        device: &Properties,
    ) -> HashMap<String, Self> {
        let signatures = object.manifest().into_iter().flat_map(|manifest| &manifest.signatures);
        let signatures: HashMap<_, _> = signatures.map(|it| (&it.name, it)).collect();
        let entries = object.kernels().iter().enumerate().map(|(index, kernel)| {
            let signature = signatures.get(&kernel.name).copied();
            let mut slots = kernel.explicit_arguments().map(|argument| Slot {
                bytes: argument.offset as usize..(argument.offset + argument.size) as usize,
                is_pointer: argument.kind == "global_buffer",
            });
            let ends = kernel.explicit_arguments().map(|it| (it.offset + it.size) as usize);
            let entry = Self {
                index,
                tag: first_tag + index as u32,
                signature: signature.cloned(),
                limits: Limits::new(kernel, signature, device),
                context: signature.and_then(|_| slots.next()).map(|slot| slot.bytes),
                slots: slots.collect(),
                segment_bytes: ends.max().unwrap_or(0),
                agreed: AtomicPtr::default(),
            };
            (kernel.name.clone(), entry)
        });
        entries.collect()
    }

    /// Whether this is the kernel that the host means, with the types that the host means.
    pub(crate) fn check_types(
        &self,
        kernel: KernelId,
        arguments: &[typed::Argument<'_>],
    ) -> Result<(), String> {
        let signature = self.signature.as_ref().filter(|it| it.fingerprint == kernel.fingerprint);
        let (Some(signature), types) = (signature, kernel.types()) else {
            let problem = "the module's kernel of that name has another signature; load the \
                           module of this kernel's own crate, built from the same source";
            return Err(problem.into());
        };
        let has_agreed = self.agreed.load(Relaxed).cast_const() == types.as_ptr();
        for (index, (host, parameter)) in types.iter().zip(&signature.parameters).enumerate() {
            let blame = |problem| format!("{} {problem}", self.argument_name(index));
            if let Some(element) = parameter.element.as_ref().filter(|_| !has_agreed) {
                types::compare(host, element).map_err(blame)?;
            }
            if let Some(argument) = arguments.get(index) {
                types::check_alignment(host, parameter, argument).map_err(blame)?;
            }
        }
        self.agreed.store(types.as_ptr().cast_mut(), Relaxed);
        Ok(())
    }

    /// How errors name an argument.
    pub(crate) fn argument_name(&self, index: usize) -> String {
        match self.signature.as_ref().and_then(|signature| signature.parameters.get(index)) {
            Some(it) => format!("argument {} (`{}: {}`)", index + 1, it.name, it.type_name),
            None => format!("argument {}", index + 1),
        }
    }
}

/// An argument of either kind of launch.
pub(crate) trait Pack {
    fn memory(&self) -> Option<MemoryUse<'_>>;

    /// Writes argument `index` of `entry` to its slot, or says why it does not fit.
    fn pack(&self, entry: &Entry, index: usize, slot: &mut [u8]) -> Result<(), String>;
}

pub(crate) fn expect_size(slot: &[u8], given: usize) -> Result<(), String> {
    if given != slot.len() {
        return Err(format!("takes {} bytes, but was given {given}", slot.len()));
    }
    Ok(())
}

impl Pack for typed::Argument<'_> {
    fn memory(&self) -> Option<MemoryUse<'_>> {
        self.memory()
    }

    fn pack(&self, _: &Entry, _: usize, slot: &mut [u8]) -> Result<(), String> {
        expect_size(slot, self.bytes().len())?;
        // SAFETY: the sizes are equal. The copy may carry uninitialised padding; the compiler has
        // to assume that the assembly block wrote the slot, which makes it initialised again.
        unsafe {
            slot.as_mut_ptr().copy_from_nonoverlapping(self.bytes().cast(), slot.len());
            std::arch::asm!("/* {} */", in(reg) slot.as_mut_ptr(), options(nostack, preserves_flags));
        }
        Ok(())
    }
}
