//! The Rust side of `cargo xtask bench collectives`. Each has a twin in `collectives.hip`.

#![no_std]

use wavesmith_device::prelude::*;

// Raw pointers, as in the twins, so that only the collective differs.
macro_rules! load_combine_store {
    ($($name:ident: $collective:expr;)*) => {$(
        /// Loads a value, applies the collective, and stores the result.
        ///
        /// # Safety
        /// Both must point to one element for each work-item.
        #[kernel(workgroup = 256)]
        pub unsafe fn $name(x: *const f32, y: *mut f32) {
            let i = work_item::global_rank();
            // SAFETY: the caller gave each work-item an element.
            unsafe { *y.add(i) = ($collective)(*x.add(i)) };
        }
    )*};
}

load_combine_store! {
    wave_sum: wave::sum;
    wave_scan: |x: f32| wave::inclusive_scan(x, op::Sum);
    workgroup_sum: workgroup::sum;
    workgroup_scan: |x: f32| workgroup::inclusive_scan(x, op::Sum);
}

/// `y = a * x + y`, in safe code.
#[kernel(workgroup = 256)]
pub fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y = a.mul_add(x[i], *y);
    }
}

/// The same with no loop, for a grid that covers `y`.
#[kernel(workgroup = 256)]
pub fn saxpy_once(a: f32, x: &[f32], y: Disjoint<f32>) {
    if let Some((i, y)) = y.into_iter().next() {
        *y = a.mul_add(x[i], *y);
    }
}
