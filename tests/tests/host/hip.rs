//! The HIP back end, through the stand-in.

use crate::conformance::add;
use crate::{
    GPUS, Outcome, assert_refused, expect_pass, is_child, on_stand_in, run_child, this_program,
};
use std::alloc::{GlobalAlloc, Layout, System};
use std::{cell::Cell, ffi::c_void, ptr::null_mut, thread};
use wavesmith::{Arch, Argument, Device, Error, Grid};
use wavesmith_tests::kernels;
use wavesmith_tests::stand_in::{self, Release, StandIn, function, live_objects, pending_work};

fn conforms(release: Release) {
    let machine = StandIn::new(release, GPUS);
    // One at a time, since one test's `hipFree` would run the work that another is holding back.
    let arguments = ["conformance::", "--test-threads=1", "--nocapture"];
    let errors = expect_pass(
        this_program().args(arguments).envs(machine.env()).env("WAVESMITH_DEVICE", "hip"),
    );
    assert!(!errors.contains("wavesmith: ") && !errors.contains("two GPUs"), "{errors}");
}

#[test]
fn release_5_7_conforms() {
    conforms(Release::HIP_5_7);
}

#[test]
fn release_6_2_conforms() {
    conforms(Release::HIP_6_2);
}

#[test]
fn release_7_conforms() {
    conforms(Release::HIP_7);
}

#[test]
fn queueing_does_not_wait_and_waits_go_no_further_than_they_must() {
    on_stand_in(Release::HIP_7, GPUS, || {
        let gpu = Device::open()?;
        let module = kernels::load("host", &gpu);
        let [first, second] = [gpu.create_stream()?, gpu.create_stream()?];
        let (mut x, mut y) = (gpu.pinned(2)?, gpu.pinned(1)?);
        gpu.synchronize()?;

        for round in 1..=100 {
            let mut temporary = first.zeros(1)?;
            add(&module.on(&first), 1, &mut temporary)?;
            drop(temporary);
            assert_eq!(pending_work(), 2 * round, "a fill and a launch");
        }
        let event = first.record_event()?;
        assert!(!event.is_complete()?);
        first.synchronize()?;

        let (mut low, mut high) = x.split_at_mut(1)?;
        add(&module.on(&first), 1, &mut low)?;
        add(&module.on(&second), 2, &mut high)?;
        second.synchronize()?;
        assert_eq!(pending_work(), 1, "the halves of a buffer do not order their streams");

        let early = first.record_event()?;
        add(&module.on(&first), 1, &mut high)?;
        second.wait(&early)?;
        second.copy(&low, &mut y)?;
        assert_eq!(y.as_slice()?, [1]);
        assert_eq!(pending_work(), 1, "an event takes the place of the buffer's own wait");
        Ok(())
    });
}

#[test]
fn nothing_piles_up_or_is_left_behind() {
    on_stand_in(Release::HIP_6_2, GPUS, || {
        let [near, far] = [Device::hip(0)?, Device::hip(1)?];
        let (module, mut x, shared) =
            (kernels::load("host", &near), near.zeros(1)?, near.zeros(1)?);
        let before = live_objects();
        for _ in 0..200 {
            let stream = near.create_stream()?;
            stream.copy(&shared, &mut x)?;
            add(&module.on(&stream), 1, &mut x)?;
            assert!(live_objects() < before + 10);
        }
        let free = far.free_bytes()?;
        let buffer = far.zeros::<u8>(1 << 20)?;
        assert_eq!((far.free_bytes()?, buffer.device()), (free - (1 << 20), &far));
        thread::spawn(move || drop(buffer)).join().unwrap();
        assert_eq!(far.free_bytes()?, free);
        drop((near, far, module, x, shared));
        assert_eq!(live_objects(), 0);
        Ok(())
    });
}

#[test]
fn memory_that_is_waiting_to_be_freed_is_found_again() {
    on_stand_in(Release::HIP_7, GPUS, || {
        let gpu = Device::open()?;
        let small = gpu.default_stream().zeros::<u8>(1 << 20)?;
        drop(small);
        // SAFETY: it is never read.
        let all = unsafe { gpu.uninit::<u8>(gpu.free_bytes()? as usize + 1)? };
        let error = gpu.zeros::<u8>(1 << 20).unwrap_err();
        assert_refused::<()>(
            Err(error),
            &["1048576 bytes", "hipMalloc", "hipErrorOutOfMemory (2)"],
        );
        drop(all);
        gpu.zeros::<u8>(1 << 20).map(drop)
    });
}

#[test]
fn one_variable_replays_graphs_without_hips() {
    if is_child() {
        let gpu = Device::open().unwrap();
        let (module, mut x) = (kernels::load("host", &gpu), gpu.zeros(1).unwrap());
        let twice = || add(&module, 1, &mut x).and_then(|()| add(&module, 10, &mut x));
        let (graph, ()) = gpu.default_stream().capture(twice).unwrap();
        (0..3).for_each(|_| graph.replay().unwrap());
        return eprintln!("sum {:?}", x.download().unwrap());
    }
    let machine = StandIn::new(Release::HIP_7, GPUS);
    for (setting, sum) in [("0", "sum [3]"), ("1", "sum [33]")] {
        let more = [("HIP_STAND_IN_BROKEN_GRAPHS", "1"), ("WAVESMITH_SOFTWARE_GRAPHS", setting)];
        let said = run_child(machine.env().into_iter().chain(more.map(|it| (it.0, it.1.into()))));
        assert!(said.contains(sum), "{said}");
    }
}

#[test]
fn each_of_many_streams_on_one_buffer_waits_once() -> Outcome {
    if !is_child() {
        let machine = StandIn::new(Release::HIP_7, GPUS);
        run_child(machine.env().into_iter().chain([stand_in::room_for_streams()]));
        return Ok(());
    }
    let (gpu, count) = (Device::open()?, if wavesmith_tests::full() { 4000 } else { 400 });
    let (module, mut x) = (kernels::load("host", &gpu), gpu.zeros(1)?);
    let streams = (0..count).map(|_| gpu.create_stream()).collect::<Result<Vec<_>, _>>()?;
    streams.iter().try_for_each(|stream| add(&module.on(stream), 1, &mut x))?;
    assert_eq!((stand_in::waits(), x.download()?), (count.into(), vec![count]));
    Ok(())
}

#[test]
fn a_fault_is_an_error_from_hip_7_on() {
    on_stand_in(Release::HIP_7, GPUS, || {
        let module = kernels::load("host", &Device::open()?);
        let mut x = module.device().zeros::<u32>(1)?;
        // SAFETY: the stand-in stops the kernel at the bad address.
        unsafe { host_kernels::poke(&module, Grid::covering(1), x.as_mut_ptr().wrapping_add(9))? };
        let error = x.download().unwrap_err();
        assert!(error.is_kernel_failure());
        assert!(matches!(&error, Error::Driver(error) if error.code == 700), "{error}");
        assert_refused(
            add(&module, 1, &mut x),
            &["hipErrorIllegalAddress", "WAVESMITH_DEVICE=sim"],
        );
        Ok(())
    });
}

type Raw = *mut c_void;

#[test]
fn other_hip_code_shares_streams_and_memory_and_keeps_its_state() {
    // SAFETY: these are HIP's signatures, and what is borrowed is released after the borrows.
    on_stand_in(Release::HIP_7, GPUS, || unsafe {
        let set_device = function::<extern "C" fn(i32) -> i32>("hipSetDevice");
        let get_device = function::<extern "C" fn(&mut i32) -> i32>("hipGetDevice");
        let create = function::<extern "C" fn(&mut Raw, u32) -> i32>("hipStreamCreateWithFlags");
        let malloc = function::<extern "C" fn(&mut Raw, usize) -> i32>("hipMalloc");
        let set = function::<extern "C" fn(Raw, i32, usize, Raw) -> i32>("hipMemsetD32Async");
        let release = |name, raw| function::<extern "C" fn(Raw) -> i32>(name)(raw);

        let (gpu, mut raw_stream, mut raw_memory) = (Device::hip(0)?, null_mut(), null_mut());
        assert_eq!([create(&mut raw_stream, 1), malloc(&mut raw_memory, 8), set_device(1)], [0; 3]);
        let (module, mut ours) = (kernels::load("host", &gpu), gpu.zeros(2)?);
        let stream = gpu.borrow_stream(raw_stream)?;
        assert_eq!((stream.as_raw(), set(raw_memory, 4, 2, raw_stream)), (Some(raw_stream), 0));
        let mut theirs = gpu.borrow_memory(raw_memory.cast(), 2)?;
        add(&module.on(&stream), 1, &mut theirs)?;
        ours.copy_from(&theirs)?;
        let pointer = ours.as_mut_ptr().cast();
        let lent =
            stream.lend(&[Argument::memory_mut(&mut ours)], || set(pointer, 9, 1, raw_stream));
        assert_eq!(lent?, 0);
        drop((theirs, stream));
        assert_eq!(
            [release("hipStreamDestroy", raw_stream), release("hipFree", raw_memory)],
            [0; 2]
        );
        add(&module, 1, &mut ours)?;
        assert_eq!(ours.download()?, [10, 6]);

        assert!(gpu.zeros::<u8>(1 << 40).is_err());
        let mut current = 0;
        assert_eq!(function::<extern "C" fn() -> i32>("hipGetLastError")(), 0);
        assert_eq!((get_device(&mut current), current), (0, 1));
        Ok(())
    });
}

#[test]
fn the_simulator_and_hip_do_not_mix() {
    on_stand_in(Release::HIP_6_2, GPUS, || {
        let (real, simulated) = (Device::open()?, Device::simulator(Arch::GFX942)?);
        assert!(real.simulation().is_none() && simulated.default_stream().as_raw().is_none());
        assert_refused(real.zeros::<u8>(1)?.copy_from(&simulated.zeros(1)?), &["back ends"]);
        let event = simulated.default_stream().record_event()?;
        assert_refused(real.default_stream().wait(&event), &["another back end"]);
        Ok(())
    });
}

struct CountingAllocator;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn a_typed_launch_allocates_nothing() {
    on_stand_in(Release::HIP_7, GPUS, || {
        let gpu = Device::open()?;
        let (module, stream) = (kernels::load("host", &gpu), gpu.create_stream()?);
        let (x, mut y) = (gpu.zeros(100)?, gpu.zeros(100)?);
        let mut launch = || -> Outcome {
            host_kernels::saxpy(&module, Grid::covering(100), 2.0, &x, &mut y.slice_mut(1..)?)?;
            host_kernels::saxpy(&module.on(&stream), Grid::covering(100), 2.0, &x, &mut y)
        };
        stand_in::discard_launches();
        // The first launch of a kernel looks it up, and the first wait makes an event.
        (0..2).try_for_each(|_| launch())?;
        let before = ALLOCATIONS.get();
        (0..100).try_for_each(|_| launch())?;
        assert!(before > 0);
        assert_eq!(ALLOCATIONS.get(), before);
        Ok(())
    });
}
