//! Memory in stream order, on a HIP whose own pools lose data.

use crate::conformance::add;
use crate::on_stand_in;
use std::{ffi::c_void, ptr::null_mut};
use wavesmith::{Device, Stream};
use wavesmith_tests::kernels;
use wavesmith_tests::stand_in::{Release, function, live_objects, pending_work};

type Raw = *mut c_void;

/// A word from HIP's pool, which `stream` sets to `value`.
fn pooled(stream: &Stream, value: i32) -> Raw {
    let (mut word, stream) = (null_mut(), stream.as_raw().unwrap());
    // SAFETY: these are HIP's signatures.
    unsafe {
        let allocate = function::<extern "C" fn(&mut Raw, usize, Raw) -> i32>("hipMallocAsync");
        let set = function::<extern "C" fn(Raw, i32, usize, Raw) -> i32>("hipMemsetD32Async");
        assert_eq!([allocate(&mut word, 4, stream), set(word, value, 1, stream)], [0; 2]);
    }
    word
}

fn read(gpu: &Device, word: Raw) -> wavesmith::Result<i32> {
    gpu.synchronize()?;
    // SAFETY: it is a word of this GPU's memory, and nothing is using it.
    Ok(unsafe { gpu.borrow_memory(word.cast(), 1) }?.download()?[0])
}

#[test]
fn a_block_that_is_in_use_is_not_handed_out() {
    on_stand_in(Release::HIP_7, &["gfx942"], || {
        let gpu = Device::open()?;
        let [a, b] = [gpu.create_stream()?, gpu.create_stream()?];
        let event = a.record_event()?;
        let old = pooled(&a, 1);
        // SAFETY: this is HIP's signature.
        let free = unsafe { function::<extern "C" fn(Raw, Raw) -> i32>("hipFreeAsync") };
        assert_eq!(free(old, a.as_raw().unwrap()), 0);
        b.wait(&event)?;
        let new = pooled(&b, 2);
        b.record_event()?.synchronize()?;
        a.record_event()?.synchronize()?;
        assert_eq!(read(&gpu, new)?, 1, "HIP's pool has the fault");

        let (module, event) = (kernels::load("host", &gpu), a.record_event()?);
        add(&module.on(&a), 1, &mut a.zeros(1)?)?;
        b.wait(&event)?;
        let new = b.upload(&[2_u32])?;
        a.synchronize()?;
        assert_eq!(new.download()?, [2]);
        Ok(())
    });
}

#[test]
fn new_memory_keeps_its_contents_on_a_radeon() {
    on_stand_in(Release::HIP_7, &["gfx1201"], || {
        let gpu = Device::open()?;
        let stream = gpu.default_stream();
        let word = pooled(&stream, 7);
        stream.record_event()?.synchronize()?;
        assert_eq!(read(&gpu, word)?, 0, "HIP's pool has the fault");
        // SAFETY: it is filled before it is read.
        let mut ours = unsafe { stream.uninit(1)? };
        ours.fill(7)?;
        assert_eq!(ours.download()?, [7]);
        Ok(())
    });
}

#[test]
fn a_loop_allocates_once_and_never_waits() {
    on_stand_in(Release::HIP_5_7, &["gfx1100"], || {
        let gpu = Device::open()?;
        let (module, stream) = (kernels::load("host", &gpu), gpu.default_stream());
        let round = |len| add(&module, 1, &mut stream.zeros(len)?);
        round(1000)?;
        let (objects, pending) = (live_objects(), pending_work());
        (990..1010).try_for_each(round)?;
        assert_eq!((live_objects(), pending_work()), (objects, pending + 2 * 20));
        assert_eq!((gpu.trim(), live_objects()), (4096, objects - 1));
        Ok(())
    });
}

#[test]
fn a_dropped_buffer_waits_for_every_stream_that_used_it() {
    on_stand_in(Release::HIP_7, &["gfx942"], || {
        let gpu = Device::open()?;
        let [a, b] = [gpu.create_stream()?, gpu.create_stream()?];
        let (module, mut old) = (kernels::load("host", &gpu), a.zeros(1)?);
        add(&module.on(&b), 1, &mut old)?;
        let address = old.as_ptr();
        drop(old);
        let new = a.upload(&[5_u32])?;
        b.synchronize()?;
        assert_eq!((new.as_ptr(), new.download()?), (address, vec![5]));
        Ok(())
    });
}
