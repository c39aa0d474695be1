//! A work-item cannot reach beyond the share that a view deals it.

use wavesmith_device::view::{Chunks, Disjoint, PerWave, PerWorkgroup, Rows, Tiles};

fn index(out: Disjoint<f32>) {
    out[0] = 1.0; //~ ERROR cannot index into a value
}

fn copy(out: Disjoint<f32>) {
    out.clone(); //~ ERROR no method named `clone`
}

fn convert(out: Disjoint<f32>) {
    let _: Chunks<f32, 4> = out.into(); //~ ERROR the trait bound
}

fn resize<'a>(out: Tiles<'a, f32, 8, 8>) -> Tiles<'a, f32, 16, 4> {
    out //~ ERROR mismatched types
}

fn take_a_shared_row(by_wave: Rows<f32, PerWave>, by_workgroup: Rows<f32, PerWorkgroup>) {
    for (_, row) in by_wave {
        row.into_slice(); //~ ERROR no method named `into_slice`
    }
    for (_, row) in by_workgroup {
        row.into_slice(); //~ ERROR no method named `into_slice`
    }
}
