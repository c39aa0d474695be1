//! What comes from LDS or another lane may be any bits, so only `Pod` types can.

use wavesmith_device::prelude::*;

fn in_lds() {
    let _ = lds!([bool; 64]); //~ ERROR `bool: Pod`
    let _ = lds::dynamic::<&f32>(); //~ ERROR `&f32: Pod`
}

fn by_a_cast(slots: &[Slot<u32>]) {
    Slot::cast_slice::<char>(slots); //~ ERROR `char: Pod`
}

fn between_lanes(mine: &f32) {
    wave::shuffle_xor(mine, 1); //~ ERROR `&f32: Pod`
    workgroup::broadcast(mine, 0); //~ ERROR `&f32: Pod`
}
