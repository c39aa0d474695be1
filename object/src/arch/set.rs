//! The architectures of some code objects, known while the program is compiled.

use super::Arch;

/// The low byte of an ELF header's `e_flags`.
const MACHINE_OFFSET: usize = 48;

/// A bit for each ELF machine. PTX text has none, and is left out.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct ArchSet(u128);

impl ArchSet {
    /// Reads each object's header.
    pub const fn of_objects(mut objects: &[&[u8]]) -> Self {
        let mut machines = 0;
        while let [object, rest @ ..] = objects {
            if matches!(object, [0x7f, b'E', b'L', b'F', ..]) && object.len() > MACHINE_OFFSET {
                machines |= 1_u128.unbounded_shl(object[MACHINE_OFFSET] as u32);
            }
            objects = rest;
        }
        Self(machines)
    }

    /// Whether one of the objects runs on an AMD GPU of that architecture.
    pub fn has_code_for(self, arch: Arch) -> bool {
        let has = |code: Arch| self.0 >> code.0.elf_machine & 1 != 0;
        has(arch) || arch.generic().is_some_and(has)
    }
}
