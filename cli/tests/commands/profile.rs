//! Estimates from `run`: in the terminal, as JSON, as a page, and for a whole process.

use crate::run::{floats, read_floats, run};
use crate::{expect, folder_with_demo, wavesmith};
use std::fs;
use wavesmith::Arch;

const LEN: usize = 1 << 20;
const SAXPY: &str = "demo.hsaco saxpy --grid 4096 f32:2 in:x.npy inout:y.npy";

fn folder() -> tempfile::TempDir {
    let folder = folder_with_demo(Arch::GFX1100);
    for name in ["x.npy", "y.npy"] {
        fs::write(folder.path().join(name), floats(&vec![1.0; LEN])).unwrap();
    }
    folder
}

#[test]
fn a_profile_has_the_estimate_and_a_sample_writes_no_array() {
    let folder = folder();
    let folder = folder.path();
    let said = [
        "output is not valid",
        "an estimated",
        "on the RX 7900 XTX",
        "limited by memory",
        "src/lib.rs:16",
    ];
    run(folder, &format!("{SAXPY} --sample --profile p.json"), 0, &said);
    assert!(read_floats(&folder.join("y.npy")).1 == vec![1.0; LEN]);
    let profile: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.join("p.json")).unwrap()).unwrap();
    let estimate = &profile["estimate"];
    let [low, seconds, high] = [&estimate["range"][0], &estimate["seconds"], &estimate["range"][1]]
        .map(|it| it.as_f64().unwrap());
    // It moves 12 bytes for each element, and the card is rated at 960 GB/s.
    assert!((1.0..1.4).contains(&(seconds / (12.0 * LEN as f64 / 960e9))), "{estimate}");
    assert!(low < seconds && seconds < high && estimate["limit"] == "memory", "{estimate}");

    run(folder, &format!("{SAXPY} --gpu w7800"), 0, &["on the W7800", "wrote"]);
    assert!(read_floats(&folder.join("y.npy")).1 == vec![3.0; LEN]);
    run(folder, &format!("{SAXPY} --gpu MI300X"), 2, &["build it for gfx942", "W7800"]);
    run(folder, &format!("{SAXPY} --gpu H100"), 2, &["`H100`", "MI355X"]);
    fs::write(folder.join("x.npy"), floats(&[1.0])).unwrap();
    run(folder, &format!("{SAXPY} --sample"), 2, &["panicked at", "src/lib.rs:16"]);
}

#[test]
fn the_page_stands_alone_and_its_source_stays_text() {
    let folder = folder();
    let source = folder.path().join("examples/demo/kernels/src");
    fs::create_dir_all(&source).unwrap();
    fs::write(source.join("lib.rs"), "</code><script>a & b</script>\u{1b}[2J\n".repeat(40))
        .unwrap();
    let arguments = format!("run {SAXPY} --sample --profile p.html");
    let said = expect(wavesmith(folder.path()).args(arguments.split(' ')), 0, &["<script>a & b"]);
    assert!(!said.contains('\u{1b}'), "{said:?}");
    let page = fs::read_to_string(folder.path().join("p.html")).unwrap();
    for part in
        ["&lt;script&gt;a &amp; b", "<svg", "global_load_b32", "not a measurement", "not valid"]
    {
        assert!(page.contains(part), "{part} is not in {page}");
    }
    assert!(["<script", "src=", "http", "NaN"].iter().all(|part| !page.contains(part)), "{page}");
}

#[test]
fn one_variable_gives_a_table_by_kernel() {
    let folder = folder();
    let with = |value, status, said: &[&str]| {
        let arguments = format!("run {SAXPY} --no-check");
        expect(
            wavesmith(folder.path()).env("WAVESMITH_PROFILE", value).args(arguments.split(' ')),
            status,
            said,
        )
    };
    let said = with("w7800", 0, &["kernels would take an estimated"]);
    let row = Vec::from_iter(said.lines().last().unwrap().split_whitespace());
    assert!(matches!(row[..], ["100%", _, "µs", "1", "memory", "saxpy"]), "{said}");
    assert!(!with("0", 0, &[]).contains("estimate"));
    with("yes", 2, &["WAVESMITH_PROFILE", "MI300X"]);
}
