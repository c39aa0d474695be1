//! The approximate instructions under a seed, which picks either f32 next to the true value.

use super::ieee::flush;
use super::trigonometry::sine;
use crate::isa::sums::either_side;
use crate::isa::table::Table;
use crate::isa::value::Controls;

pub(super) fn fill(t: &mut Table) {
    let mut add = |name: &str, flushes: bool, exact: fn(f64) -> f64| {
        let kept = move |value| if flushes { flush(value) } else { value };
        let run = move |a: f32, controls: Controls| {
            kept(either_side(exact(kept(a).into()), controls.seed()))
        };
        t.v(&format!("seeded_v_{name}_f32"), run);
        t.s(&format!("seeded_v_s_{name}_f32"), run);
    };
    add("rcp", true, reciprocal);
    add("rcp_iflag", true, reciprocal);
    add("rsq", true, |a| a.sqrt().recip());
    add("sqrt", true, f64::sqrt);
    add("exp", true, f64::exp2);
    add("log", true, f64::log2);
    add("sin", false, |turns| sine(turns, 0.0));
    add("cos", false, |turns| sine(turns, 0.25));
}

/// A correctly rounded division needs the nearest value where the fraction is all ones.
fn reciprocal(value: f64) -> f64 {
    let is_all_ones = (value as f32).to_bits().trailing_ones() >= 23;
    if is_all_ones { (value as f32).recip().into() } else { value.recip() }
}
