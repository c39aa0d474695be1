//! Safe code gets no reference to a slot's contents, and LDS does not leave its workgroup.

use wavesmith_device::prelude::*;

fn borrow(tile: &Lds<[f32; 64]>) -> &f32 {
    &tile[0] //~ ERROR mismatched types
}

fn raw() {
    *wavesmith_device::raw_lds!(f32) = 1.0; //~ ERROR dereference of raw pointer
}

fn leave_in_a_static(_: impl Send + 'static) {}

fn escape() {
    leave_in_a_static(lds!(u32).atomic()); //~ ERROR cannot be sent between threads
}

static SHARED: Option<&Lds<u32>> = None;
//~^ ERROR cannot be shared between threads
//~| ERROR cannot be shared between threads
