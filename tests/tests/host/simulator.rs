//! What only the simulator does.

use crate::conformance::{add, doomed};
use crate::{Outcome, is_child, run_child};
use wavesmith::sim::{FindingKind, options_from_env};
use wavesmith::{Arch, Device, Error, Grid, Module};
use wavesmith_tests::kernels;

fn simulated() -> (Device, Module) {
    let gpu = Device::simulator_with(Arch::GFX942, Default::default()).unwrap();
    let module = kernels::load("host", &gpu);
    (gpu, module)
}

#[test]
fn a_fault_is_reported_as_a_panic_is_and_a_panic_comes_first() -> Outcome {
    let (gpu, module) = simulated();
    let mut x = gpu.zeros::<u32>(1)?;
    let outside = x.as_mut_ptr().wrapping_add(1);
    // SAFETY: the simulator stops the kernel at the bad address.
    let stray = || unsafe { host_kernels::poke(&module, Grid::covering(1), outside) };
    stray()?;
    assert!(matches!(x.download(), Err(Error::Fault(it)) if it.kind == FindingKind::OutOfBounds));
    doomed(&module, &mut x)?;
    stray()?;
    assert!(matches!(x.download(), Err(Error::Panic(_))));
    gpu.synchronize()
}

#[test]
fn the_types_in_a_report_can_be_named() -> Outcome {
    use wavesmith::sim::{InstructionCounts, Limiter, Occupancy, Report, Resources, Traffic};
    let (gpu, module) = simulated();
    add(&module, 1, &mut gpu.zeros(64)?)?;
    let report: Report = gpu.simulation().unwrap().last_report().unwrap();
    let Resources { occupancy, .. } = report.resources;
    let Occupancy { limiter, .. } = occupancy;
    let parts: (InstructionCounts, Traffic, Limiter) =
        (report.counters.instructions, report.counters.global_stores, limiter);
    assert_eq!(parts.1.bytes, 256);
    Ok(())
}

#[test]
fn counters_add_up_until_taken() -> Outcome {
    let (gpu, module) = simulated();
    let (simulation, mut x) = (gpu.simulation().unwrap(), gpu.zeros(128)?);
    add(&module, 1, &mut x)?;
    add(&module, 1, &mut x.slice_mut(..64)?)?;
    assert_eq!((simulation.launches(), simulation.last_report().unwrap().counters.waves), (2, 1));
    assert_eq!(simulation.take_counters().global_stores.bytes, 4 * (128 + 64));
    assert_eq!(simulation.take_counters().waves, 0);
    Ok(())
}

#[test]
fn warnings_and_panics_that_nobody_asks_for_are_printed_once() -> Outcome {
    if !is_child() {
        let said = run_child([("WAVESMITH_CHECK", "0"), ("WAVESMITH_SEED", "12")]);
        assert_eq!(said.matches("warning: read of uninitialised memory").count(), 1, "{said}");
        assert_eq!(said.matches("nothing waited for a failed kernel").count(), 1, "{said}");
        return Ok(());
    }
    let options = options_from_env()?;
    assert_eq!((options.checks, options.shuffle), (false, Some(12)));
    let (gpu, module) = simulated();
    for _ in 0..2 {
        // SAFETY: any bits are a `u32`, and on the simulator they are merely garbage.
        add(&module, 1, &mut unsafe { gpu.uninit(1)? })?;
    }
    let warnings = gpu.simulation().unwrap().take_warnings();
    assert!(matches!(&warnings[..], [it] if it.kind == FindingKind::Uninitialized), "{warnings:?}");
    doomed(&module, &mut gpu.zeros(1)?)
}
