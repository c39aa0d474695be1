use super::{add, device, loaded};
use crate::{Outcome, assert_refused};
use host_kernels::{describe, echo, saxpy, visit};
use wavesmith::{Arch, Argument, Grid, Kernels};
use wavesmith_tests::kernels;

#[test]
fn a_typed_launch_computes() -> Outcome {
    let (gpu, module) = loaded();
    for len in [0, 1, 1000] {
        let xs: Vec<_> = (0..len).map(|i| i as f32).collect();
        let (x, mut y) = (gpu.upload(&xs)?, gpu.upload(&vec![1.0; len])?);
        saxpy(&module, Grid::covering(len), 2.0, &x, &mut y)?;
        assert_eq!(y.download()?, xs.iter().map(|x| 2.0 * x + 1.0).collect::<Vec<_>>());
    }
    Ok(())
}

#[test]
fn arguments_of_every_alignment_arrive() -> Outcome {
    let (gpu, module) = loaded();
    let mut out = gpu.zeros(5)?;
    echo(&module, Grid::covering(5), 200, 1 << 40, true, [1, 2, 3], 9 << 64, &mut out)?;
    assert_eq!(out.download()?, [200, 1 << 40, 1, 3, 9]);
    Ok(())
}

#[test]
fn the_kernel_sees_the_grid_that_was_asked_for() -> Outcome {
    let (gpu, module) = loaded();
    let seen = |grid| {
        let mut out = gpu.zeros(7)?;
        describe(&module, grid, &mut out).and_then(|()| out.download())
    };
    assert_eq!(seen(Grid::covering(257))?, [2, 1, 1, 256, 1, 1, 0]);
    let grid = Grid::covering((9, 4, 3)).with_workgroup((8, 2, 1)).with_dynamic_lds(48);
    assert_eq!(seen(grid)?, [2, 2, 3, 8, 2, 1, 48]);
    for empty in
        [Grid::covering(0), Grid::workgroups((3, 0)), Grid::workgroups(1).with_workgroup(0)]
    {
        assert_eq!(seen(empty)?, [0; 7]);
    }

    let (one, room) = (Grid::workgroups(1), gpu.properties().lds_bytes as usize - 1024);
    assert_eq!(seen(one.with_dynamic_lds(room))?[6], room);
    assert_refused(seen(one.with_dynamic_lds(room + 1)), &["`describe`", "1024 bytes of static"]);
    assert_refused(seen(one.with_workgroup(513)), &["512"]);
    assert_refused(seen(Grid::covering(1 << 32)), &["2^32 work-items"]);
    assert_refused(seen(Grid::workgroups((1, 1, 65_536))), &["along z", "65535"]);
    assert_refused(visit(&module, one.with_workgroup(32)), &["[64, 1, 1]", "[32, 1, 1]"]);
    assert_refused(visit(&module, Grid::workgroups((1, 2))), &["1-dimensional"]);
    Ok(())
}

#[test]
fn a_launch_by_name_is_checked_against_the_signature() -> Outcome {
    let (gpu, module) = loaded();
    let (x, mut y) = (gpu.upload(&[1.0_f32, 2.0])?, gpu.zeros::<u8>(8)?);
    // SAFETY: the kernel is safe, and the lists that are accepted fit it.
    let run = |arguments: &[Argument<'_>]| unsafe {
        module.launch_by_name("saxpy", Grid::covering(2), arguments)
    };
    let (a, x) = (|| Argument::value(&3.0_f32), || Argument::memory(&x));
    run(&[a(), x(), Argument::memory_mut(&mut y)])?;
    assert_eq!(y.cast::<f32>()?.download()?, [3.0, 6.0]);

    assert_refused(run(&[a(), x()]), &["takes 3 arguments", "given 2"]);
    assert_refused(
        run(&[Argument::value(&3.0_f64), x(), x()]),
        &["`a: f32`", "4 bytes", "given 8"],
    );
    assert_refused(run(&[x(), x(), x()]), &["argument 1", "takes a value"]);
    assert_refused(run(&[a(), a(), x()]), &["argument 2", "takes a buffer"]);
    assert_refused(run(&[a(), x(), x()]), &["argument 3", "reading only"]);
    assert_refused(run(&[a(), Argument::memory(&y.slice(..7)?), x()]), &["4-byte", "7 bytes"]);
    // SAFETY: nothing is launched.
    let unknown = unsafe { module.launch_by_name("daxpy", Grid::covering(1), &[]) };
    assert_refused(unknown, &["`daxpy`", "saxpy"]);
    Ok(())
}

#[test]
fn a_kernel_of_the_same_name_from_another_crate_is_refused() {
    use wavesmith_device::prelude::*;
    #[kernel(workgroup = 64)]
    fn add(_: u32, _: &[u32]) {}

    let (gpu, module) = loaded();
    let result = add(&module, Grid::covering(1), 1, &gpu.zeros(1).unwrap());
    assert_refused(result, &["`add`", "another signature"]);
}

#[test]
fn the_code_object_that_fits_is_chosen() -> Outcome {
    let gpu = device();
    let other = if gpu.arch() == Arch::GFX1100 { Arch::GFX942 } else { Arch::GFX1100 };
    let bytes = |arch| &*kernels::object("host", arch).bytes().to_vec().leak();
    let objects = &*vec![bytes(other), bytes(gpu.arch())].leak();
    // SAFETY: the builder made them.
    let [both, wrong] =
        [objects, &objects[..1]].map(|it| unsafe { Kernels::from_code_objects("mine", it) });
    let mut one = gpu.zeros(1)?;
    add(&gpu.load(&both)?, 1, &mut one)?;
    assert_eq!(one.download()?, [1]);
    assert_refused(
        gpu.load(&wrong),
        &["`mine`", &format!("WAVESMITH_ARCH={other},{}", gpu.arch())],
    );

    // SAFETY: none of these loads.
    unsafe {
        assert_refused(gpu.load_bytes(objects[0]), &[other.name(), gpu.arch().name()]);
        assert_refused(gpu.load_bytes(&objects[1][..objects[1].len() - 1]), &["truncated"]);
        assert_refused(gpu.load_bytes(b"#!/bin/sh"), &["not an AMD GPU code object"]);
    }
    Ok(())
}

#[test]
fn statics_are_ordered_against_launches_and_outlive_the_module() -> Outcome {
    let (gpu, module) = loaded();
    let module = module.on(&gpu.create_stream()?);
    // SAFETY: it is an atomic `u32`, and no other thread has the module.
    let mut visits = unsafe { module.global::<u32>("VISITS")? };
    visit(&module, Grid::workgroups(2))?;
    assert_eq!(visits.download()?, [228]);
    visits.fill(1)?;
    visit(&module, Grid::workgroups(1))?;
    // SAFETY: neither gives a buffer.
    unsafe {
        assert_refused(module.global::<u64>("VISITS"), &["4 bytes", "u64"]);
        assert_refused(module.global::<u32>("VISIT"), &["no static named `VISIT`"]);
    }
    drop(module);
    assert_eq!(visits.download()?, [65]);
    Ok(())
}
