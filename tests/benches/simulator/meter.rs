//! Measures time and heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

static COUNTING: AtomicBool = AtomicBool::new(false);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(layout: Layout, sign: isize) {
    if COUNTING.load(Relaxed) {
        // The allocator's own header and rounding count too.
        let bytes = sign * (layout.size() + 8).next_multiple_of(16) as isize;
        PEAK.fetch_max(HELD.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }
}

// SAFETY: it passes every call to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout, 1);
        // SAFETY: the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout, -1);
        // SAFETY: the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The most heap that `work` held at once, in bytes.
pub(crate) fn peak_heap(work: impl FnOnce()) -> f64 {
    HELD.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    work();
    COUNTING.store(false, Relaxed);
    PEAK.load(Relaxed) as f64
}

/// The least seconds that `work` takes on a clock, of five runs.
pub(crate) fn best(clock: libc::clockid_t, mut work: impl FnMut()) -> f64 {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it writes only `time`.
        assert_eq!(unsafe { libc::clock_gettime(clock, &mut time) }, 0);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let once = |_| {
        let start = now();
        work();
        now() - start
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}

/// CPU seconds of this thread, which other programs disturb less than they do the wall clock.
pub(crate) fn cpu(work: impl FnMut()) -> f64 {
    best(libc::CLOCK_THREAD_CPUTIME_ID, work)
}
