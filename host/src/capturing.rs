//! Whether this thread is capturing a graph, which most calls have to ask.

use crate::error::{Error, Result};
use std::cell::Cell;

thread_local!(static IS_CAPTURING: Cell<bool> = const { Cell::new(false) });

pub(crate) fn is_capturing() -> bool {
    IS_CAPTURING.get()
}

pub(crate) fn set_capturing(is_capturing: bool) {
    IS_CAPTURING.set(is_capturing);
}

/// An error if this thread is capturing, since a graph cannot `action`.
pub(crate) fn refuse_capture(action: &str) -> Result<()> {
    if is_capturing() {
        let message = format!("cannot {action} while capturing a graph; do it before or after");
        return Err(Error::Invalid(message));
    }
    Ok(())
}
