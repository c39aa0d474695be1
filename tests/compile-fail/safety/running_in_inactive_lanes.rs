//! Built-in operators also run in lanes that are switched off. A user's cannot pass for one.

use wavesmith_device::op::{self, Operator};

#[derive(Clone, Copy)]
struct Impostor;

impl Operator<u32> for Impostor {
    const BUILT_IN: op::BuiltIn<Self, u32> = //~ ERROR `BuiltIn` is private
        <op::Sum as Operator<u32>>::BUILT_IN; //~ ERROR mismatched types

    fn combine(self, left: u32, right: u32) -> u32 {
        left / right
    }
}
