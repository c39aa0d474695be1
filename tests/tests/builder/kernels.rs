//! What the link stage does for `#[kernel]`s.

use basics_kernels::{self as basics, Line};
use wavesmith::{Grid, Module};
use wavesmith_tests::{code::disassemble, kernels};

const SOURCE: &str = include_str!("../../kernels/basics/src/lib.rs");

fn modules() -> impl Iterator<Item = Module> {
    wavesmith_tests::archs().iter().map(|&arch| kernels::module("basics", arch))
}

fn line_with(text: &str) -> u32 {
    SOURCE.lines().position(|line| line.contains(text)).unwrap() as u32 + 1
}

#[test]
fn values_of_every_size_arrive() {
    for module in modules() {
        let line = Line { offset: 1 << 40, slope: 3, wobble: [0, 10, 20, 30] };
        let mut out = module.device().zeros(5).unwrap();
        basics::values(&module, Grid::covering(5), 7, line, true, -1000, &mut out).unwrap();
        assert_eq!(out.download().unwrap(), [0, 13, 26, 39, 12].map(|y| -(1 << 40) - y + 7 - 1000));
    }
}

#[test]
fn each_declaration_and_instantiation_has_its_own_lds() {
    for module in modules() {
        assert_eq!(module.object().kernel("tiles").unwrap().lds_bytes, 4 * 256);
        let mut out = module.device().zeros(64).unwrap();
        basics::tiles(&module, Grid::workgroups(1), &mut out).unwrap();
        let expected = (0..64).rev().map(|you| [you, 100 + you, 200 + you, 300 + you]);
        assert_eq!(out.download().unwrap(), Vec::from_iter(expected));
    }
}

#[test]
fn launch_bounds_reach_the_metadata_and_nothing_needs_scratch() {
    for &arch in wavesmith_tests::archs() {
        let object = kernels::object("basics", arch);
        let bounds =
            |name| object.kernel(name).map(|k| (k.required_workgroup_size, k.max_workgroup_size));
        assert_eq!(bounds("tiles").unwrap(), (Some([64, 1, 1]), 64));
        assert_eq!(bounds("values").unwrap(), (None, 256));
        let demo = kernels::artifact("examples/demo/kernels", arch).object;
        for kernel in object.kernels().iter().chain(demo.kernels()) {
            assert_eq!(kernel.scratch_bytes, 0, "{} on {arch}", kernel.name);
        }
    }
}

#[test]
fn the_demo_uses_the_tuned_instructions() {
    for &arch in wavesmith_tests::archs() {
        let demo = kernels::artifact("examples/demo/kernels", arch).object;
        let has = |kernel, any: &[&str]| {
            disassemble(&demo, kernel).iter().any(|text| any.iter().any(|part| text.contains(part)))
        };
        for kernel in ["sum", "count_lines", "histogram"] {
            assert!(
                has(kernel, &["global_load_dwordx4", "global_load_b128"]),
                "{kernel} on {arch}"
            );
            assert!(!has(kernel, &["flat_"]), "{kernel} on {arch}");
        }
        assert!(
            has("sum", &["_dpp"])
                && has("count_lines", &["v_readlane"])
                && has("histogram", &["ds_add"])
        );
    }
}

#[test]
fn a_panic_says_where_and_why_and_the_device_carries_on() {
    let cases = [
        ("0 => x[n]", "index 9 is out of bounds for length 3"),
        ("1 => x[..n]", "9"),
        ("2 => x[n - 7..1]", "2"),
        ("3 => x.get", "no such element"),
        ("4 => u8::try_from", "called `Result::unwrap()` on an `Err` value"),
        ("5 => how /", "attempt to divide by zero"),
        ("6 => panic!", ""),
    ];
    for module in modules() {
        let (x, grid) = (module.device().upload(&[1, 2, 3]).unwrap(), Grid::workgroups(3));
        let mut out = module.device().zeros(384).unwrap();
        for (how, (code, message)) in (0..).zip(cases) {
            basics::fail(&module, grid, how, 9, &x, &mut out).unwrap();
            let error = out.download().unwrap_err();
            let panic = error.as_panic().unwrap_or_else(|| panic!("{error}"));
            assert_eq!(panic.file(), Some("tests/kernels/basics/src/lib.rs"));
            assert_eq!(panic.line(), Some(line_with(code)));
            assert_eq!((panic.workgroup(), panic.work_item()), ([1, 0, 0], [70, 0, 0]));
            assert!(panic.message().contains(message), "{error}");
        }
        basics::fail(&module, grid, 99, 9, &x, &mut out).unwrap();
        assert_eq!(out.download().unwrap(), [1; 384]);
    }
}

#[test]
fn a_panic_ends_its_wave_before_the_other_lanes_wait_for_it() {
    for module in modules() {
        let mut flags = module.device().zeros(1).unwrap();
        basics::panic_then_wait(&module, Grid::workgroups(1), 5, &mut flags).unwrap();
        let error = flags.download().unwrap_err();
        assert_eq!(
            error.as_panic().and_then(|p| p.line()),
            Some(line_with("flags[index]")),
            "{error}"
        );
    }
}

#[test]
fn ordinary_rust_gives_the_cpus_answers() {
    let (xs, ys) = ([3_u32, u32::MAX, 17], [40_u32, 2]);
    let total = |i: usize| u128::from(xs[i]) + ys.get(i).map_or(0, |&y| u128::from(y));
    let expected = [0, 1, 2].map(|i| ((total(i) << 70) / (3 << 64 | 1)) as u64 / 2);
    for module in modules() {
        let gpu = module.device();
        let (x, y, mut out) =
            (gpu.upload(&xs).unwrap(), gpu.upload(&ys).unwrap(), gpu.zeros(3).unwrap());
        basics::ordinary(&module, Grid::covering(3), &x, &y, &mut out).unwrap();
        assert_eq!(out.download().unwrap(), expected);
    }
}

#[test]
fn a_lock_is_seen_by_the_sanitizer_and_what_it_guards_avoids_the_scalar_cache() {
    for module in modules() {
        let mut count = module.device().zeros(1).unwrap();
        basics::locked_count(&module, Grid::workgroups(20), &mut count).unwrap();
        assert_eq!(count.download().unwrap(), [20]);
    }
}
