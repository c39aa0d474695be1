use super::{add, doomed, loaded};
use crate::{Outcome, assert_refused};
use wavesmith::Grid;

const DOOM: &[&str] = &["`gather`", "index 7 is out of bounds for length 5"];

#[test]
fn a_panic_says_where_and_why_and_the_device_stays_usable() -> Outcome {
    let (gpu, module) = loaded();
    let mut out = gpu.zeros(64 + 6)?;
    doomed(&module, &mut out)?;
    let error = out.download().unwrap_err();
    let panic = error.as_panic().unwrap();
    assert!(error.is_kernel_failure());
    assert_eq!((panic.kernel(), panic.message()), ("gather", DOOM[1]));
    assert!(panic.file().unwrap().ends_with("host/src/lib.rs"), "{panic}");
    assert_eq!(panic.line().zip(panic.column()), Some(host_kernels::GATHER_LOOKUP));
    assert_eq!((panic.workgroup(), panic.work_item()), ([1, 0, 0], [5, 0, 0]));

    out.fill(1)?;
    add(&module, 1, &mut out)?;
    assert_eq!(out.download()?, [2; 70]);
    Ok(())
}

#[test]
fn each_kind_of_panic_has_its_message() -> Outcome {
    let (gpu, module) = loaded();
    let (values, mut out) = (gpu.zeros(5)?, gpu.zeros(1)?);
    let grid = Grid::workgroups((3, 2)).with_workgroup((2, 3, 4));
    for (way, start, end, message) in [
        (0, 1, 9, "range bound 9 is out of bounds for length 5"),
        (0, 4, 2, "range starts at 4 but ends at 2"),
        (1, 5, 0, "the start is inside"),
        (2, 0, 0, "naïve"),
        (3, 7, 0, "7 is formatted"),
    ] {
        host_kernels::fail(&module, grid, way, start, end, &values, &mut out)?;
        let error = gpu.synchronize().unwrap_err();
        let panic = error.as_panic().unwrap();
        assert_eq!((panic.kernel(), panic.message()), ("fail", message));
        assert_eq!((panic.workgroup(), panic.work_item()), ([2, 1, 0], [1, 2, 3]));
    }
    Ok(())
}

#[test]
fn a_panic_goes_to_the_stream_that_launched_it() -> Outcome {
    let (gpu, module) = loaded();
    let (guilty, innocent) = (gpu.create_stream()?, gpu.create_stream()?);
    let (mut bad, mut good) = (guilty.zeros(1)?, innocent.zeros(1)?);
    doomed(&module.on(&guilty), &mut bad)?;
    add(&module.on(&innocent), 1, &mut good)?;
    assert_eq!(good.download()?, [1]);
    gpu.default_stream().synchronize()?;
    assert_refused(guilty.synchronize(), DOOM);
    guilty.synchronize()
}

#[test]
fn every_way_of_getting_results_reports_it_once() -> Outcome {
    let (gpu, module) = loaded();
    let stream = gpu.create_stream()?;
    let mut out = gpu.pinned(1)?;
    for way in 0..5 {
        doomed(&module.on(&stream), &mut out)?;
        let wait = || match way {
            0 => out.download().map(drop),
            1 => out.as_slice().map(drop),
            2 => stream.copy_to_host(&out, &mut [0]),
            3 => stream.record_event()?.synchronize(),
            _ => gpu.synchronize(),
        };
        assert_refused(wait(), DOOM);
        wait()?;
        gpu.synchronize()?;
    }
    Ok(())
}

#[test]
fn results_that_were_computed_from_a_panicked_kernel_are_refused() -> Outcome {
    let (gpu, module) = loaded();
    let [first, second, third] = [gpu.create_stream()?, gpu.create_stream()?, gpu.create_stream()?];
    let [mut a, mut b, mut c] = [first.zeros(1)?, second.zeros(1)?, third.zeros(1)?];
    doomed(&module.on(&first), &mut a)?;
    second.copy(&a, &mut b)?;
    third.copy(&b, &mut c)?;
    assert_refused(c.download(), DOOM);
    assert_refused(first.synchronize(), DOOM);
    gpu.synchronize()
}

#[test]
fn a_panic_outlives_its_module_and_its_stream() -> Outcome {
    let (gpu, module) = loaded();
    let mut out = gpu.zeros(1)?;
    doomed(&module.on(&gpu.create_stream()?), &mut out)?;
    drop(module);
    assert_refused(out.download(), &[DOOM[0], DOOM[1], "lib.rs"]);
    Ok(())
}
