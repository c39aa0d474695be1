//! Views and shapes come only from a launch and from the host's checks.

use wavesmith_device::launch::{Parameter, RawSlice};
use wavesmith_device::view::{Disjoint, RowOwner, Shaped};

fn from_parts(raw: &RawSlice<f32>) {
    <Disjoint<f32> as Parameter>::from_raw(raw); //~ ERROR call to unsafe function
}

fn lengthen(mut out: Disjoint<f32>) {
    out.raw.len = 1000; //~ ERROR is private
}

fn reshape(shaped: Shaped<f32>) {
    shaped.raw; //~ ERROR is private
}

struct Everyone;

impl RowOwner for Everyone {} //~ ERROR Sealed
