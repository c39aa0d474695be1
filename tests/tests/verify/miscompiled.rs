//! Each way in which a miscompilation shows is reported, with its line.

use crate::{UNCURED, expect_agreement, line_of, load, verifying};
use verify_kernels::miscompiled::*;
use wavesmith::{Error, Grid, Module};

/// A word whose low 24 bits LLVM divides by 3 wrongly.
const WORD: u32 = 0x12e7_6425;
const QUOTIENT: u32 = (WORD & 0xff_ffff) / 3;

fn module() -> Module {
    let mut options = verifying();
    options.budget = 100_000;
    load(&UNCURED, options)
}

#[track_caller]
fn expect_report(module: &Module, at_fault: &str, parts: &[&str]) {
    let error = module.device().synchronize().unwrap_err();
    let Error::Miscompiled(found) = &error else { panic!("{error}") };
    let line = line_of("miscompiled.rs", &format!("at fault: {at_fault}"));
    assert_eq!(found.line, Some(line), "{error}");
    assert!(error.is_kernel_failure());
    let place = format!("miscompiled.rs:{line}: ");
    for part in parts.iter().chain(&[place.as_str(), "#[kernel(literal)]", "--literal"]) {
        assert!(error.to_string().contains(part), "no `{part}` in: {error}");
    }
    // It is the only error, and the device works on.
    module.device().synchronize().unwrap();
}

fn one() -> Grid {
    Grid::workgroups(1)
}

#[test]
fn a_wrong_element_is_named_with_both_values_and_the_remedy_works() {
    let module = module();
    let gpu = module.device();
    let (levels, gains) = (gpu.upload(&[0, 0, 180]).unwrap(), gpu.upload(&[9, 0, 90]).unwrap());
    let (mut sums, mut dimmed) = (gpu.zeros(3).unwrap(), gpu.zeros(3).unwrap());
    dim(&module, one(), &levels, &gains, &mut sums, &mut dimmed).unwrap();
    expect_report(&module, "scale", &["`dim`", "element 2 of `dimmed` is ", "gives 63 (0x3f)"]);
    // Memory is as the kernel itself left it.
    assert_eq!(sums.download().unwrap(), [9, 0, 270]);
    assert_ne!(dimmed.download().unwrap(), [0, 0, 63]);

    dim_literally(&module, one(), &levels, &gains, &mut dimmed).unwrap();
    expect_agreement(&module);
    assert_eq!(dimmed.download().unwrap(), [0, 0, 63]);
}

#[test]
fn statics_printed_values_and_appended_values_are_checked() {
    let module = module();
    let (gpu, grid) = (module.device(), Grid::workgroups(3));
    let bytes = |from: u8| gpu.upload(&Vec::from_iter(from..from + 150)).unwrap();
    let (levels, gains) = (bytes(100), bytes(50));
    add_brightness(&module, grid, &levels, &gains).unwrap();
    expect_report(&module, "scale", &["static_BRIGHTNESS"]);

    let (mut len, mut list) = (gpu.zeros(1).unwrap(), gpu.zeros(150).unwrap());
    append_dimmed(&module, grid, &levels, &gains, &mut len, &mut list).unwrap();
    expect_report(&module, "scale", &["element 0 of `list`", "not only their order"]);

    let (result, text) = module.stream().collect_output(|| {
        print_dimmed(&module, grid, &levels, &gains)?;
        expect_report(&module, "scale", &["what it prints"]);
        Ok(())
    });
    assert_eq!((result.unwrap(), text.lines().count()), ((), 150));
}

#[test]
fn a_panic_in_one_build_or_on_another_line_is_a_difference() {
    let module = module();
    let (words, by) = (module.device().upload(&[WORD]), module.device().upload(&[3]));
    let (words, by) = (words.unwrap(), by.unwrap());
    let [first, second] = ["first", "second"].map(|which| {
        format!("miscompiled.rs:{}", line_of("miscompiled.rs", &format!("the {which} refusal")))
    });
    for (refused, parts) in [
        ([QUOTIENT + 1, 0], ["it panics at", &format!("{first}, and its literal build runs to")]),
        ([0, QUOTIENT], ["it runs to its end, and its literal build panics at", &second]),
        ([QUOTIENT + 1, QUOTIENT], [&format!("{first}, and its literal build panics"), &second]),
    ] {
        refuse(&module, one(), &words, &by, refused[0], refused[1]).unwrap();
        expect_report(&module, "quotient", &parts);
    }
}

#[test]
fn a_fault_or_an_endless_loop_in_one_build_is_a_difference() {
    let module = module();
    let gpu = module.device();
    let (words, table) = (gpu.upload(&[WORD]).unwrap(), gpu.upload(&[7, 8, 9]).unwrap());
    look_up(&module, one(), &words, 3, &table, &mut gpu.zeros(1).unwrap()).unwrap();
    expect_report(&module, "look_up", &["it faults (access out of bounds at "]);

    for (flag, said) in [(QUOTIENT, "it never ends"), (QUOTIENT + 1, "literal build never ends")] {
        let (by, mut flag) = (gpu.upload(&[3]).unwrap(), gpu.upload(&[flag]).unwrap());
        wait_for(&module, one(), &words, &by, &mut flag).unwrap();
        expect_report(&module, "quotient", &[said]);
    }
}

#[test]
fn a_float_sum_that_no_order_of_atomics_gives_is_a_difference() {
    let module = module();
    let gpu = module.device();
    let (mut total, mut delays) = (gpu.upload(&[1e9]).unwrap(), gpu.zeros(256).unwrap());
    trickle(&module, Grid::workgroups(4), &mut total, 8.0, &mut delays).unwrap();
    expect_report(&module, "trickle", &["element 0 of `total`", "gives 1000000000.0"]);
}
