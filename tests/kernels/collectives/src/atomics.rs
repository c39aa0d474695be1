use wavesmith_device::memory::{self, AtomicFloat, AtomicInteger, AtomicValue};
use wavesmith_device::prelude::*;

/// Add, min, max, and a maximum made of compare-exchanges; then a swap, whose old value it gives.
fn update<T: AtomicValue + PartialOrd, Space>(
    cells: [&Atomic<T, Space>; 5],
    x: T,
    scope: Scope,
) -> T {
    cells[0].fetch_add(x, (Relaxed, scope));
    cells[1].fetch_min(x, (Relaxed, scope));
    cells[2].fetch_max(x, (AcqRel, scope));
    cells[3].fetch_change((Relaxed, scope), |old| if x > old { x } else { old });
    cells[4].swap(x, (SeqCst, scope))
}

#[kernel(workgroup = 96, T = [u32, i32, u64, i64, f32, f64])]
pub fn updates<T: AtomicValue + PartialOrd>(
    scope: u32,
    x: &[T],
    cells: &[Atomic<T>],
    swapped: Disjoint<T>,
) {
    let cells = core::array::from_fn(|i| &cells[i]);
    for (i, swapped) in swapped {
        *swapped = match scope {
            0 => update(cells, x[i], Scope::Workgroup),
            1 => update(cells, x[i], Scope::Device),
            _ => update(cells, x[i], Scope::System),
        };
    }
}

/// Runs `work` on a copy of `cells` in LDS.
fn staged<T: AtomicValue, const N: usize>(cells: &[Atomic<T>], work: impl FnOnce(&[Lds<T>; N])) {
    let copy = lds!([T; N]);
    for i in workgroup::stride(N) {
        copy[i].atomic().store(cells[i].load(Acquire), Relaxed);
    }
    workgroup::barrier();
    work(copy);
    workgroup::barrier();
    for i in workgroup::stride(N) {
        cells[i].store(copy[i].atomic().load(Relaxed), Release);
    }
}

#[kernel(workgroup = 96, T = [u32, i32, u64, i64, f32, f64])]
pub fn updates_in_lds<T: AtomicValue + PartialOrd>(
    x: &[T],
    cells: &[Atomic<T>],
    swapped: Disjoint<T>,
) {
    staged(cells, |cells| {
        for (i, swapped) in swapped {
            *swapped = update(cells.each_ref().map(Lds::atomic), x[i], Scope::Workgroup);
        }
    });
}

fn update_bits<T: AtomicInteger, Space>(cells: [&Atomic<T, Space>; 4], x: &[T]) {
    for i in grid::stride(x.len()) {
        cells[0].fetch_sub(x[i], Relaxed);
        cells[1].fetch_and(x[i], Relaxed);
        cells[2].fetch_or(x[i], Relaxed);
        cells[3].fetch_xor(x[i], Relaxed);
    }
}

#[kernel(workgroup = 96, T = [u32, i64])]
pub fn bit_updates<T: AtomicInteger>(in_lds: bool, x: &[T], cells: &[Atomic<T>]) {
    if in_lds {
        staged(cells, |cells| update_bits(cells.each_ref().map(Lds::atomic), x));
    } else {
        update_bits(core::array::from_fn(|i| &cells[i]), x);
    }
}

#[kernel(workgroup = 96, T = [f32, f64])]
pub fn coarse_grained_sum<T: AtomicFloat>(x: &[T], sum: &[Atomic<T>]) {
    for i in grid::stride(x.len()) {
        sum[0].fetch_add_coarse_grained(x[i], Relaxed);
    }
}

/// Add, subtract, min, max, and, or and xor.
#[kernel(workgroup = 96, T = [u32, i64])]
pub fn coarse_grained_updates<T: AtomicInteger>(x: &[T], cells: &[Atomic<T>]) {
    for i in grid::stride(x.len()) {
        cells[0].fetch_add_coarse_grained(x[i], Relaxed);
        cells[1].fetch_sub_coarse_grained(x[i], Relaxed);
        cells[2].fetch_min_coarse_grained(x[i], Relaxed);
        cells[3].fetch_max_coarse_grained(x[i], Relaxed);
        cells[4].fetch_and_coarse_grained(x[i], Relaxed);
        cells[5].fetch_or_coarse_grained(x[i], Relaxed);
        cells[6].fetch_xor_coarse_grained(x[i], Relaxed);
    }
}

/// Everyone tries to replace 0 by their number, and writes 0 for success or else what they saw.
#[kernel(workgroup = 96)]
pub fn claim(owner: &[Atomic<u64>], seen: Disjoint<u64>) {
    for (i, seen) in seen {
        *seen = owner[0].compare_exchange(0, i as u64 + 1, AcqRel).err().unwrap_or(0);
    }
}

/// Workgroups take tickets, and each adds its own to the total of the one before.
#[kernel(workgroup = 64)]
pub fn relay(fenced: bool, tickets: &[Atomic<u32>], ready: &[Atomic<u32>], totals: &[Slot<u32>]) {
    if work_item::rank() != 0 {
        return;
    }
    let ticket = tickets[0].fetch_add(1, Relaxed) as usize;
    let mut total = ticket as u32;
    if let Some(before) = ticket.checked_sub(1) {
        while ready[before].load(Relaxed) == 0 {
            wavesmith_device::stop_if_panicked();
        }
        if fenced {
            memory::fence(Acquire);
        }
        total += totals[before].get();
    }
    totals[ticket].set(total);
    if fenced {
        memory::fence((Release, Scope::Device));
    }
    ready[ticket].store(1, Relaxed);
}
