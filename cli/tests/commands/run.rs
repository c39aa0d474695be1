use crate::{expect, folder_with_demo, wavesmith};
use std::fs;
use std::path::Path;
use wavesmith::Arch;
use wavesmith_builder::Builder;
use wavesmith_tests::clang::Clang;
use wavesmith_tests::kernels::Scratch;
use wavesmith_tests::repository;
use wavesmith_tests::stand_in::{Release, StandIn};

/// A file written by the format's specification, and not by the library that reads it.
fn npy(version: u8, descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    let len = (header.len() as u32).to_le_bytes();
    [
        b"\x93NUMPY",
        &[version, 0][..],
        &len[..if version == 1 { 2 } else { 4 }],
        header.as_bytes(),
        data,
    ]
    .concat()
}

pub(crate) fn floats(values: &[f32]) -> Vec<u8> {
    let data: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    npy(1, "'<f4'", false, &format!("{},", values.len()), &data)
}

pub(crate) fn read_floats(path: &Path) -> (Vec<u64>, Vec<f32>) {
    let file = npyz::NpyFile::new(fs::File::open(path).unwrap()).unwrap();
    (file.shape().to_vec(), file.into_vec().unwrap())
}

#[track_caller]
pub(crate) fn run(folder: &Path, arguments: &str, status: i32, expected: &[&str]) {
    expect(wavesmith(folder).arg("run").args(arguments.split(' ')), status, expected);
}

const SAXPY: &str = "demo.hsaco saxpy --grid 2 --block 256";

#[test]
fn it_simulates_the_files_architecture_and_writes_outputs() {
    let folder = folder_with_demo(Arch::GFX1100);
    let folder = folder.path();
    fs::write(folder.join("x.npy"), floats(&[1.0, 2.0, 3.0])).unwrap();
    fs::write(folder.join("y.npy"), floats(&[10.0, 20.0, 30.0])).unwrap();
    run(
        folder,
        &format!("{SAXPY} f32:-2 in:x.npy inout:y.npy --profile p.json"),
        0,
        &["gfx1100", "y.npy"],
    );
    assert_eq!(read_floats(&folder.join("y.npy")).1, [8.0, 16.0, 24.0]);
    let profile: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.join("p.json")).unwrap()).unwrap();
    assert!(profile["counters"]["instructions"].is_object(), "{profile}");

    run(folder, "demo.hsaco sum --grid 1 --no-check in:y.npy out:a:b.npy:f32:1", 0, &[]);
    assert_eq!(read_floats(&folder.join("a:b.npy")), (vec![1], vec![48.0]));

    let hip = StandIn::new(Release::HIP_6_2, &["gfx1100"]);
    let arguments = format!("run {SAXPY} f32:1 in:x.npy inout:y.npy");
    expect(wavesmith(folder).envs(hip.env()).args(arguments.split(' ')), 0, &["HIP device 0"]);
    assert_eq!(read_floats(&folder.join("y.npy")).1, [9.0, 18.0, 27.0]);
}

#[test]
fn every_version_byte_order_and_memory_order_reads_alike() {
    let folder = folder_with_demo(Arch::GFX942);
    let by_rows: Vec<f32> = (0..12_u8).map(f32::from).collect();
    // What `numpy.asfortranarray(numpy.arange(12).reshape(2, 3, 2))` holds.
    let by_columns = [0_u8, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11].map(f32::from);
    for (version, big_endian, fortran) in [(1, true, false), (2, false, true), (3, true, true)] {
        let (descr, bytes): (_, fn(f32) -> [u8; 4]) =
            if big_endian { ("'>f4'", f32::to_be_bytes) } else { ("'<f4'", f32::to_le_bytes) };
        let values = if fortran { &by_columns[..] } else { &by_rows };
        let data: Vec<_> = values.iter().copied().flat_map(bytes).collect();
        fs::write(folder.path().join("x.npy"), npy(version, descr, fortran, "2, 3, 2", &data))
            .unwrap();
        run(folder.path(), &format!("{SAXPY} f32:1 in:x.npy out:y.npy:f32:4,3"), 0, &[]);
        assert_eq!(read_floats(&folder.path().join("y.npy")), (vec![4, 3], by_rows.clone()));
    }
}

#[test]
fn a_failed_run_says_why_and_leaves_the_files_alone() {
    let folder = folder_with_demo(Arch::GFX942);
    let folder = folder.path();
    let object = fs::read(folder.join("demo.hsaco")).unwrap();
    let files = [
        ("x.npy", floats(&[1.0])),
        ("y.npy", floats(&[5.0, 6.0])),
        ("double.npy", npy(1, "'<f8'", false, "1,", &[0; 8])),
        ("short.npy", npy(1, "'<f4'", false, "9,", &[0; 8])),
        ("huge.npy", npy(1, "'<f4'", false, "4294967296, 4294967296, 2", &[])),
        ("long.npy", b"\x93NUMPY\x03\x00\x00\x00\x00\xf0{".to_vec()),
        ("nested.npy", npy(1, "'<f4'", false, &["(".repeat(40), ")".repeat(40)].concat(), &[])),
        ("deep.npy", npy(1, "'<f4'", true, &"1,".repeat(65), &[0; 4])),
        ("objects.npy", npy(1, "'|O'", false, "1,", &[0; 8])),
        ("records.npy", npy(1, "[('a', '<f4')]", false, "1,", &[0; 4])),
        ("both.npz", b"PK\x03\x04".to_vec()),
        ("cut.hsaco", object[..object.len() / 2].to_vec()),
        ("program.hsaco", fs::read("/bin/true").unwrap()),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());

    let panics = format!("{SAXPY} f32:1 in:x.npy inout:y.npy --profile p.json");
    run(folder, &panics, 1, &["kernels/src/lib.rs:16", "index 1 is out of bounds for length 1"]);
    for (arguments, cause) in [
        ("f32:1 in:x.npy", "3 arguments"),
        ("bytes:0000 in:x.npy inout:y.npy", "4 bytes"),
        ("u32:1 in:x.npy inout:y.npy", "`a: f32` cannot take u32"),
        ("u8:256 in:x.npy inout:y.npy", "`256` is not a value of u8"),
        ("1.0 in:x.npy inout:y.npy", "TYPE:VALUE"),
        ("f32:1 in:x.npy in:y.npy", "is written"),
        ("f32:1 in:double.npy inout:y.npy", "cannot take f64"),
        ("f32:1 in:short.npy inout:y.npy", "needs 36 bytes"),
        ("f32:1 in:huge.npy inout:y.npy", "huge.npy"),
        ("f32:1 in:long.npy inout:y.npy", "4026531840 bytes, and the limit is 10000"),
        ("f32:1 in:nested.npy inout:y.npy", "42 brackets, and the limit is 4"),
        ("f32:1 in:deep.npy inout:y.npy", "65 dimensions, and the limit is 64"),
        ("f32:1 in:objects.npy inout:y.npy", "not a plain number"),
        ("f32:1 in:records.npy inout:y.npy", "not a plain number"),
        ("f32:1 in:both.npz inout:y.npy", ".npz archive"),
        ("f32:1 in:demo.hsaco inout:y.npy", "not a .npy file"),
        ("f32:1 in:none.npy inout:y.npy", "cannot read none.npy"),
        ("f32:1 inout:y.npy inout:./y.npy", "written twice"),
        ("f32:1 in:x.npy out:no/y.npy:f32:1", "cannot write no/y.npy"),
        ("f32:1 in:x.npy out:z.npy:f32", "type and length"),
        ("f32:1 in:x.npy out:z.npy:f32:999999999999999", "cannot allocate"),
        ("f32:1 in:x.npy inout:y.npy --lds 70000", "LDS"),
    ] {
        run(folder, &format!("{SAXPY} {arguments}"), 2, &[cause]);
    }
    run(folder, "demo.hsaco saxpy --grid 1 --block 64 f32:1 in:x.npy inout:y.npy", 2, &["256"]);
    run(folder, "demo.hsaco axpy --grid 1", 2, &["no kernel named `axpy`", "saxpy"]);
    run(folder, "cut.hsaco saxpy --grid 1", 2, &["truncated or damaged"]);
    run(folder, "x.npy saxpy --grid 1", 2, &["not an AMD GPU code object"]);
    run(folder, "program.hsaco saxpy --grid 1", 2, &["another processor"]);

    assert_eq!(fs::read_dir(folder).unwrap().count(), files.len() + 1);
    assert!(files.iter().all(|(name, bytes)| fs::read(folder.join(name)).unwrap() == *bytes));
}

#[test]
fn it_runs_foreign_code_and_checks_it() {
    let Some(clang) = Clang::opencl() else { return };
    let source = "kernel void fill(global float *out, float value) { out[__builtin_amdgcn_workitem_id_x()] = value; }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.hsaco"), clang.compile(Arch::GFX90A, source).bytes()).unwrap();
    let fill = |options: &str, status, expected: &[&str]| {
        run(
            folder.path(),
            &format!("k.hsaco fill {options} out:y.npy:f32:3 f32:7"),
            status,
            expected,
        );
    };
    fill("--grid 1 --block 4", 1, &["out of bounds"]);
    assert!(!folder.path().join("y.npy").exists());
    fill("--grid 1 --block 3", 0, &["gfx90a"]);
    assert_eq!(read_floats(&folder.path().join("y.npy")).1, [7.0; 3]);
}

#[test]
fn verify_names_the_miscompiled_line_and_refuses_what_it_cannot_check() {
    let source = "#![no_std]
        use wavesmith_device::prelude::*;
        #[kernel(workgroup = 64)]
        pub fn third(word: u32, by: u8, out: Disjoint<u32>) {
            for (i, out) in out {
                *out = ((word + i as u32) >> 8) / u32::from(by);
            }
        }";
    let kernels = Scratch::new(source);
    let folder = kernels.path();
    let builder = Builder::for_crate(folder).target_dir(repository("target")).out_dir(folder);
    builder.archs([Arch::GFX942]).without_cures(["all"]).build().unwrap();
    let third =
        |word: u32| format!("scratch.gfx942.hsaco third --grid 1 u32:{word} u8:3 out:y.npy:u32:1");
    let (right, wrong) = (third(0x900), third(0xe764_2500));
    let report = ["miscompiled at", "lib.rs:6: element 0 of `out` is 5054818", "gives 5054817"];
    run(folder, &format!("{wrong} --verify"), 1, &report);
    assert!(!folder.join("y.npy").exists());
    run(folder, &format!("{right} --verify"), 0, &["its literal build agrees"]);

    let by_variable = |value, arguments: &str, status, expected: &[&str]| {
        let mut command = wavesmith(folder);
        command.env("WAVESMITH_VERIFY", value).arg("run").args(arguments.split(' '));
        expect(&mut command, status, expected);
    };
    by_variable("1", &wrong, 1, &report);
    by_variable("0", &wrong, 0, &[]);

    fs::copy(repository("tests/stored/format-1.library.gfx942.hsaco"), folder.join("old.hsaco"))
        .unwrap();
    let old = "old.hsaco scale_f32 --grid 1 f32:2 out:y.npy:f32:1";
    run(folder, &format!("{old} --verify"), 2, &["old.hsaco", "cargo wavesmith build"]);
    by_variable("1", old, 0, &["warning", "cannot be verified"]);

    let hip = StandIn::new(Release::HIP_6_2, &["gfx942"]);
    let arguments = format!("run {right} --verify");
    let mut on_a_gpu = wavesmith(folder);
    expect(on_a_gpu.envs(hip.env()).args(arguments.split(' ')), 2, &["WAVESMITH_DEVICE=sim"]);
}

#[test]
fn data_is_checked_against_the_type_behind_a_generic_or_an_alias() {
    let kernels = Scratch::new(
        "#![no_std] use wavesmith_device::prelude::*;
         type Pair = [u32; 2];
         #[kernel(T = [f32, f16])] pub fn generic<T: Number>(_a: T, _x: Disjoint<T>) {}
         #[kernel] pub fn aliased(_x: Disjoint<Pair>) {}
         #[kernel] pub fn complex(_x: Disjoint<Complex<f32>>) {}",
    );
    kernels.build(Arch::GFX942).unwrap();
    for (arguments, refusal) in [
        ("generic_f32 f32:1 out:x.npy:f32:2", None),
        (
            "generic_f32 i32:1 out:x.npy:f32:2",
            Some("`_a: T` cannot take i32; convert the data to f32"),
        ),
        ("generic_f32 f32:1 out:x.npy:u32:2", Some("cannot take u32")),
        ("generic_f16 f16:1 out:x.npy:f16:2", None),
        ("generic_f16 f16:1 out:x.npy:bf16:2", Some("cannot take bf16")),
        ("aliased out:x.npy:u32:3,2", None),
        ("aliased out:x.npy:f64:3", Some("cannot take f64; convert the data to u32")),
        ("complex out:x.npy:c64:2", None),
        ("complex out:x.npy:f32:2,2", None),
        ("complex out:x.npy:f64:2", Some("cannot take f64")),
    ] {
        let line = format!("--grid 1 scratch.gfx942.hsaco {arguments}");
        run(kernels.path(), &line, if refusal.is_some() { 2 } else { 0 }, refusal.as_slice());
    }
}

#[test]
fn format_1_is_checked_by_its_spelling() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(repository("tests/stored/format-1.gfx942.hsaco"), folder.path().join("demo.hsaco"))
        .unwrap();
    fs::write(folder.path().join("x.npy"), floats(&[1.0, 2.0])).unwrap();
    run(folder.path(), &format!("{SAXPY} f32:3 in:x.npy out:y.npy:f32:2"), 0, &[]);
    assert_eq!(read_floats(&folder.path().join("y.npy")).1, [3.0, 6.0]);
    run(folder.path(), &format!("{SAXPY} f32:3 in:x.npy out:y.npy:i32:2"), 2, &["cannot take i32"]);
}
