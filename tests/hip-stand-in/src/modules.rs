//! Code objects and launches.

use crate::code::*;
use crate::runtime::{CURRENT_DEVICE, Handle, Release, Runtime, abort, call, require};
use crate::work::Work;
use std::ffi::{CStr, c_char};
use std::{fs, ptr, slice};
use wavesmith_object::{CodeObject, Kernel};
use wavesmith_sim::{self as sim, FindingKind::Race};

pub(crate) struct Module {
    device: usize,
    loaded: sim::Module,
    /// The caller's image, which HIP does not copy.
    image: usize,
}

pub(crate) struct Function {
    module: Handle,
    kernel: usize,
}

#[derive(Clone)]
pub(crate) struct Launch {
    pub(crate) module: Handle,
    kernel: usize,
    workgroups: [u32; 3],
    size: [u32; 3],
    lds_bytes: u32,
    arguments: Vec<u8>,
}

impl Launch {
    pub(crate) fn run(&self, hip: &Runtime) -> Result<(), sim::Error> {
        let unloaded = || abort("a graph launches from a module that was unloaded");
        let Module { device, loaded: module, .. } =
            hip.modules.get(&self.module).unwrap_or_else(unloaded);
        let gpu = &hip.devices[*device].gpu;
        let name = &module.object().kernels()[self.kernel].name;
        let launch = sim::Launch::new(name, self.workgroups, self.size, &self.arguments);
        let is_ours = module.object().signature(name).is_some();
        match gpu.launch(module, &launch.with_dynamic_lds(self.lds_bytes)) {
            // The waves that outlive a panic may race, and a GPU takes no notice of that.
            Err(sim::Error::Fault(it)) if it.kind == Race && is_ours && self.panicked(gpu) => {
                Ok(())
            }
            other => other.map(drop),
        }
    }

    /// A `#[kernel]`'s arguments start with the address of a word that a panic sets.
    fn panicked(&self, gpu: &sim::Gpu) -> bool {
        let (record, mut word) =
            (self.arguments.first_chunk().map(|it| u64::from_le_bytes(*it)), [0; 4]);
        record.is_some_and(|record| gpu.read(record, &mut word).is_ok()) && word != [0; 4]
    }
}

/// Whether `address` is mapped from a file that HIP 6 could not open again.
fn is_in_unreadable_file(address: usize) -> bool {
    let holds = |line: &&str| {
        let mut bounds =
            line.split(['-', ' ']).map(|hex| usize::from_str_radix(hex, 16).unwrap_or(0));
        bounds.next() <= Some(address) && Some(address) < bounds.next()
    };
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    maps.lines()
        .find(holds)
        .and_then(|line| line.split_once('/'))
        .is_some_and(|it| it.1.contains(' '))
}

fn uses(kernel: &Kernel, hidden: &str) -> bool {
    kernel.arguments.iter().any(|argument| argument.kind == hidden)
}

/// # Safety
/// `image` holds an ELF file up to the end of its section table, until the module is unloaded.
#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLoadData(out: &mut Handle, image: &[u8; 64]) -> Code {
    call("hipModuleLoadData", |hip| {
        let address = ptr::from_ref(image).expose_provenance();
        if !address.is_multiple_of(8) {
            abort("a code object's image is misaligned");
        }
        let not_elf =
            if hip.release < Release::Seven { INVALID_KERNEL_FILE } else { INVALID_IMAGE };
        require(image.starts_with(b"\x7fELF"), not_elf)?;
        require(hip.release != Release::Six || !is_in_unreadable_file(address), FILE_NOT_FOUND)?;
        let field =
            |at: usize, len| image[at..][..len].iter().rfold(0, |n, &b| n << 8 | usize::from(b));
        let len = field(0x28, 8) + field(0x3a, 2) * field(0x3c, 2);
        // SAFETY: the caller's contract.
        let bytes = unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(address), len) };
        let object = CodeObject::parse(bytes).map_err(|_| NO_BINARY_FOR_GPU)?;
        let too_new = object.version() > 5
            || object.kernels().iter().any(|kernel| uses(kernel, "hidden_dynamic_lds_size"));
        require(hip.release > Release::Five || !too_new, NO_BINARY_FOR_GPU)?;
        require(!object.arch().is_generic() || hip.version >= 60_400_000, NO_BINARY_FOR_GPU)?;
        let loaded = hip.current().gpu.load(&object).map_err(|_| NO_BINARY_FOR_GPU)?;
        *out = hip.new_handle();
        let module = Module { device: CURRENT_DEVICE.get(), loaded, image: address };
        hip.modules.insert(*out, module);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleUnload(handle: Handle) -> Code {
    call("hipModuleUnload", |hip| {
        let module =
            hip.modules.remove(&handle).unwrap_or_else(|| abort("a module is unloaded twice"));
        let loaded = module.loaded.object().bytes();
        // SAFETY: promised to `hipModuleLoadData`.
        let now: &[u8] = unsafe {
            slice::from_raw_parts(ptr::with_exposed_provenance(module.image), loaded.len())
        };
        let mut pending = hip.streams.values().flat_map(|stream| &stream.pending);
        if now != loaded || pending.any(|work| work.launches_from(handle)) {
            abort("a module is unloaded after its image was freed, or while it is in use");
        }
        hip.functions.retain(|_, function| function.module != handle);
        Ok(())
    })
}

impl Runtime {
    fn module_for_lookup(&self, handle: Handle) -> Result<&sim::Module, Code> {
        let module = self.modules.get(&handle).ok_or(INVALID_HANDLE)?;
        if self.release < Release::Seven && module.device != CURRENT_DEVICE.get() {
            abort("a module is searched while another device is current");
        }
        Ok(&module.loaded)
    }

    fn check_grid(&self, workgroups: [u32; 3], size: [u32; 3]) -> Result<(), Code> {
        let (empty, most_y_and_z, too_long) = match self.release {
            Release::Five => (INVALID_VALUE, i32::MAX as u32, INVALID_CONFIGURATION),
            Release::Six => (INVALID_CONFIGURATION, 2_097_151, INVALID_CONFIGURATION),
            Release::Seven => (INVALID_VALUE, 65_536, INVALID_VALUE),
        };
        let [x, y, z] = workgroups;
        require(!workgroups.contains(&0) && !size.contains(&0), empty)?;
        require(x <= i32::MAX as u32 && y.max(z) <= most_y_and_z, INVALID_VALUE)?;
        require(x.checked_mul(size[0]).is_some(), too_long)
    }
}

/// # Safety
/// `name` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleGetFunction(
    out: &mut Handle,
    module: Handle,
    name: *const c_char,
) -> Code {
    // SAFETY: the caller's contract.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    call("hipModuleGetFunction", |hip| {
        let kernels = hip.module_for_lookup(module)?.object().kernels();
        let kernel = kernels.iter().position(|kernel| kernel.name == name).ok_or(NOT_FOUND)?;
        *out = hip.new_handle();
        hip.functions.insert(*out, Function { module, kernel });
        Ok(())
    })
}

/// # Safety
/// `name` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleGetGlobal(
    address: &mut u64,
    bytes: &mut u64,
    module: Handle,
    name: *const c_char,
) -> Code {
    // SAFETY: the caller's contract.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    call("hipModuleGetGlobal", |hip| {
        let global = hip.module_for_lookup(module)?.global(&name).ok_or(NOT_FOUND)?;
        (*address, *bytes) = (global.address, global.bytes);
        Ok(())
    })
}

/// Takes `kernelParams` only. Its devices have no PCIe atomics, so kernels cannot use hostcall.
///
/// # Safety
/// `parameters` has a pointer to each explicit argument in the kernel's metadata.
#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLaunchKernel(
    function: Handle,
    x: u32,
    y: u32,
    z: u32,
    size_x: u32,
    size_y: u32,
    size_z: u32,
    lds_bytes: u32,
    stream: Handle,
    parameters: *const *const u8,
    extra: usize,
) -> Code {
    call("hipModuleLaunchKernel", |hip| {
        let (workgroups, size, device) =
            ([x, y, z], [size_x, size_y, size_z], hip.stream(stream)?.device);
        let &Function { module, kernel } = hip.functions.get(&function).ok_or(INVALID_HANDLE)?;
        let Module { device: home, loaded, .. } = &hip.modules[&module];
        let (object, metadata) = (loaded.object(), &loaded.object().kernels()[kernel]);
        require(*home == device, INVALID_HANDLE)?;
        require(hip.release < Release::Seven || device == CURRENT_DEVICE.get(), INVALID_HANDLE)?;
        hip.check_grid(workgroups, size)?;
        let work_items = size.into_iter().fold(1, u32::saturating_mul);
        require(work_items <= 1024 && lds_bytes <= object.arch().lds_bytes(), INVALID_VALUE)?;
        require(work_items <= metadata.max_workgroup_size, LAUNCH_FAILURE)?;
        require(!uses(metadata, "hidden_hostcall_buffer"), ILLEGAL_STATE)?;
        if hip.discard_launches {
            return Ok(());
        }
        let mut arguments = Vec::new();
        for (index, argument) in metadata.explicit_arguments().enumerate() {
            require(extra == 0 && !parameters.is_null(), INVALID_VALUE)?;
            arguments.resize(argument.offset as usize, 0);
            // SAFETY: the caller's contract.
            let value =
                unsafe { slice::from_raw_parts(*parameters.add(index), argument.size as _) };
            arguments.extend(value);
        }
        hip.queue(
            stream,
            Work::Launch(Launch { module, kernel, workgroups, size, lds_bytes, arguments }),
        )
    })
}
