//! The fat binaries that a program and its libraries register before `main`, with their kernels and
//! variables. Nothing is unpacked until it is used.

use crate::caller::{Address, Text};
use crate::code::*;
use crate::reports::{abort, fail};
use crate::runtime::{CURRENT_DEVICE, Handle, Runtime};
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard};
use wavesmith_object::{Arch, Bundled};
use wavesmith_sim::{Global, Gpu, MemoryKind, Options};

#[derive(Default)]
struct Registry {
    /// A binary's handle is its position here, plus one.
    binaries: Vec<Binary>,
    /// For the host's address of each kernel and variable, its binary and its name there.
    symbols: HashMap<Address, (usize, String)>,
    /// Holds the managed variables, which exist before any device does.
    managed: Option<Gpu>,
}

struct Binary {
    bundle: Address,
    /// The name of each pointer to a managed variable, and its value.
    managed: Vec<(String, u64)>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
    REGISTRY.lock().unwrap_or_else(|error| abort(error))
}

fn targets(bundle: Address) -> Vec<String> {
    let mut targets = Vec::new();
    let _ = Bundled::all(bundle.image().unwrap_or_default(), |target| {
        targets.push(target.to_owned());
        false
    });
    targets
}

/// An architecture that the last binary has. That is the program's own, if it has any kernels.
pub(crate) fn likeliest_arch() -> Option<Arch> {
    let targets = targets(registry().binaries.last()?.bundle);
    let built: Vec<Arch> = targets.iter().filter_map(|target| target.parse().ok()).collect();
    let preferred =
        || [Arch::DEFAULT].into_iter().chain(Arch::TESTED.iter().copied()).chain(Arch::known());
    let exact = preferred().find(|arch| built.contains(arch));
    exact.or_else(|| preferred().find(|arch| built.iter().any(|&code| arch.runs(code))))
}

impl Runtime {
    /// The module that holds a registered symbol on the current device, and the symbol's name.
    fn home_of(&mut self, symbol: Address) -> Option<(Handle, String)> {
        let registry = registry();
        let (binary, name) = registry.symbols.get(&symbol)?.clone();
        let key = (binary as u64, CURRENT_DEVICE.get());
        if let Some(&module) = self.loaded.get(&key) {
            return Some((module, name));
        }
        let Binary { bundle, managed } = &registry.binaries[binary - 1];
        let image = bundle.image().ok_or_else(|| "it is no offload bundle".to_owned());
        let module = image.and_then(|image| self.load(image, None)).unwrap_or_else(|why| {
            fail(format!("cannot load `{}`: {why}", wavesmith_object::Demangled(&name)))
        });
        for (name, address) in managed {
            let pointer = self.modules[&module].loaded.global(name)?;
            self.current().gpu.write(pointer.address, &address.to_le_bytes()).ok()?;
        }
        self.loaded.insert(key, module);
        Some((module, name))
    }

    /// The function behind the host's address of a kernel.
    pub(crate) fn registered_function(&mut self, kernel: Address) -> Outcome<Handle> {
        let key = (kernel.get(), CURRENT_DEVICE.get());
        if self.functions.contains_key(&(kernel.get() as Handle)) {
            return Ok(kernel.get() as Handle);
        } else if let Some(&function) = self.loaded.get(&key) {
            return Ok(function);
        }
        let (module, name) = self.home_of(kernel).ok_or(INVALID_FUNCTION)?;
        let function = self.function_named(module, &name).map_err(|_| INVALID_FUNCTION)?;
        self.loaded.insert(key, function);
        Ok(function)
    }

    /// The memory behind the host's address of a variable.
    pub(crate) fn registered_variable(&mut self, variable: Address) -> Outcome<(u64, u64)> {
        let managed = self.current().gpu.allocation_at(variable.get());
        if let Some(managed) = managed.filter(|it| it.kind == MemoryKind::Managed) {
            return Ok((managed.address, managed.bytes));
        }
        let (module, name) = self.home_of(variable).ok_or(INVALID_SYMBOL)?;
        let Global { address, bytes, .. } =
            self.modules[&module].loaded.global(&name).ok_or(INVALID_SYMBOL)?;
        Ok((address, bytes))
    }
}

/// What clang puts in front of a bundle.
#[repr(C)]
struct Wrapper {
    magic_and_version: [u32; 2],
    bundle: Address,
}

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterFatBinary(wrapper: &Wrapper) -> usize {
    let binaries = &mut registry().binaries;
    binaries.push(Binary { bundle: wrapper.bundle, managed: Vec::new() });
    binaries.len()
}

#[unsafe(no_mangle)]
extern "C" fn __hipUnregisterFatBinary(binary: usize) {
    // Its library may be unloaded next. Other binaries' exit handlers may still launch from theirs.
    if let Some(binary) = registry().binaries.get_mut(binary.wrapping_sub(1)) {
        binary.bundle = Address::on_device(0);
    }
}

fn register(binary: usize, symbol: Address, name: Text) {
    let name = name.lossy().unwrap_or_default().into_owned();
    registry().symbols.insert(symbol, (binary, name));
}

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterFunction(binary: usize, kernel: Address, _host_name: Text, name: Text) {
    register(binary, kernel, name);
}

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterVar(binary: usize, variable: Address, _host_name: Text, name: Text) {
    register(binary, variable, name);
}

/// The program reaches the variable through `pointer`, and kernels through a pointer of their own.
#[unsafe(no_mangle)]
extern "C" fn __hipRegisterManagedVar(
    binary: usize,
    pointer: &mut u64,
    initial: Address,
    name: Text,
    bytes: u64,
) {
    let registry = &mut *registry();
    let new = || Gpu::new(Arch::DEFAULT, Options::default()).unwrap_or_else(|error| fail(error));
    let gpu = registry.managed.get_or_insert_with(new);
    *pointer = gpu.allocate(bytes, MemoryKind::Managed).unwrap_or_else(|error| fail(error));
    let _ = gpu.write(*pointer, initial.bytes(bytes).unwrap_or_default());
    let name = name.lossy().unwrap_or_default().into_owned();
    registry.binaries[binary - 1].managed.push((name, *pointer));
}

// A texture or a surface is refused when it is bound.
#[unsafe(no_mangle)]
extern "C" fn __hipRegisterTexture() {}

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterSurface() {}
