//! The arguments of a launch by name.

use super::{Entry, Pack, expect_size};
use crate::transfer::Operand;
use crate::{Element, Memory, MemoryMut};
use wavesmith_device::launch::MemoryUse;
use wavesmith_object::ParameterKind;

/// One argument of [`Module::launch_by_name`](crate::Module::launch_by_name).
///
/// A buffer becomes what the kernel takes there: an address, or for a `#[kernel]`'s slice an
/// address and a length, counted in the kernel's elements.
pub struct Argument<'a>(Kind<'a>);

enum Kind<'a> {
    Bytes(&'a [u8]),
    Memory(Operand<'a>),
}

impl<'a> Argument<'a> {
    /// A scalar or a struct.
    pub fn value<T: Element>(value: &'a T) -> Self {
        Self::bytes(bytemuck::bytes_of(value))
    }

    /// A value given as its bytes.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self(Kind::Bytes(bytes))
    }

    /// A buffer that is only read.
    pub fn memory<T>(buffer: &'a (impl Memory<T> + ?Sized)) -> Self {
        Self(Kind::Memory(Operand::reading(buffer)))
    }

    /// A buffer that may be written.
    pub fn memory_mut<T>(buffer: &'a mut (impl MemoryMut<T> + ?Sized)) -> Self {
        Self(Kind::Memory(Operand::writing(buffer)))
    }

    pub(crate) fn operand(&self) -> Option<Operand<'a>> {
        match self.0 {
            Kind::Bytes(_) => None,
            Kind::Memory(operand) => Some(operand),
        }
    }
}

impl Pack for Argument<'_> {
    fn memory(&self) -> Option<MemoryUse<'_>> {
        self.operand()?.memory()
    }

    fn pack(&self, entry: &Entry, index: usize, slot: &mut [u8]) -> Result<(), String> {
        use ParameterKind::{MutableSlice, Pointer, Slice, Value};
        let parameter = entry.signature.as_ref().map(|signature| &signature.parameters[index]);
        let foreign = if entry.slots[index].is_pointer { Pointer } else { Value };
        let kind = parameter.map_or(foreign, |parameter| parameter.kind);
        let mut write =
            |bytes: &[u8]| expect_size(slot, bytes.len()).map(|()| slot.copy_from_slice(bytes));
        match (&self.0, kind) {
            (Kind::Bytes(_), Slice | MutableSlice) => {
                Err("takes a buffer, but was given a value".into())
            }
            (Kind::Bytes(bytes), _) => write(bytes),
            (Kind::Memory(buffer), Pointer) => write(&buffer.address.to_le_bytes()),
            (Kind::Memory(buffer), MutableSlice)
                if !buffer.memory().is_some_and(|it| it.writes) =>
            {
                Err("is written, but was given a buffer for reading only".into())
            }
            (Kind::Memory(buffer), Slice | MutableSlice) => {
                let size = parameter.map_or(1, |it| u64::from(it.element_bytes).max(1));
                if !buffer.bytes.is_multiple_of(size) {
                    let bytes = buffer.bytes;
                    return Err(format!("has {size}-byte elements, but was given {bytes} bytes"));
                }
                // An empty slice still needs an address that is aligned for the kernel's type.
                let address = if buffer.bytes == 0 { size } else { buffer.address };
                write(bytemuck::bytes_of(&[address, buffer.bytes / size]))
            }
            (Kind::Memory(_), Value) => Err("takes a value, but was given a buffer".into()),
            (Kind::Memory(_), _) => {
                Err("is a view, which a buffer alone cannot describe; use the typed launch".into())
            }
        }
    }
}
