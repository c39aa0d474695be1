//! The ways to launch a kernel.

use crate::caller::{Address, Dim3};
use crate::code::*;
use crate::functions::resident_workgroups;
use crate::modules::{Function, uses};
use crate::properties::compute_units;
use crate::reports::{fail, flush};
use crate::runtime::{CURRENT_DEVICE, Handle, Release, Runtime, call};
use crate::work::Work;
use std::cell::RefCell;
use wavesmith_object::Kernel;
use wavesmith_sim::{self as sim, FindingKind::Race};

/// What a caller asks for.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) workgroups: [u32; 3],
    pub(crate) size: [u32; 3],
    pub(crate) lds_bytes: u64,
    /// A pointer to each explicit argument.
    pub(crate) parameters: Address,
    /// Or pairs of a key and a value, which give all arguments as one buffer.
    pub(crate) extra: Option<Address>,
    pub(crate) is_cooperative: bool,
}

#[derive(Clone)]
pub(crate) struct Launch {
    pub(crate) function: Function,
    request: Request,
    arguments: Vec<u8>,
}

impl Request {
    pub(crate) fn new(workgroups: Dim3, size: Dim3, lds_bytes: u64, parameters: Address) -> Self {
        let (Dim3(workgroups), Dim3(size)) = (workgroups, size);
        Self { workgroups, size, lds_bytes, parameters, extra: None, is_cooperative: false }
    }

    fn arguments(&self, kernel: &Kernel) -> Outcome<Vec<u8>> {
        const BUFFER: u64 = 1;
        const SIZE: u64 = 2;
        let mut bytes = Vec::new();
        if let Some(extra) = self.extra.filter(|extra| extra.get() != 0) {
            require(
                [extra.element(0)?.get(), extra.element(2)?.get()] == [BUFFER, SIZE],
                INVALID_VALUE,
            )?;
            let len = extra.element(3)?.element(0)?.get().min(kernel.kernarg_bytes.into());
            bytes.extend(extra.element(1)?.bytes(len)?);
            bytes.resize(kernel.kernarg_bytes as usize, 0);
            return Ok(bytes);
        }
        for (index, argument) in kernel.explicit_arguments().enumerate() {
            bytes.resize(argument.offset as usize, 0);
            bytes.extend(self.parameters.element(index)?.bytes(argument.size.into())?);
        }
        Ok(bytes)
    }
}

impl Launch {
    pub(crate) fn run(&self, hip: &mut Runtime) -> Result<(), sim::Error> {
        let Some(module) = hip.modules.get(&self.function.module) else {
            hip.misuse(INVALID_HANDLE, "a graph launches from a module that was unloaded");
            fail("the graph cannot run");
        };
        let (gpu, object) = (&hip.devices[module.device].gpu, module.loaded.object());
        let kernel = &object.kernels()[self.function.kernel];
        let Request { workgroups, size, lds_bytes, is_cooperative, .. } = self.request;
        let mut launch = sim::Launch::new(&kernel.name, workgroups, size, &self.arguments);
        (launch.dynamic_lds_bytes, launch.is_cooperative) = (lds_bytes as u32, is_cooperative);
        if uses(kernel, "hidden_hostcall_buffer") {
            flush();
        }
        match gpu.launch(&module.loaded, &launch) {
            // The waves that outlive a panic may race, and a GPU takes no notice of that.
            Err(sim::Error::Fault(it))
                if it.kind == Race
                    && object.signature(&kernel.name).is_some()
                    && self.panicked(gpu) => {}
            Ok(report) if !hip.is_stand_in => hip.shown.add(&report),
            other => _ = other?,
        }
        Ok(())
    }

    /// A `#[kernel]`'s arguments start with the address of a word that a panic sets.
    fn panicked(&self, gpu: &sim::Gpu) -> bool {
        let (record, mut word) =
            (self.arguments.first_chunk().map(|it| u64::from_le_bytes(*it)), [0; 4]);
        record.is_some_and(|record| gpu.read(record, &mut word).is_ok()) && word != [0; 4]
    }
}

impl Runtime {
    fn check_grid(&self, workgroups: [u32; 3], size: [u32; 3]) -> Outcome {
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

    /// Checks a request as HIP does, and takes a copy of its arguments.
    pub(crate) fn prepare(&self, function: Handle, request: Request) -> Outcome<Launch> {
        let (function, kernel) = self.kernel(function)?;
        let device = self.modules[&function.module].device;
        let arch = self.devices[device].gpu.arch();
        self.check_grid(request.workgroups, request.size)?;
        let work_items = request.size.into_iter().fold(1, u32::saturating_mul);
        require(work_items <= 1024 && request.lds_bytes <= arch.lds_bytes().into(), INVALID_VALUE)?;
        require(work_items <= kernel.max_workgroup_size, LAUNCH_FAILURE)?;
        // The stand-in's devices have no PCIe atomics.
        require(!self.is_stand_in || !uses(kernel, "hidden_hostcall_buffer"), ILLEGAL_STATE)?;
        let room = resident_workgroups(kernel, arch, work_items, request.lds_bytes)
            * compute_units(device);
        let workgroups = request.workgroups.into_iter().fold(1, u32::saturating_mul);
        require(!request.is_cooperative || workgroups <= room, COOPERATIVE_TOO_LARGE)?;
        let arguments =
            if self.discard_launches { Vec::new() } else { request.arguments(kernel)? };
        Ok(Launch { function, request, arguments })
    }

    fn launch(&mut self, function: Handle, request: Request, stream: Handle) -> Outcome {
        let device = self.stream(stream)?.device;
        require(self.modules[&self.kernel(function)?.0.module].device == device, INVALID_HANDLE)?;
        require(self.release < Release::Seven || device == CURRENT_DEVICE.get(), INVALID_HANDLE)?;
        let launch = self.prepare(function, request)?;
        if self.discard_launches { Ok(()) } else { self.queue(stream, Work::Launch(launch)) }
    }

    fn launch_timed(
        &mut self,
        function: Handle,
        request: Request,
        stream: Handle,
        events: [Handle; 2],
    ) -> Outcome {
        let record =
            |hip: &mut Self, event| if event == 0 { Ok(()) } else { hip.record(event, stream) };
        record(self, events[0])?;
        self.launch(function, request, stream)?;
        record(self, events[1])
    }
}

thread_local! {
    /// What `<<<...>>>` has said, for the kernel's stub to take.
    static CONFIGURATIONS: RefCell<Vec<(Dim3, Dim3, u64, Handle)>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn __hipPushCallConfiguration(
    workgroups: Dim3,
    size: Dim3,
    lds_bytes: u64,
    stream: Handle,
) -> Code {
    let pushed =
        CONFIGURATIONS.try_with(|all| all.borrow_mut().push((workgroups, size, lds_bytes, stream)));
    pushed.map_or(ILLEGAL_STATE, |()| SUCCESS)
}

#[unsafe(no_mangle)]
extern "C" fn __hipPopCallConfiguration(
    workgroups: &mut Dim3,
    size: &mut Dim3,
    lds_bytes: &mut u64,
    stream: &mut Handle,
) -> Code {
    let Ok(Some(last)) = CONFIGURATIONS.try_with(|all| all.borrow_mut().pop()) else {
        return INVALID_CONFIGURATION;
    };
    (*workgroups, *size, *lds_bytes, *stream) = last;
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hipLaunchKernel(
    kernel: Address,
    workgroups: Dim3,
    size: Dim3,
    parameters: Address,
    lds_bytes: u64,
    stream: Handle,
) -> Code {
    hipExtLaunchKernel(kernel, workgroups, size, parameters, lds_bytes, stream, 0, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hipExtLaunchKernel(
    kernel: Address,
    workgroups: Dim3,
    size: Dim3,
    parameters: Address,
    lds_bytes: u64,
    stream: Handle,
    start: Handle,
    stop: Handle,
) -> Code {
    call("hipLaunchKernel", |hip| {
        let function = hip.registered_function(kernel)?;
        let request = Request::new(workgroups, size, lds_bytes, parameters);
        // Unlike the module functions, this one has CUDA's code for a bad shape.
        let work_items = request.size.into_iter().fold(1, u32::saturating_mul);
        let has_shape = (1..=1024).contains(&work_items) && !request.workgroups.contains(&0);
        require(has_shape, INVALID_CONFIGURATION)?;
        hip.launch_timed(function, request, stream, [start, stop])
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipLaunchCooperativeKernel(
    kernel: Address,
    workgroups: Dim3,
    size: Dim3,
    parameters: Address,
    lds_bytes: u32,
    stream: Handle,
) -> Code {
    call("hipLaunchCooperativeKernel", |hip| {
        let request = Request::new(workgroups, size, lds_bytes.into(), parameters);
        let function = hip.registered_function(kernel)?;
        hip.launch(function, Request { is_cooperative: true, ..request }, stream)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleLaunchKernel(
    function: Handle,
    x: u32,
    y: u32,
    z: u32,
    size_x: u32,
    size_y: u32,
    size_z: u32,
    lds_bytes: u32,
    stream: Handle,
    parameters: Address,
    extra: Address,
) -> Code {
    call("hipModuleLaunchKernel", |hip| {
        let request = Request::new(
            Dim3([x, y, z]),
            Dim3([size_x, size_y, size_z]),
            lds_bytes.into(),
            parameters,
        );
        hip.launch(function, Request { extra: Some(extra), ..request }, stream)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleLaunchCooperativeKernel(
    function: Handle,
    x: u32,
    y: u32,
    z: u32,
    size_x: u32,
    size_y: u32,
    size_z: u32,
    lds_bytes: u32,
    stream: Handle,
    parameters: Address,
) -> Code {
    call("hipModuleLaunchCooperativeKernel", |hip| {
        let request = Request::new(
            Dim3([x, y, z]),
            Dim3([size_x, size_y, size_z]),
            lds_bytes.into(),
            parameters,
        );
        hip.launch(function, Request { is_cooperative: true, ..request }, stream)
    })
}

/// The grid is in work-items here. Older headers declare the function as C++, so it has two names.
macro_rules! launch_by_work_items {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            function: Handle, x: u32, y: u32, z: u32, size_x: u32, size_y: u32, size_z: u32, lds_bytes: u64,
            stream: Handle, parameters: Address, extra: Address, start: Handle, stop: Handle,
        ) -> Code {
            let size = Dim3([size_x, size_y, size_z]);
            let request = Request { extra: Some(extra), ..Request::new(Dim3([x, y, z]), size, lds_bytes, parameters) };
            call("hipExtModuleLaunchKernel", |hip| hip.launch_timed(function, in_workgroups(request)?, stream, [start, stop]))
        }
    )*};
}

launch_by_work_items! {
    hipExtModuleLaunchKernel
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
}

fn in_workgroups(mut request: Request) -> Outcome<Request> {
    for (count, size) in request.workgroups.iter_mut().zip(&mut request.size) {
        *size = (*size).min(*count);
        if count.checked_rem(*size).ok_or(INVALID_VALUE)? != 0 {
            fail(
                "`hipExtModuleLaunchKernel` asks for a partial workgroup, which the simulator lacks",
            );
        }
        *count /= *size;
    }
    Ok(request)
}
