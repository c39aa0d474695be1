//! Runs code that may crash without losing the process.

/// Runs `work`, and says whether it finished.
///
/// It runs in a child that shares this process's memory while this thread sleeps, as in
/// `posix_spawn`, so a crash ends only the child and leaves all that `work` had written. Where the
/// system refuses such a child, `work` runs here, unprotected.
///
/// # Safety
/// Wherever `work` can crash, it must hold no lock, and what it borrows must be in a valid state.
#[cfg(target_os = "linux")]
pub(crate) unsafe fn run(work: &mut dyn FnMut()) -> bool {
    use std::ffi::{c_int, c_void};
    use std::mem::MaybeUninit;
    use std::ptr::null_mut;

    /// LLVM recurses deeply on long functions. Only the pages that it touches cost anything.
    const STACK_BYTES: usize = 256 << 20;
    const GUARD_BYTES: usize = 1 << 20;
    const CRASHES: [c_int; 6] =
        [libc::SIGILL, libc::SIGSEGV, libc::SIGBUS, libc::SIGTRAP, libc::SIGFPE, libc::SIGABRT];

    struct Job<'a> {
        work: &'a mut dyn FnMut(),
        started: bool,
        finished: bool,
    }

    extern "C" fn leave(_: c_int) {
        // SAFETY: it ends the child at once, with no core dump.
        unsafe { libc::_exit(1) }
    }

    extern "C" fn child(job: *mut c_void) -> c_int {
        // SAFETY: the job's owner sleeps until the child ends. The child has signal settings of
        // its own, and the set is filled before use.
        let job = unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            let mut blocked = MaybeUninit::uninit();
            libc::sigfillset(blocked.as_mut_ptr());
            for signal in CRASHES {
                libc::sigdelset(blocked.as_mut_ptr(), signal);
                libc::signal(signal, leave as extern "C" fn(c_int) as libc::sighandler_t);
            }
            libc::sigprocmask(libc::SIG_SETMASK, blocked.as_ptr(), null_mut());
            &mut *job.cast::<Job<'_>>()
        };
        // SAFETY: it is a valid place. The write must not move past a crash.
        unsafe { (&raw mut job.started).write_volatile(true) };
        (job.work)();
        job.finished = true;
        0
    }

    let mut job = Job { work, started: false, finished: false };
    // SAFETY: the stack is a new mapping and outlives the child, which has ended when `clone`
    // returns. With no exit signal, the child is invisible to the program's own `wait` and SIGCHLD
    // handler.
    unsafe {
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        let stack =
            libc::mmap(null_mut(), STACK_BYTES, libc::PROT_READ | libc::PROT_WRITE, kind, -1, 0);
        if stack != libc::MAP_FAILED {
            libc::mprotect(stack, GUARD_BYTES, libc::PROT_NONE);
            // A copy of the open files would keep other threads' locks and pipes open.
            let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_FILES;
            let id = libc::clone(child, stack.byte_add(STACK_BYTES), flags, (&raw mut job).cast());
            let interrupted =
                || std::io::Error::last_os_error().raw_os_error() == Some(libc::EINTR);
            while id > 0 && libc::waitpid(id, null_mut(), libc::__WALL) < 0 && interrupted() {}
            libc::munmap(stack, STACK_BYTES);
        }
    }
    if !job.started {
        (job.work)();
    }
    job.finished || !job.started
}

/// Runs `work`. Only Linux has the means to protect it.
#[cfg(not(target_os = "linux"))]
pub(crate) unsafe fn run(work: &mut dyn FnMut()) -> bool {
    work();
    true
}
