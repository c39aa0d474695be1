//! Code objects and memory that other code made.

use super::{add, device, loaded};
use crate::{Outcome, assert_refused};
use std::{fs, process::Command};
use wavesmith::{Arch, Argument, Device, Grid};
use wavesmith_tests::{clang::Clang, tools};

const SCALE: &str = r#"
#include <hip/hip_runtime.h>
extern "C" __global__ void scale(float a, float *x, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= a;
}"#;

fn check_scale(gpu: &Device, file: &[u8]) -> Outcome {
    let (mut x, grid) = (gpu.upload(&[1.0_f32, 2.0, 3.0])?, Grid::covering(3));
    let (a, n) = (|| Argument::value(&2.0_f32), || Argument::value(&2_u32));
    // SAFETY: clang compiled it, and the list that is accepted fits the kernel.
    unsafe {
        let module = gpu.load_bytes(file)?;
        module.launch_by_name("scale", grid, &[a(), Argument::memory_mut(&mut x), n()])?;
        assert_refused(module.launch_by_name("scale", grid, &[a()]), &["takes 3 arguments"]);
        let swapped = [Argument::memory_mut(&mut x), a(), n()];
        assert_refused(module.launch_by_name("scale", grid, &swapped), &["argument 1", "a value"]);
        assert_refused(
            module.launch_by_name("scale", grid, &[a(), a(), n()]),
            &["8 bytes", "given 4"],
        );
    }
    assert_eq!(x.download()?, [2.0, 4.0, 3.0]);
    Ok(())
}

#[test]
fn hip_code_loads_bare_or_in_a_bundle() -> Outcome {
    let tools = Clang::hip().zip(tools::program("clang-offload-bundler-22"));
    let Some((clang, bundler)) = tools else { return Ok(()) };
    let (gpu, folder) = (device(), tempfile::tempdir().unwrap());
    let (ours, other) =
        (gpu.arch(), if gpu.arch() == Arch::GFX90A { Arch::GFX942 } else { Arch::GFX90A });
    let bundle = |archs: &[Arch], flags: &[&str]| {
        let (mut command, file) = (Command::new(&bundler), folder.path().join("bundle"));
        command.args(["--type=o", "--targets=host-x86_64-unknown-linux-gnu", "--input=/dev/null"]);
        for &arch in archs {
            command.arg(format!("--targets=hipv4-amdgcn-amd-amdhsa--{arch}"));
            command.arg("--input").arg(clang.compile_to_file(arch, SCALE));
        }
        tools::output(command.args(flags).arg("--output").arg(&file));
        fs::read(file).unwrap()
    };
    let both = bundle(&[other, ours], &[]);
    check_scale(&gpu, clang.compile(ours, SCALE).bytes())?;
    check_scale(&gpu, &both)?;

    let missing = format!("--offload-arch={ours}");
    assert_refused(check_scale(&gpu, &bundle(&[other], &[])), &[other.name(), &missing]);
    assert_refused(
        check_scale(&gpu, &bundle(&[ours], &["--compress"])),
        &["--no-offload-compress"],
    );
    for len in (24..300).chain([both.len() - 1]) {
        assert_refused(check_scale(&gpu, &both[..len]), &["truncated"]);
    }
    Ok(())
}

#[test]
fn borrowed_memory_is_used_but_not_freed() -> Outcome {
    let (gpu, module) = loaded();
    let (stream, mut owner) = (gpu.create_stream()?, gpu.upload(&[1, 2, 3])?);
    // SAFETY: `owner` is left alone until the borrow is dropped.
    unsafe {
        let mut borrowed = gpu.borrow_memory(owner.as_mut_ptr().wrapping_add(1), 2)?;
        add(&module.on(&stream), 10, &mut borrowed)?;
        assert_refused(gpu.borrow_memory::<u32>(std::ptr::null_mut(), 1), &["null"]);
        assert_refused(
            gpu.borrow_memory(owner.as_mut_ptr().wrapping_byte_add(1), 1),
            &["alignment"],
        );
    }
    assert_eq!(owner.download()?, [1, 12, 13]);
    Ok(())
}

#[test]
fn work_on_a_lent_stream_is_ordered_like_a_launch() -> Outcome {
    let (gpu, module) = loaded();
    let (stream, mut x) = (gpu.create_stream()?, gpu.zeros(2)?);
    x.fill(5)?;
    let pointer = x.as_mut_ptr();
    // SAFETY: the pointer is valid, and `lend` orders the kernel.
    let poke = || unsafe { host_kernels::poke(&module.on(&stream), Grid::covering(1), pointer) };
    stream.lend(&[Argument::memory_mut(&mut x)], poke)??;
    add(&module, 1, &mut x)?;
    assert_eq!(x.download()?, [2, 6]);
    Ok(())
}
