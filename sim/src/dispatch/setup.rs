//! What the runtime and the command processor set up for a launch: arguments and first registers.

use crate::code::{Function, Program};
use crate::error::{Error, Result};
use crate::isa::registers::{EXEC, Registers, TTMP, V0};
use crate::isa::syntax::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::launch::MOST_PADDING;
use crate::levels::Levels;
use crate::memory::{self, Allocation};
use crate::services::Services;
use crate::{Launch, MemoryKind, Module, Options};
use std::sync::Arc;
use wavesmith_object::{Family, Kernel};

/// The stack that HIP gives a kernel whose own need is unknown.
const DYNAMIC_STACK_BYTES: u32 = 1024;
const MAX_SCRATCH_BYTES: u32 = 256 << 10;
const PACKET_BYTES: usize = 64;
/// The base in the buffer descriptor through which gfx10, and gfx9 up to gfx90a, reach scratch.
pub(crate) const SCRATCH_BUFFER: u64 = 0x5c7a_0000_0000;

/// Everything about a launch that stays the same while it runs.
pub(crate) struct Dispatch<'a> {
    pub(crate) program: &'a Program,
    pub(crate) kernel: &'a Kernel,
    pub(crate) options: &'a Options,
    pub(crate) workgroups: [u32; 3],
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) family: Family,
    pub(crate) lds_banks: u32,
    pub(crate) wave_size: u32,
    pub(crate) lds_bytes: u32,
    pub(crate) scratch_bytes: u32,
    /// The most workgroups that are resident at once.
    pub(crate) residency: u32,
    pub(crate) levels: Levels,
    pub(crate) services: Services,
    pub(crate) entry: (&'a Function, usize),
    /// The dispatch packet, then the arguments.
    segment: Arc<Allocation>,
    user_registers: Vec<u32>,
    /// The work-item id registers of each wave of a workgroup.
    ids: Vec<Vec<[u32; 64]>>,
}

/// The coordinates of the `index`th cell of a box, x first.
pub(crate) fn position(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}

impl<'a> Dispatch<'a> {
    /// Checks that a launch suits its kernel, and sets it up.
    pub(crate) fn new(
        module: &'a Module,
        launch: &Launch<'_>,
        options: &'a Options,
    ) -> Result<Self> {
        let (program, kernel) = (&module.program, module.object().kernel(launch.kernel)?);
        launch.validate(kernel, module.object().arch()).map_err(Error::InvalidLaunch)?;
        let (descriptor, name) = (&kernel.descriptor, &kernel.name);
        let is_wave32 = descriptor.properties & 1 << 10 != 0;
        let wave_size = if is_wave32 && program.object.arch().wave_size() == 32 { 32 } else { 64 };
        let stack = if kernel.uses_dynamic_stack { DYNAMIC_STACK_BYTES } else { 0 };
        let scratch_bytes = descriptor.scratch_bytes.max(stack);
        if scratch_bytes > MAX_SCRATCH_BYTES {
            return Err(Error::InvalidLaunch(format!(
                "`{name}` needs {scratch_bytes} bytes of scratch for each work-item, and the most is \
                 {MAX_SCRATCH_BYTES}; move its large arrays into buffers"
            )));
        }
        let entry = program.locate(descriptor.entry, wave_size)?;
        let entry = entry.ok_or_else(|| Error::Unloadable(format!("`{name}` has no code")))?;
        let groups: u32 = launch.workgroups.iter().product();
        let items: u32 = launch.workgroup_size.iter().product();
        let residency = if launch.is_cooperative { groups } else { options.most_resident() };
        let waves = u64::from(residency.min(groups)) * u64::from(items.div_ceil(wave_size));
        let grid = launch.is_cooperative.then_some((groups, u64::from(groups) * u64::from(items)));
        let services = Services::new(kernel, &module.heap, waves, grid)?;
        // Compilers round the last scalar load of the arguments up.
        let len =
            PACKET_BYTES + (kernel.kernarg_bytes as usize).next_multiple_of(64) + MOST_PADDING;
        let segment = memory::allocate(len as u64, MemoryKind::Arguments, false, None, 0..0)
            .ok_or_else(|| Error::InvalidLaunch("the host is out of memory".into()))?;
        let mut dispatch = Self {
            program,
            kernel,
            options,
            family: program.object.arch().family(),
            lds_banks: program.object.arch().lds_banks(),
            workgroups: launch.workgroups,
            workgroup_size: launch.workgroup_size,
            wave_size,
            lds_bytes: descriptor.lds_bytes + launch.dynamic_lds_bytes,
            scratch_bytes,
            residency,
            levels: Levels::new(&options.rules, name),
            services,
            entry,
            segment,
            user_registers: Vec::new(),
            ids: Vec::new(),
        };
        let mut bytes = dispatch.packet();
        bytes.extend(launch.arguments);
        bytes.resize(len, 0);
        dispatch.fill_hidden(&mut bytes[PACKET_BYTES..], launch.dynamic_lds_bytes);
        dispatch.segment.write(0, &bytes);
        dispatch.user_registers = dispatch.user_registers(&bytes[PACKET_BYTES..]);
        dispatch.ids = (0..dispatch.waves_per_group()).map(|wave| dispatch.ids(wave)).collect();
        Ok(dispatch)
    }

    pub(crate) fn group_count(&self) -> u32 {
        self.workgroups.iter().product()
    }

    pub(crate) fn group_items(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    pub(crate) fn waves_per_group(&self) -> u32 {
        self.group_items().div_ceil(self.wave_size)
    }

    /// The lanes of a wave that hold work-items.
    pub(crate) fn lanes(&self, wave: u32) -> u64 {
        u64::MAX >> (64 - (self.group_items() - wave * self.wave_size).min(self.wave_size))
    }

    /// The function and index of an instruction that a wave has reached.
    pub(crate) fn instruction(&self, pc: u32) -> Option<(&'a Function, usize)> {
        self.program.locate(pc.into(), self.wave_size).ok().flatten()
    }

    fn arguments_address(&self) -> u64 {
        self.segment.address + PACKET_BYTES as u64
    }

    /// An `hsa_kernel_dispatch_packet_t`.
    fn packet(&self) -> Vec<u8> {
        const KERNEL_DISPATCH: u16 = 2;
        let [x, y, z] = self.workgroup_size.map(|side| side as u16);
        let grid = [0, 1, 2].map(|axis| self.workgroups[axis] * self.workgroup_size[axis]);
        let kernel_object = self.program.base.wrapping_add(self.kernel.descriptor.address);
        let mut bytes = [KERNEL_DISPATCH, 3, x, y, z, 0].map(u16::to_le_bytes).concat();
        bytes.extend(grid.map(u32::to_le_bytes).concat());
        bytes.extend([self.scratch_bytes, self.lds_bytes].map(u32::to_le_bytes).concat());
        bytes
            .extend([kernel_object, self.arguments_address(), 0, 0].map(u64::to_le_bytes).concat());
        bytes
    }

    /// Offsets and remainders are zero.
    fn fill_hidden(&self, arguments: &mut [u8], dynamic_lds_bytes: u32) {
        for argument in self.kernel.arguments.iter().filter(|argument| argument.is_hidden()) {
            let name = &argument.kind["hidden_".len()..];
            let number = match name {
                "block_count_x" => self.workgroups[0],
                "block_count_y" => self.workgroups[1],
                "block_count_z" => self.workgroups[2],
                "group_size_x" => self.workgroup_size[0],
                "group_size_y" => self.workgroup_size[1],
                "group_size_z" => self.workgroup_size[2],
                "grid_dims" => 3,
                "dynamic_lds_size" => dynamic_lds_bytes,
                "shared_base" => (LDS_APERTURE >> 32) as u32,
                "private_base" => (SCRATCH_APERTURE >> 32) as u32,
                _ => 0,
            };
            let value = u64::from(number) | self.services.pointer(name);
            let bytes = value.to_le_bytes().into_iter().chain(std::iter::repeat(0));
            let slot = &mut arguments[argument.offset as usize..][..argument.size as usize];
            slot.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
        }
    }

    /// "Initial Kernel Execution State" in LLVM's AMDGPUUsage.
    fn user_registers(&self, arguments: &[u8]) -> Vec<u32> {
        const SWIZZLE: u32 = 1 << 31;
        const ADD_LANE: u32 = 1 << 23;
        let words = |value: u64| [value as u32, (value >> 32) as u32];
        let [low, high] = words(SCRATCH_BUFFER);
        let by_property: [&[u32]; 7] = [
            &[low, high | SWIZZLE, u32::MAX, ADD_LANE],
            &words(self.segment.address),
            &[0, 0],
            &words(self.arguments_address()),
            &[0, 0],
            &[0, 0],
            &[self.scratch_bytes],
        ];
        let descriptor = &self.kernel.descriptor;
        let enabled = (0..7).filter(|bit| descriptor.properties >> bit & 1 != 0);
        let mut registers: Vec<u32> = enabled.flat_map(|bit| by_property[bit]).copied().collect();
        let (skipped, count) = (descriptor.kernarg_preload >> 7, descriptor.kernarg_preload & 127);
        let preloaded = arguments.as_chunks().0.iter().skip(skipped.into()).take(count.into());
        registers.extend(preloaded.map(|word| u32::from_le_bytes(*word)));
        registers.resize((descriptor.rsrc2 >> 1 & 31) as usize, memory::GARBAGE);
        registers
    }

    fn ids(&self, wave: u32) -> Vec<[u32; 64]> {
        let axes = 1 + (self.kernel.descriptor.rsrc2 >> 11 & 3).min(2) as usize;
        let id = |lane: usize| position(wave * self.wave_size + lane as u32, self.workgroup_size);
        if matches!(self.family, Family::Vega | Family::Cdna1 | Family::Rdna1 | Family::Rdna2) {
            return (0..axes).map(|axis| std::array::from_fn(|lane| id(lane)[axis])).collect();
        }
        vec![std::array::from_fn(|lane| (0..axes).map(|axis| id(lane)[axis] << (10 * axis)).sum())]
    }

    /// Gives a wave the registers that it starts with; the others hold garbage.
    pub(crate) fn initialize(&self, registers: &mut Registers, group: [u32; 3], wave: u32) {
        let (rsrc1, rsrc2) = (self.kernel.descriptor.rsrc1, self.kernel.descriptor.rsrc2);
        let declared = usize::from(V0) + self.kernel.vgprs.clamp(3, 256) as usize;
        registers.reset(self.entry.0.rows.max(declared));
        registers.mode = rsrc1 >> 12 & 0xff | (rsrc1 >> 21 & 1) << 8 | (rsrc1 >> 23 & 1) << 9;
        registers.set_mask(EXEC, self.lanes(wave));
        let users = self.user_registers.len();
        registers.scalars[..users].copy_from_slice(&self.user_registers);
        let info = u32::from(wave == 0) << 31 | wave << 20 | self.waves_per_group();
        let system = [(7, group[0]), (8, group[1]), (9, group[2]), (10, info), (0, 0)];
        let enabled = system.into_iter().filter(|(bit, _)| rsrc2 >> bit & 1 != 0);
        registers.scalars[users..].iter_mut().zip(enabled).for_each(|(to, from)| *to = from.1);
        if self.family == Family::Rdna4 {
            registers.mode |= 1 << 8;
            registers.set_scalar(TTMP + 7, group[1] | group[2] << 16);
            registers.set_scalar(TTMP + 8, wave << 25);
            registers.set_scalar(TTMP + 9, group[0]);
        }
        for (row, ids) in (V0..).zip(&self.ids[wave as usize]) {
            registers.write(row, ids, self.lanes(wave));
        }
    }
}

impl Drop for Dispatch<'_> {
    fn drop(&mut self) {
        memory::free(self.segment.address);
    }
}
