//! A failure in each HIP call in turn.

use crate::binding::sys::SIGNATURES;
use crate::conformance::{add, doomed};
use crate::{GPUS, on_stand_in};
use std::{collections::BTreeSet, thread};
use wavesmith::{Arch, CodeObject, Device, Error, Result};
use wavesmith_tests::kernels;
use wavesmith_tests::stand_in::{Release, failing, live_objects};

/// Uses every HIP function. Whatever it gets back without an error must be right.
fn tour(object: &CodeObject) -> Result<()> {
    let (gpu, far) = (Device::open()?, Device::hip(1)?);
    // SAFETY: the builder made it.
    let module = unsafe { gpu.load_object(object.clone())? };
    let stream = gpu.create_stream()?;
    let start = stream.record_event()?;
    let (mut pinned, mut managed) = (gpu.pinned::<u32>(4)?, gpu.managed::<u32>(4)?);
    let (mut pooled, mut there) = (stream.upload(&[1, 2, 3, 4])?, far.zeros(4)?);
    pinned.cast_mut()?.fill(0x0102_u16)?;
    pinned.cast_mut()?.fill([1_u32, 2])?;
    add(&module, 1, &mut pooled)?;
    let (graph, ()) = stream.capture(|| {
        add(&module.on(&stream), 10, &mut pooled)?;
        stream.copy(&pooled, &mut managed)
    })?;
    graph.replay()?;
    there.copy_from(&managed)?;
    assert_eq!(there.download()?, [12, 13, 14, 15]);
    assert_eq!(pinned.as_slice()?, [1, 2, 1, 2]);
    let end = stream.record_event()?;
    end.is_complete()?;
    end.elapsed_since(&start)?;
    gpu.free_bytes()?;

    doomed(&module.on(&stream), &mut pooled)?;
    match gpu.synchronize().expect_err("a panic is never lost") {
        Error::Panic(panic) => assert_eq!(panic.kernel(), "gather"),
        other => return Err(other),
    }
    // Leave work pending for the drops.
    graph.replay()?;
    add(&module, 1, &mut pooled)?;
    there.copy_from(&pinned)
}

#[test]
fn nothing_leaks_or_is_freed_twice_whichever_call_fails() {
    const UNKNOWN: i32 = 999;
    on_stand_in(Release::HIP_7, GPUS, || {
        let (object, mut failed) = (kernels::object("host", Arch::GFX942), BTreeSet::new());
        for nth in 1.. {
            let before = live_objects();
            // A new thread, since a failure can leave another device current.
            let (result, call) = failing(nth, UNKNOWN, || {
                thread::scope(|s| s.spawn(|| tour(&object)).join().unwrap())
            });
            let Some(call) = call else {
                assert_eq!((result.is_ok(), live_objects()), (true, before));
                break;
            };
            match result {
                Ok(()) => {}
                Err(Error::Driver(error)) => assert_eq!((error.call, error.code), (call, UNKNOWN)),
                Err(other) => panic!("call {nth}, {call}: {other}"),
            }
            // What HIP itself refuses to release has to stay.
            let refused = ["Free", "Destroy", "Unload"].iter().any(|verb| call.ends_with(verb));
            assert_eq!(live_objects(), before + usize::from(refused), "call {nth}, {call}");
            failed.insert(call);
        }
        let spared: Vec<_> =
            SIGNATURES.iter().map(|it| it.0).filter(|it| !failed.contains(it)).collect();
        assert_eq!(spared, ["hipGetErrorName", "hipGetLastError"], "only these cannot fail");
        Ok(())
    });
}
