//! The messages of `core`'s own panics in kernels, against those of the same code on the host.

use messages_kernels::{CUT, WHOLE, always};
use std::panic::catch_unwind;
use wavesmith::{Arch, Argument, Grid, Module, Panic};
use wavesmith_tests::{full, kernels};

const ITEMS: [u16; 5] = [1, 255, 4096, 0, 7];

fn archs() -> Vec<Arch> {
    kernels::archs(if full() { Arch::TESTED } else { &[Arch::GFX942] })
}

fn modules() -> impl Iterator<Item = Module> {
    archs().into_iter().map(|arch| kernels::module("messages", arch))
}

fn launch(module: &Module, kernel: &str, numbers: &[u32]) -> Option<Panic> {
    let gpu = module.device();
    let (numbers, items) = (gpu.upload(numbers).unwrap(), gpu.upload(&ITEMS).unwrap());
    let arguments = [Argument::memory(&numbers), Argument::memory(&items)];
    // SAFETY: those are the parameters of each case's kernel, and all are safe code.
    unsafe { module.launch_by_name(kernel, Grid::workgroups(2), &arguments) }.unwrap();
    let error = gpu.synchronize().err()?;
    Some(error.as_panic().unwrap_or_else(|| panic!("{kernel} on {gpu}: {error}")).clone())
}

fn on_host(case: fn(u32, &[u16]), number: u32) -> String {
    let payload = catch_unwind(|| case(number, &ITEMS)).unwrap_err();
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.or(payload.downcast_ref::<String>().cloned()).unwrap()
}

#[test]
fn messages_are_those_of_the_host() {
    for module in modules() {
        for &(name, case) in WHOLE {
            assert_eq!(launch(&module, name, &[0; 128]), None, "{name}");
            for (place, number) in [(0, 1), (70, 7), (127, 41), (33, 1_000_003)] {
                let mut numbers = [0; 128];
                numbers[place] = number;
                let panic = launch(&module, name, &numbers).unwrap();
                assert_eq!(panic.message(), on_host(case, number), "{name} on {}", module.device());
                assert_eq!(panic.work_item()[0] as usize, place % 64);
            }
        }
    }
}

#[test]
fn when_all_fail_the_values_are_those_of_the_named_work_item() {
    let rank = |panic: &Panic| 64 * panic.workgroup()[0] + panic.work_item()[0];
    let numbers = Vec::from_iter((0..128).map(|i| 12 * i + 1));
    for module in modules() {
        for &(name, case) in WHOLE {
            let panic = launch(&module, name, &numbers).unwrap();
            assert_eq!(panic.message(), on_host(case, numbers[rank(&panic) as usize]), "{name}");
        }
        let gpu = module.device();
        always(&module, Grid::workgroups(2), &gpu.upload(&ITEMS).unwrap()).unwrap();
        let error = gpu.synchronize().unwrap_err();
        let panic = error.as_panic().unwrap();
        assert_eq!(panic.message(), format!("{} has {ITEMS:?}", rank(panic)));
    }
}

#[test]
fn a_message_ends_where_it_cannot_be_followed() {
    for module in modules() {
        let message = |name, number| launch(&module, name, &[number]).unwrap().message().to_owned();
        assert_eq!(message("chosen_at_run_time", 1), "1 is …");
        assert_eq!(message("failing", 1), "1 is half…");
        assert_eq!(message("endless", 2), "2 is 2 1 ");
        let long = message("endless", 99);
        let whole = on_host(CUT[2].1, 99);
        assert!(long.len() > 15 && whole.starts_with(long.strip_suffix('…').unwrap()), "{long}");
    }
}

#[test]
fn a_long_message_is_cut_at_once() {
    for module in modules() {
        let gpu = module.device();
        always(&module, Grid::workgroups(1), &gpu.zeros(1 << 24).unwrap()).unwrap();
        let error = gpu.synchronize().unwrap_err();
        let message = error.as_panic().unwrap().message();
        assert!(message.ends_with(", 0, …]") && message.matches(", 0").count() > 300, "{message}");
    }
}

#[test]
fn no_message_costs_scratch() {
    for arch in archs().into_iter().filter(|arch| !arch.is_nvidia()) {
        let object = kernels::object("messages", arch);
        let spilling = object.kernels().iter().filter(|kernel| kernel.scratch_bytes > 0);
        assert_eq!(Vec::from_iter(spilling.map(|kernel| &kernel.name)), [""; 0], "{arch}");
    }
}
