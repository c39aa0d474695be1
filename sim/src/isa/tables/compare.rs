//! Comparisons, scalar and vector.

use super::ieee::{Float, is_class};
use crate::isa::table::Table;
use crate::isa::value::Value;
use half::f16;

/// The outcomes that make each comparison true: less, equal, greater and unordered, from bit 0.
const INTEGER: [(&str, u8); 9] = [
    ("f", 0),
    ("lt", 1),
    ("eq", 2),
    ("le", 3),
    ("gt", 4),
    ("ne", 5),
    ("lg", 5),
    ("ge", 6),
    ("t", 7),
];
const FLOAT: [&str; 17] = [
    "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt",
    "tru", "t",
];

pub(super) fn fill(t: &mut Table) {
    for (name, outcomes) in INTEGER {
        both::<i16>(t, name, "i16", outcomes);
        both::<u16>(t, name, "u16", outcomes);
        both::<i32>(t, name, "i32", outcomes);
        both::<u32>(t, name, "u32", outcomes);
        both::<i64>(t, name, "i64", outcomes);
        both::<u64>(t, name, "u64", outcomes);
        t.s(&format!("s_cmpk_{name}_i32"), move |a: i32, k: i16| holds(a, k.into(), outcomes));
        t.s(&format!("s_cmpk_{name}_u32"), move |a: u32, k: u16| holds(a, k.into(), outcomes));
    }
    floats::<f16>(t);
    floats::<f32>(t);
    floats::<f64>(t);
    t.v("v_cmp_class_f16", |a: f16, classes: u16| is_class(a, classes.into())).ignores_mode();
    t.v("v_cmp_class_f32", is_class::<f32>).ignores_mode();
    t.v("v_cmp_class_f64", is_class::<f64>).ignores_mode();
}

fn floats<T: Float>(t: &mut Table) {
    for (outcomes, name) in (0..).zip(FLOAT) {
        both::<T>(t, name, T::NAME, u8::min(outcomes, 15));
    }
}

fn both<T: Value + PartialOrd>(t: &mut Table, name: &str, kind: &str, outcomes: u8) {
    t.v(&format!("v_cmp_{name}_{kind}"), move |a: T, b: T| holds(a, b, outcomes));
    t.s(&format!("s_cmp_{name}_{kind}"), move |a: T, b: T| holds(a, b, outcomes));
}

#[inline(always)]
fn holds<T: PartialOrd>(a: T, b: T, outcomes: u8) -> bool {
    let (less, equal, greater) = (a < b, a == b, a > b);
    let on = |bit: u8| outcomes & bit != 0;
    less & on(1) | equal & on(2) | greater & on(4) | !(less | equal | greater) & on(8)
}
