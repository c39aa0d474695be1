//! The ALU instructions, one line each. See [`super::table`] for the form.

mod approximate;
mod bits;
mod compare;
mod convert;
mod division;
mod dot;
mod float;
mod ieee;
mod integer;
mod modes;
mod scalar;
mod trigonometry;

pub(super) use dot::sum_of_differences;
pub(super) use ieee::{Float, flush, max, min};
pub(super) use integer::next_random;

pub(super) fn fill(table: &mut super::table::Table) {
    scalar::fill(table);
    integer::fill(table);
    float::fill(table);
    division::fill(table);
    convert::fill(table);
    dot::fill(table);
    trigonometry::fill(table);
    compare::fill(table);
    approximate::fill(table);
    modes::fill(table);
}
