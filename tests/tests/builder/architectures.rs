//! Every row of the table of architectures, and the generic targets.

use demo_kernels::{count_lines, histogram, saxpy, sum};
use wavesmith::{Arch, Device, Grid};
use wavesmith_tests::{full, kernels};

/// The demo's kernels use LDS, DPP, votes and atomics.
fn runs_the_demo(built_for: Arch, gpu: Arch) -> wavesmith::Result<()> {
    let gpu = Device::simulator(gpu)?;
    // SAFETY: the builder has just made it.
    let module =
        unsafe { gpu.load_object(kernels::artifact("examples/demo/kernels", built_for).object) }?;
    let (text, grid) = ("one\ntwo\n".repeat(700), Grid::workgroups(3));
    let x = gpu.upload(&Vec::from_iter((0..3000).map(|i| i as f32)))?;
    let (mut y, mut total) = (gpu.upload(&[1.0; 3000])?, gpu.zeros(1)?);
    saxpy(&module, grid, 0.5, &x, &mut y)?;
    sum(&module, grid, &y, &mut total)?;
    let (text, mut lines, mut counts) =
        (gpu.upload(text.as_bytes())?, gpu.zeros(1)?, gpu.zeros(256)?);
    count_lines(&module, grid, &text, &mut lines)?;
    histogram(&module, grid, &text, &mut counts)?;
    let found = (total.download()?[0], lines.download()?[0], counts.download()?[usize::from(b'o')]);
    assert_eq!(found, (2_252_250.0, 1400, 1400), "{built_for} on {gpu}");
    assert!(gpu.simulation().unwrap().take_warnings().is_empty(), "{built_for} on {gpu}");
    Ok(())
}

#[test]
fn each_processor_runs_its_own_code() {
    let sample = ["gfx906", "gfx90c", "gfx1010", "gfx1153"];
    for arch in Arch::known().filter(|arch| full() || sample.contains(&arch.name())) {
        runs_the_demo(arch, arch).unwrap();
    }
}

#[test]
fn generic_code_runs_on_each_member_of_its_family_and_on_no_other() {
    for generic in Arch::generics().filter(|arch| full() || arch.name() == "gfx11-generic") {
        let members = Vec::from_iter(Arch::known().filter(|arch| arch.generic() == Some(generic)));
        assert!(members.len() > 1, "{generic}");
        members.into_iter().for_each(|member| runs_the_demo(generic, member).unwrap());
        let refusal = runs_the_demo(generic, Arch::GFX90A).unwrap_err().to_string();
        assert!(refusal.contains(generic.name()) && refusal.contains("gfx90a"), "{refusal}");
    }
}
