//! Panics in kernels.
//!
//! A panic ends the work-item's whole wave at once. The other waves run on, and the host gets an
//! error with the file, line and work-item of the stream's first panic.

use crate::arch;

/// Ends the calling wave if any kernel of this stream has panicked.
///
/// Call it in every loop that waits for another wave: the one waited for may be gone.
#[inline]
pub fn stop_if_panicked() {
    arch::stop_if_panicked();
}
