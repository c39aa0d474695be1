use super::{add, device, doomed};
use crate::{Outcome, assert_refused};
use std::{io::Write, thread};
use wavesmith::{Arch, Backend, Device};
use wavesmith_tests::kernels;

fn two_devices() -> Option<[Device; 2]> {
    let first = device();
    let second = match first.properties().backend {
        Backend::Simulator => Some(Device::simulator(Arch::GFX1100).unwrap()),
        _ => Device::all().unwrap().into_iter().find(|other| *other != first),
    };
    if second.is_none() {
        // Unlike `eprintln!`, this shows for a test that passes.
        writeln!(std::io::stderr(), "SKIPPED a test that needs two GPUs").ok();
    }
    Some([first, second?])
}

#[test]
fn properties_are_plausible() -> Outcome {
    let gpu = device();
    let properties = gpu.properties();
    assert_eq!(properties.target.parse::<Arch>()?, gpu.arch());
    assert_eq!(
        (properties.lds_bytes, properties.max_workgroup_size),
        (gpu.arch().lds_bytes(), 1024)
    );
    assert!((1..1000).contains(&properties.compute_units), "{properties:?}");
    assert!((1..=properties.memory_bytes).contains(&gpu.free_bytes()?));
    assert!(gpu.to_string().contains(gpu.arch().name()));
    Ok(())
}

#[test]
fn copies_between_devices_are_ordered_on_both() -> Outcome {
    let Some([near, far]) = two_devices() else { return Ok(()) };
    let (near_module, far_module) = (kernels::load("host", &near), kernels::load("host", &far));
    let (mut here, mut there) = (near.zeros(2)?, far.zeros(2)?);
    add(&near_module, 1, &mut here)?;
    there.copy_from(&here)?;
    // Freeing waits only for the device that allocated, which is not the one that is reading.
    drop(here);
    add(&far_module, 10, &mut there)?;
    let mut back = near.default_stream().zeros(2)?;
    far.default_stream().copy(&there, &mut back)?;
    assert_eq!(back.download()?, [11; 2]);

    doomed(&far_module, &mut there)?;
    back.copy_from(&there)?;
    assert_refused(back.download(), &["index 7"]);
    assert_refused(far.synchronize(), &["index 7"]);
    Ok(())
}

#[test]
fn things_from_another_device_are_refused() -> Outcome {
    let Some([near, far]) = two_devices() else { return Ok(()) };
    let (module, stream) = (kernels::load("host", &near), near.default_stream());
    let (mut here, mut there) = (near.zeros(1)?, far.zeros(1)?);
    assert_refused(add(&module, 1, &mut there), &["argument 2", "another device"]);
    assert_refused(add(&module.on(&far.default_stream()), 1, &mut there), &["another device"]);
    assert_refused(stream.fill(&mut there, 1), &["another device"]);
    assert_refused(stream.copy(&far.zeros(1)?, &mut there), &["another device"]);
    assert_refused(stream.capture(|| here.copy_from(&there)), &["between devices"]);
    let elsewhere = far.default_stream().record_event()?;
    assert_refused(stream.record_event()?.elapsed_since(&elsewhere), &["one device"]);
    Ok(())
}

#[test]
fn a_second_device_works_and_drops_on_new_threads() -> Outcome {
    let Some([_, far]) = two_devices() else { return Ok(()) };
    let (module, mut values) = (kernels::load("host", &far), far.zeros(1)?);
    thread::scope(|scope| scope.spawn(|| add(&module, 3, &mut values)).join().unwrap())?;
    assert_eq!(values.download()?, [3]);
    add(&module, 1, &mut values)?;
    thread::spawn(move || drop((values, module))).join().unwrap();
    far.synchronize()
}
