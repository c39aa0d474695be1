use crate::{expect, folder_with_demo, wavesmith};
use wavesmith::Arch;
use wavesmith_tests::repository;

#[test]
fn the_table_and_the_json_give_arguments_and_resources() {
    let folder = folder_with_demo(Arch::GFX1100);
    let inspect = |more: &[&str], status, expected: &[&str]| {
        expect(
            wavesmith(folder.path()).args(["inspect", "demo.hsaco"]).args(more),
            status,
            expected,
        )
    };
    inspect(&[], 0, &["gfx1100", "a: f32, x: &[f32], y: Disjoint<f32>", "16 of 16  wave slots"]);
    let json: serde_json::Value =
        serde_json::from_str(&inspect(&["histogram", "--json"], 0, &[])).unwrap();
    let kernel = &json["kernels"][0];
    assert_eq!((&kernel["lds_bytes"], &kernel["scratch_bytes"]), (&1024.into(), &0.into()));
    assert_eq!(
        kernel["arguments"][0],
        serde_json::json!({ "name": "text", "type": "&[u8]", "bytes": 16 })
    );
    inspect(&["axpy"], 2, &["no kernel named `axpy`", "saxpy"]);
}

#[test]
fn assembly_is_interleaved_with_its_source() {
    let folder = folder_with_demo(Arch::GFX942);
    let mut inspect = wavesmith(&repository("examples"));
    inspect.arg("inspect").arg(folder.path().join("demo.hsaco")).args(["saxpy", "--asm"]);
    expect(
        &mut inspect,
        0,
        &["kernels/src/lib.rs:16  *y = a.mul_add(x[i], *y);", "global_store_dword"],
    );
}
