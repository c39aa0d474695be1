//! Function pointers, trait objects, recursion and `core::fmt` in kernels, against the host.

use calls_kernels::{Case, formatting, large, limits, pointers, recursion, slices, targets};
use std::collections::BTreeSet;
use wavesmith::{Arch, Argument, Error, Grid, Module, Panic};
use wavesmith_tests::{code::disassemble, full, kernels};

fn archs() -> Vec<Arch> {
    kernels::archs(if full() { Arch::TESTED } else { &[Arch::GFX1100] })
}

fn modules() -> impl Iterator<Item = Module> {
    archs().into_iter().map(|arch| kernels::module("calls", arch))
}

fn assert_agree(cases: &[Case]) {
    let mut random = fastrand::Rng::with_seed(12);
    let seeds = Vec::from_iter((0..70).map(|i| if i < 6 { i } else { random.u64(..) }));
    for module in modules() {
        for (name, on_host) in cases {
            let gpu = module.device();
            let mut values = gpu.upload(&seeds).unwrap();
            let arguments = [Argument::memory_mut(&mut values)];
            // SAFETY: that is the parameter of each case's kernel, and all are safe code.
            unsafe { module.launch_by_name(name, Grid::covering(seeds.len()), &arguments) }
                .unwrap();
            let values = values.download().unwrap_or_else(|error| panic!("on {gpu}: {error}"));
            assert_eq!(
                values,
                Vec::from_iter(seeds.iter().copied().map(on_host)),
                "{name} on {gpu}"
            );
            // `core` copies padding and spare room, which is nothing to warn an author of.
            let report = gpu.simulation().and_then(|it| it.last_report());
            let warnings = report.map(|it| it.warnings).unwrap_or_default();
            assert!(name == &"aligned_frames" || warnings.is_empty(), "{name}: {warnings:?}");
        }
    }
}

#[test]
fn calls_through_pointers() {
    assert_agree(pointers::CASES);
}

#[test]
fn pointers_that_pass_through_memory() {
    assert_agree(targets::CASES);
}

#[test]
fn a_call_has_no_targets_that_cannot_reach_it() {
    for arch in archs() {
        let object = kernels::object("calls", arch);
        let has_root = |name| disassemble(&object, name).iter().any(|it| it.contains("v_sqrt"));
        assert!(has_root("shuffled_roots") && !has_root("shuffled_bits"), "{arch}");
    }
}

#[test]
fn a_pointer_can_pass_from_one_kernel_to_another() {
    for module in modules() {
        for (which, step) in (0..).zip(targets::LEFT_BEHIND) {
            let (grid, mut values) =
                (Grid::workgroups(1), module.device().upload(&[4321]).unwrap());
            targets::leave_a_pointer(&module, grid, which).unwrap();
            // SAFETY: the pointer has been left.
            unsafe { targets::call_what_was_left(&module, grid, &mut values) }.unwrap();
            assert_eq!(values.download().unwrap(), [step(4321)]);
        }
    }
}

#[test]
fn functions_that_all_call_each_other_take_code_for_each_and_not_for_each_pair() {
    for arch in archs() {
        let size = disassemble(&kernels::object("calls", arch), "many_kinds_of_node").len();
        assert!((24 * 20..24 * 500).contains(&size), "{size} instructions on {arch}");
    }
}

#[test]
fn an_overflow_in_a_call_through_a_pointer_has_its_line() {
    for module in modules() {
        let mut values = module.device().upload(&[5]).unwrap();
        targets::nodes_too_deep(&module, Grid::workgroups(1), &mut values).unwrap();
        assert_at(&panic_of(values.download()), "// overflows", "stack overflow");
    }
}

#[test]
fn recursive_functions() {
    assert_agree(recursion::CASES);
}

#[test]
fn sorting_and_strings() {
    assert_agree(slices::CASES);
}

#[test]
fn formatting_into_a_buffer() {
    assert_agree(formatting::CASES);
}

#[test]
fn any_type_can_be_printed() {
    use formatting::{descend, particle, print_any_type};
    let seeds = [0, 1, 2, 0x1234_5678_9a05, 1 << 40];
    let line = |&x: &u64| {
        format!("{:?} {:>9} {}", particle(x), std::net::Ipv4Addr::from(x as u32), descend(x, 0))
    };
    for module in modules() {
        let print = |seeds: &[u64]| {
            let seeds = module.device().upload(seeds).unwrap();
            module.stream().collect_output(|| print_any_type(&module, Grid::workgroups(1), &seeds))
        };
        let (result, text) = print(&seeds);
        result.unwrap();
        let expected = BTreeSet::from_iter(seeds.iter().map(line));
        assert_eq!(BTreeSet::from_iter(text.lines().map(String::from)), expected);
        let message = format!("{:?} is at depth 3", particle(5));
        assert_eq!(panic_of(print(&[5 << 3 | 7]).0).message(), message);
    }
}

#[test]
fn a_large_function() {
    assert_agree(large::CASES);
}

#[test]
fn scratch_and_real_calls_only_where_needed() {
    for arch in archs() {
        let object = kernels::object("calls", arch);
        let scratch = |name| object.kernel(name).unwrap().scratch_bytes;
        let calls = |name| disassemble(&object, name).iter().any(|it| it.starts_with("s_swappc"));
        for name in [
            "chosen_function",
            "table",
            "returned_function",
            "constant_nesting",
            "greatest_divisor",
        ] {
            assert_eq!((scratch(name), calls(name)), (0, false), "{name} on {arch}");
        }
        assert!(calls("many_copies") && !calls("fibonacci"), "{arch}");
        assert!(object.kernels().iter().all(|kernel| !kernel.uses_dynamic_stack));
        for (name, declared) in [("large_stack", 12 << 10), ("small_stack", 512)] {
            assert!((declared..declared + 200).contains(&scratch(name)), "{name} on {arch}");
        }
    }
}

fn panic_of<T>(result: wavesmith::Result<T>) -> Box<Panic> {
    match result.map(drop) {
        Err(Error::Panic(panic)) => panic,
        other => panic!("{other:?}"),
    }
}

/// Checks that a panic is at a line of the kernel crate that ends with `comment`.
fn assert_at(panic: &Panic, comment: &str, message: &str) {
    // A packed test has no source beside it.
    let sources = [
        ("src/limits.rs", include_str!("../kernels/calls/src/limits.rs")),
        ("src/targets.rs", include_str!("../kernels/calls/src/targets.rs")),
    ];
    let found = sources.iter().find(|(path, _)| panic.file().unwrap().ends_with(path));
    let (_, source) = found.unwrap_or_else(|| panic!("{panic}"));
    let line = source.lines().position(|line| line.ends_with(comment)).unwrap() as u32 + 1;
    assert_eq!(panic.line(), Some(line), "{panic}");
    assert!(panic.message().contains(message), "{panic}");
}

#[test]
fn each_kernel_has_the_stack_that_it_declares() {
    for module in modules() {
        let gpu = module.device();
        let (grid, mut out) = (Grid::covering(64), gpu.zeros(64).unwrap());
        let expected = |depths: [u32; 64]| depths.map(|depth| limits::descend(&[1; 8], depth));
        // Its addresses take twice the room there.
        let step = if gpu.arch().is_nvidia() { 1 } else { 2 };
        let deep = std::array::from_fn(|lane| step * lane as u32);
        limits::large_stack(&module, grid, &gpu.upload(&deep).unwrap(), &mut out).unwrap();
        assert_eq!(out.download().unwrap(), expected(deep), "{gpu}");

        // Every depth is either right or reported, and 512 bytes hold between 4 and 8 levels.
        let mut deepest = 0;
        for depth in (0..12).chain([u32::MAX]) {
            let mut depths = [1; 64];
            depths[37] = depth;
            limits::small_stack(&module, grid, &gpu.upload(&depths).unwrap(), &mut out).unwrap();
            match out.download() {
                Ok(values) => {
                    assert_eq!(values, expected(depths), "{gpu}");
                    deepest = depth;
                }
                error => {
                    let panic = panic_of(error);
                    assert_at(&panic, "// overflows", "stack overflow");
                    assert_eq!(panic.work_item(), [37, 0, 0]);
                }
            }
        }
        assert!((3..8).contains(&deepest), "{deepest} on {gpu}");
    }
}

fn shuffled<const N: usize>() -> [u32; N] {
    let mut items = std::array::from_fn(|i| i as u32);
    fastrand::Rng::with_seed(3).shuffle(&mut items);
    items
}

#[test]
fn an_overflow_inside_core_has_the_authors_line() {
    for module in modules() {
        let mut rows = module.device().upload(&[shuffled()]).unwrap();
        limits::no_room_to_sort(&module, Grid::covering(1), &mut rows).unwrap();
        assert_at(&panic_of(rows.download()), "// too deep", "`#[kernel(stack = BYTES)]`");
    }
}

#[test]
fn a_long_sort_fits_the_default_stack() {
    for module in modules() {
        let mut rows = module.device().upload(&[shuffled()]).unwrap();
        limits::sort_in_place(&module, Grid::covering(1), &mut rows).unwrap();
        assert!(rows.download().unwrap()[0].into_iter().eq(0..5000));
    }
}

#[test]
fn lanes_that_recurse_together_can_meet() {
    for module in modules() {
        let gpu = module.device();
        let mut values = gpu.upload(&shuffled::<128>()).unwrap();
        limits::barriers_in_recursion(&module, Grid::workgroups(1), &mut values).unwrap();
        assert_eq!(values.download().unwrap(), [127 * 64; 128], "{gpu}");

        let mut depths = gpu.upload(&[2; 20]).unwrap();
        limits::votes_in_recursion(&module, Grid::workgroups(1), &mut depths).unwrap();
        assert_eq!(depths.download().unwrap(), [20 * (9 + 3 + 1); 20], "{gpu}");

        let mut depths = gpu.upload(&[2, 1]).unwrap();
        limits::votes_in_recursion(&module, Grid::workgroups(1), &mut depths).unwrap();
        assert_at(&panic_of(depths.download()), "// diverges", "the same recursive calls");
    }
}

#[test]
fn a_real_call_can_panic() {
    for module in modules() {
        let gpu = module.device();
        let (keys, mut out) = (gpu.upload(&[1]).unwrap(), gpu.zeros(128).unwrap());
        large::panics_in_a_call(&module, Grid::workgroups((1, 1)), &keys, &mut out).unwrap();
        let panic = panic_of(out.download());
        assert_eq!(panic.message(), "index 0 is out of bounds for length 0");
        assert_eq!((panic.kernel(), panic.work_item()), ("panics_in_a_call", [6, 8, 0]));
    }
}
