//! For a target whose matrix cores, if it has any, are not used.

use crate::arch::Format;

pub(crate) const OPERANDS_HOLD_WHOLE_LINES: bool = false;

pub(crate) const fn has_instruction(_: Format) -> bool {
    false
}

pub(crate) fn arrange_a<T>(_: Format, _: T) -> T {
    unreachable!("no format has an instruction")
}

pub(crate) unsafe fn multiply<T, Sums>(_: Format, _: &[T], _: &[T], _: &mut Sums) {
    unreachable!("no format has an instruction")
}
