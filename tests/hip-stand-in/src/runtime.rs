//! The state of the library, and what every call does first.

use crate::code::*;
use crate::modules::{Function, Module};
use crate::pools::Freed;
use crate::streams::Event;
use crate::work::{Stream, Work};
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::{env, fmt::Display, process};
use wavesmith_object::Arch;
use wavesmith_sim::{Gpu, MemoryKind, Options};

pub(crate) type Handle = usize;

thread_local! {
    pub(crate) static CURRENT_DEVICE: Cell<usize> = const { Cell::new(0) };
    pub(crate) static LAST_ERROR: Cell<Code> = const { Cell::new(SUCCESS) };
}

/// The releases whose behaviour is known. Any other behaves as the one before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Release {
    Five,
    Six,
    Seven,
}

pub(crate) struct Device {
    pub(crate) target: String,
    pub(crate) gpu: Gpu,
}

pub(crate) struct Allocation {
    pub(crate) device: usize,
    pub(crate) kind: MemoryKind,
    /// Its size, if it is from a pool.
    pub(crate) pooled: Option<u64>,
}

pub(crate) struct Runtime {
    pub(crate) version: i32,
    pub(crate) release: Release,
    pub(crate) devices: Vec<Device>,
    pub(crate) allocations: HashMap<u64, Allocation>,
    pub(crate) freed: Vec<Freed>,
    /// Device `n`'s null stream is stream `n`. A destroyed stream stays while it has work.
    pub(crate) streams: BTreeMap<Handle, Stream>,
    pub(crate) events: HashMap<Handle, Event>,
    pub(crate) modules: HashMap<Handle, Module>,
    pub(crate) functions: HashMap<Handle, Function>,
    /// Graphs and executable graphs alike.
    pub(crate) graphs: HashMap<Handle, Arc<[Work]>>,
    /// From HIP 7 on, the fault that every later call returns.
    pub(crate) sticky: Option<Code>,
    pub(crate) calls: u64,
    pub(crate) waits: u64,
    /// The number of the call that is to fail, and its code.
    pub(crate) injection: Option<(u64, Code)>,
    pub(crate) injected: &'static str,
    pub(crate) discard_launches: bool,
    last_handle: Handle,
}

impl Runtime {
    fn from_env() -> Self {
        let setting = |name| env::var(name).unwrap_or_else(|_| abort(format!("{name} is not set")));
        let version = setting("HIP_STAND_IN_VERSION").parse().unwrap_or_else(|error| abort(error));
        let memory = env::var("HIP_STAND_IN_MEMORY").map_or(Ok(256 << 20), |it| it.parse());
        let memory = memory.unwrap_or_else(|error| abort(error));
        let overriding =
            env::var("HSA_OVERRIDE_GFX_VERSION").ok().filter(|it| !it.is_empty()).map(|version| {
                let digits = |number: &str| number.parse().unwrap_or_else(|error| abort(error));
                let numbers: Vec<u32> = version.split('.').map(digits).collect();
                format!("gfx{}{:x}{:x}", numbers[0], numbers[1], numbers[2])
            });
        let device = |target: &str| {
            let target = overriding.as_deref().unwrap_or(target);
            let mut options = Options::default();
            (options.memory_bytes, options.inexact_products) = (memory, true);
            let gpu = Gpu::new(target.parse().unwrap_or(Arch::DEFAULT), options);
            Device { target: target.to_owned(), gpu: gpu.unwrap_or_else(|error| abort(error)) }
        };
        let devices: Vec<_> =
            setting("HIP_STAND_IN_GPUS").split_terminator(',').map(device).collect();
        Self {
            version,
            release: match version / 10_000_000 {
                ..=5 => Release::Five,
                6 => Release::Six,
                _ => Release::Seven,
            },
            streams: (0..devices.len()).map(|device| (device, Stream::new(device))).collect(),
            devices,
            allocations: HashMap::new(),
            freed: Vec::new(),
            events: HashMap::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
            graphs: HashMap::new(),
            sticky: None,
            calls: 0,
            waits: 0,
            injection: None,
            injected: "",
            discard_launches: false,
            last_handle: 0x1000,
        }
    }

    /// Handles are never reused, so that a stale one is noticed.
    pub(crate) fn new_handle(&mut self) -> Handle {
        self.last_handle += 16;
        self.last_handle
    }

    pub(crate) fn current(&self) -> &Device {
        &self.devices[CURRENT_DEVICE.get()]
    }
}

pub(crate) fn runtime() -> MutexGuard<'static, Runtime> {
    static RUNTIME: LazyLock<Mutex<Runtime>> = LazyLock::new(|| Mutex::new(Runtime::from_env()));
    RUNTIME.lock().unwrap_or_else(|error| abort(error))
}

/// Runs the body of the HIP function `name`, unless it is to fail.
pub(crate) fn call(
    name: &'static str,
    body: impl FnOnce(&mut Runtime) -> Result<(), Code>,
) -> Code {
    let hip = &mut *runtime();
    hip.calls += 1;
    let code = match hip.injection.filter(|&(number, _)| number == hip.calls) {
        Some((_, code)) => {
            hip.injected = name;
            code
        }
        None if hip.devices.is_empty() => NO_DEVICE,
        None => hip.sticky.or_else(|| body(hip).err()).or(hip.sticky).unwrap_or(SUCCESS),
    };
    if code != SUCCESS || hip.release < Release::Seven {
        LAST_ERROR.set(code);
    }
    code
}

pub(crate) fn require(holds: bool, code: Code) -> Result<(), Code> {
    if holds { Ok(()) } else { Err(code) }
}

pub(crate) fn abort(reason: impl Display) -> ! {
    eprintln!("HIP stand-in: {reason}");
    process::abort()
}
