//! What the cures must leave alone.

use wavesmith_object::Arch;
use wavesmith_tests::code::disassemble;
use wavesmith_tests::kernels::{self, Scratch};

fn count(code: &[String], start: &str) -> usize {
    code.iter().filter(|text| text.starts_with(start)).count()
}

#[test]
fn dot_products_of_bytes_stay_reachable() {
    for &arch in Arch::TESTED {
        let code = disassemble(&kernels::object("workarounds", arch), "dots_beside_blend");
        // One signed and one unsigned, and as many again if the kernel has a fast path.
        let counts = ["v_dot4_u32", "v_dot4"].map(|start| count(&code, start));
        assert!(matches!(counts, [1, 2] | [2, 4]), "{arch}: {code:#?}");
    }
}

#[test]
fn a_veiled_uniform_value_stays_in_scalar_registers() {
    let source = "#![no_std] use wavesmith_device::prelude::*;
        #[kernel] pub fn carry(a: u64, b: u64, out: &[Slot<u64>]) {
            if let Some(out) = out.first() { out.set((a >> 9 | !b >> 3).saturating_add(b) * 77) }
        }";
    let code = disassemble(&Scratch::new(source).build(Arch::GFX942).unwrap(), "carry");
    let computes = |name| count(&code, name) > 0;
    assert_eq!(["s_mul", "v_mul", "v_or"].map(computes), [true, false, false], "{code:#?}");
}
