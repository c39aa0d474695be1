//! What kernels print and panic with, against `std`'s formatting.

use crate::modules;
use debugging_kernels::many_formats;
use debugging_kernels::printing::*;
use wavesmith::{Arch, Grid, Module, Result};
use wavesmith_tests::kernels;

fn output(module: &Module, launch: impl FnOnce() -> Result<()>) -> String {
    let (result, text) = module.stream().collect_output(launch);
    result.unwrap();
    text
}

#[test]
fn formats_mean_what_they_do_in_std() {
    let cases: [(i32, f64, &[u16]); 3] =
        [(42, 1234.5678, &[1, 255, 4096]), (i32::MIN, -1e-7, &[]), (-1, f64::INFINITY, &[7])];
    for module in modules("debugging") {
        for (integer, float, list) in cases {
            let mut expected = String::new();
            macro_rules! append {
                ($($format:tt)*) => { expected += &(format!($($format)*) + "\n") };
            }
            many_formats!(append, integer, float, list);
            let list = module.device().upload(list).unwrap();
            let text =
                output(&module, || formats(&module, Grid::workgroups(1), integer, float, &list));
            assert_eq!(text, expected, "{}", module.device());
        }
    }
}

#[test]
fn every_work_item_prints_a_whole_line() {
    for module in modules("debugging") {
        let padding = module.device().upload(&[5]).unwrap();
        let text = output(&module, || roll_call(&module, Grid::workgroups(3), 7, &padding));
        let mut numbers: Vec<usize> =
            text.lines().map(|line| line.strip_suffix(" [5]").unwrap().parse().unwrap()).collect();
        numbers.sort_unstable();
        assert_eq!(numbers, (0..288).step_by(7).collect::<Vec<_>>(), "{}", module.device());

        let text = output(&module, || pieces(&module, Grid::workgroups(1), 4));
        assert!(
            text.starts_with("a5\n[") && text.ends_with(&format!(".rs:{DBG_LINE}] x * 2 = 8\n")),
            "{text}"
        );
    }
}

#[test]
fn a_full_log_counts_what_it_drops_and_recovers() {
    for arch in [Arch::GFX942, Arch::GFX1100] {
        let module = kernels::module("debugging", arch);
        let padding = module.device().upload(&[0; 1000]).unwrap();
        let text = output(&module, || roll_call(&module, Grid::workgroups(2), 1, &padding));
        let lines: Vec<_> = text.lines().collect();
        let (notice, kept) = lines.split_last().unwrap();
        assert!(kept.len() > 100 && kept.iter().all(|line| line.matches(", 0").count() == 999));
        assert!(
            notice.contains(&format!(" {} more messages were dropped", 192 - kept.len())),
            "{notice}"
        );

        let text = output(&module, || roll_call(&module, Grid::workgroups(1), 96, &padding));
        assert_eq!(text, format!("0 {:?}\n", [0; 1000]));
    }
}

#[test]
fn output_outlives_its_module_and_an_event_brings_it() {
    let gpu = kernels::device(Arch::DEFAULT);
    let (stream, padding) = (gpu.default_stream(), gpu.upload(&[1]).unwrap());
    let (result, text) = stream.collect_output(|| {
        let module = kernels::load("debugging", &gpu);
        roll_call(&module, Grid::workgroups(1), 96, &padding)?;
        stream.record_event()?.synchronize()
    });
    assert_eq!((result.unwrap(), text.as_str()), ((), "0 [1]\n"));
}

#[test]
fn panics_carry_their_values() {
    let mut x = vec![0; 2000];
    x[70] = 9;
    let cut_list = format!("all of {:?}", &x[..1020]).replace(']', ", …]");
    let messages = [
        "element 70 is +9",
        "assertion `left == right` failed\n  left: 9\n right: 0",
        "assertion `left != right` failed: at 70\n  left: (true, 1.5)\n right: (true, 1.5)",
        "no {values}",
        &cut_list,
        "assertion failed: x[i] == 0",
        "assertion `left == right` failed\n  left: 9\n right: 0",
    ];
    for module in modules("debugging") {
        let gpu = module.device();
        let (x, mut out) = (gpu.upload(&x).unwrap(), gpu.zeros(128).unwrap());
        for (how, message) in (0..).zip(messages) {
            let launch = || fail(&module, Grid::workgroups(1), how, &x, &mut out);
            let (result, text) = module.stream().collect_output(launch);
            let error = result.unwrap_err();
            let panic = error.as_panic().unwrap_or_else(|| panic!("{error}"));
            assert_eq!((panic.message(), panic.work_item()), (message, [70, 0, 0]), "{gpu}");
            assert_eq!((panic.line(), text.as_str()), (Some(FIRST_FAILURE_LINE + how), "before\n"));
        }
        // When all fail, the values are those of the work-item that is named.
        let x = gpu.upload(&(1..=128).collect::<Vec<_>>()).unwrap();
        let launch = || fail(&module, Grid::workgroups(1), 0, &x, &mut out);
        let error = module.stream().collect_output(launch).0.unwrap_err();
        let (message, [i, ..]) = error.as_panic().map(|it| (it.message(), it.work_item())).unwrap();
        assert_eq!(message, format!("element {i} is +{}", i + 1));
    }
}

#[test]
fn on_the_host_the_macros_are_ordinary() {
    let payload = std::panic::catch_unwind(|| wavesmith_device::assert_eq!(1, 2, "{:>2}", 3));
    let expected = "assertion `left == right` failed:  3\n  left: 1\n right: 2";
    assert_eq!(payload.unwrap_err().downcast_ref::<String>().unwrap(), expected);
}

#[test]
fn printing_needs_no_scratch() {
    for &arch in Arch::TESTED {
        for kernel in kernels::object("debugging", arch).kernels() {
            assert_eq!(kernel.scratch_bytes, 0, "{} on {arch}", kernel.name);
        }
    }
}
