//! The state of the library, and what every call does first.

use crate::code::*;
use crate::events::Event;
use crate::graphs::Graph;
use crate::machine::{Device, Machine};
use crate::memory::Allocation;
use crate::modules::{Function, Module};
use crate::pools::Freed;
use crate::reports::{Shown, abort, warn};
use crate::work::{Stream, Work};
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::sync::{LazyLock, Mutex, MutexGuard};

pub(crate) type Handle = usize;

thread_local! {
    pub(crate) static CURRENT_DEVICE: Cell<usize> = const { Cell::new(0) };
    pub(crate) static LAST_ERROR: Cell<Code> = const { Cell::new(SUCCESS) };
}

/// The releases whose behaviour is known. Any other behaves as the one before it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Release {
    Five,
    #[default]
    Six,
    Seven,
}

#[derive(Default)]
pub(crate) struct Runtime {
    pub(crate) version: i32,
    pub(crate) release: Release,
    pub(crate) is_stand_in: bool,
    pub(crate) is_arch_open: bool,
    pub(crate) devices: Vec<Device>,
    pub(crate) allocations: HashMap<u64, Allocation>,
    /// For each range of `hipHostRegister`, the simulator's address of it.
    pub(crate) registered: HashMap<u64, u64>,
    pub(crate) freed: Vec<Freed>,
    /// Device `n`'s null stream is stream `n`. A destroyed stream stays while it has work.
    pub(crate) streams: BTreeMap<Handle, Stream>,
    /// The work so far of each capture, which several streams may join.
    pub(crate) captures: HashMap<Handle, Vec<Work>>,
    pub(crate) events: HashMap<Handle, Event>,
    pub(crate) modules: HashMap<Handle, Module>,
    pub(crate) functions: HashMap<Handle, Function>,
    /// The modules of the program's own binaries and the functions in them, by their handles in
    /// [`crate::binaries`] and the device.
    pub(crate) loaded: HashMap<(u64, usize), Handle>,
    /// Graphs and executable graphs alike.
    pub(crate) graphs: HashMap<Handle, Graph>,
    pub(crate) limits: HashMap<i32, u64>,
    pub(crate) shown: Shown,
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
    fn new() -> Self {
        let Machine { version, devices, is_stand_in, is_arch_open } = Machine::from_env();
        Self {
            version,
            release: match version / 10_000_000 {
                ..=5 => Release::Five,
                6 => Release::Six,
                _ => Release::Seven,
            },
            streams: (0..devices.len()).map(|device| (device, Stream::new(device))).collect(),
            devices,
            is_stand_in,
            is_arch_open,
            last_handle: 0x1000,
            ..Self::default()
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

    pub(crate) fn device(&self, index: i32) -> Outcome<&Device> {
        self.devices.get(index as usize).ok_or(INVALID_DEVICE)
    }

    /// The code for a caller's mistake. Programs often ignore it, so it is explained too.
    pub(crate) fn misuse(&self, code: Code, reason: impl Display) -> Code {
        if self.is_stand_in {
            abort(reason);
        }
        warn(reason);
        code
    }
}

pub(crate) fn runtime() -> MutexGuard<'static, Runtime> {
    static RUNTIME: LazyLock<Mutex<Runtime>> = LazyLock::new(|| Mutex::new(Runtime::new()));
    RUNTIME.lock().unwrap_or_else(|error| abort(error))
}

/// Runs the body of the HIP function `name`, unless it is to fail.
pub(crate) fn call(name: &'static str, body: impl FnOnce(&mut Runtime) -> Outcome) -> Code {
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

/// Declares HIP functions that only tune speed, and so do nothing here, whatever their arguments.
macro_rules! hints {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> $crate::code::Code {
            $crate::runtime::call(stringify!($name), |_| Ok(()))
        }
    )*};
}
pub(crate) use hints;
