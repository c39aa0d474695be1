//! The host has no matrix cores.

use crate::matrix::Format;

pub(crate) const OPERANDS_HOLD_WHOLE_LINES: bool = false;

pub(crate) const fn has_instruction(_: Format) -> bool {
    false
}

pub(crate) fn arrange_a<T>(_: Format, _: T) -> T {
    super::not_on_a_gpu()
}

pub(crate) unsafe fn multiply<T, Sums>(_: Format, _: &[T], _: &[T], _: &mut Sums) {
    super::not_on_a_gpu()
}
