// error-pattern: borrowed data escapes
use wavesmith_device::prelude::*;

fn keep(_: &'static [f32]) {}

#[kernel]
pub fn keeps(x: &'static [f32]) {
    keep(x);
}
