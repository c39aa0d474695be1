//! Outliving LLVM, which ends the process on code that it cannot compile.

use super::api::Api;
use crate::isolate;
use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::io::Write;
use std::sync::Once;

thread_local! {
    // The child that runs the work shares these with the thread that waits for it.
    static WAITING_PROCESS: Cell<Option<u32>> = const { Cell::new(None) };
    static LAST_WORDS: Cell<Option<String>> = const { Cell::new(None) };
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    if WAITING_PROCESS.get().is_some_and(|id| id != std::process::id()) {
        LAST_WORDS.set(Some(reason.trim().to_owned()));
        // SAFETY: it ends the child at once. LLVM would run the parent's exit handlers.
        unsafe { libc::_exit(1) }
    }
    let _ = writeln!(std::io::stderr(), "LLVM ERROR: {reason}");
}

/// The result of `work`, or what LLVM said as it gave up.
///
/// # Safety
/// After an error, nothing of LLVM's that `work` was changing may be used again.
pub(super) unsafe fn catch<T>(api: &Api, mut work: impl FnMut() -> T) -> Result<T, String> {
    static HANDLER: Once = Once::new();
    // SAFETY: the handler has the signature that LLVM calls, and lives for ever.
    HANDLER.call_once(|| unsafe { (api.LLVMInstallFatalErrorHandler)(on_fatal_error) });
    let mut result = None;
    LAST_WORDS.set(None);
    WAITING_PROCESS.set(Some(std::process::id()));
    // SAFETY: LLVM releases its lock before it calls the handler, and takes none around the work on
    // one context. The rest is the caller's contract.
    unsafe { isolate::run(&mut || result = Some(work())) };
    WAITING_PROCESS.set(None);
    result.ok_or_else(|| LAST_WORDS.take().unwrap_or_else(|| "it crashed".into()))
}
