//! The raw functions that each GPU has, and intrinsics declared here.

use wavesmith_device::prelude::*;
use wavesmith_device::raw::*;

wavesmith_device::llvm! {
    unsafe ir = "
        define i32 @pack_truncated(float %low, float %high) {
          %pair = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %low, float %high)
          %bits = bitcast <2 x half> %pair to i32
          ret i32 %bits
        }";

    /// Two `f16`s, rounded towards zero.
    pub unsafe fn pack_truncated(low: f32, high: f32) -> u32 = "pack_truncated";
    /// `sum` plus the distances between the four pairs of bytes.
    pub unsafe fn sad(a: u32, b: u32, sum: u32) -> u32 = "llvm.amdgcn.sad.u8";
}

/// The results of the functions that every AMD GPU has, for one value in each lane.
#[kernel(workgroup = 64)]
pub fn everywhere(x: &[u32], out: Disjoint<[u32; 29]>) {
    for (i, out) in out {
        let (x, lane) = (x[i], mbcnt_hi(!0, mbcnt_lo(!0, 0)));
        let (wide, next) = (u64::from(x) << 32, (lane + 1) % wavefrontsize() * 4);
        s_sleep::<1>();
        wave_barrier();
        s_barrier();
        // SAFETY: every lane is active, and the lane numbers exist and are uniform.
        *out = unsafe {
            sched_barrier::<0>();
            sched_group_barrier::<2, 1, 0>();
            [
                workitem_id_x(),
                workitem_id_y() + workitem_id_z() + workgroup_id_y() + workgroup_id_z(),
                workgroup_id_x(),
                groupstaticsize(),
                wavefrontsize(),
                lane,
                ballot(x & 1 != 0).count_ones(),
                inverse_ballot(0b110).into(),
                wave_reduce_umin::<0>(x),
                wave_reduce_umax::<1>(x),
                wave_reduce_min::<0>(x as i32) as u32,
                wave_reduce_max::<0>(x as i32) as u32,
                wave_reduce_add::<0>(x),
                wave_reduce_and::<0>(x | 0xf0),
                wave_reduce_or::<0>(x & 0xf0f),
                wave_reduce_xor::<0>(x),
                readfirstlane_u32(x),
                (readfirstlane_u64(wide) >> 32) as u32,
                readlane_u32(x, 5),
                (readlane_u64(wide, 6) >> 32) as u32,
                writelane_u32(7, 3, x),
                (writelane_u64(8 << 32, 4, wide) >> 32) as u32,
                update_dpp::<0x111, 0xf, 0xf, false>(9, x),
                ds_permute(next, x),
                ds_bpermute(next, x),
                perm(0, x, 0x0001_0203),
                (s_getpc() != 0).into(),
                sad(x, 0x8080_8080, 1),
                pack_truncated(2049.0, -2051.0),
            ]
        };
    }
}

/// The other functions that this GPU has. It is built, and never run: some would not return.
#[kernel(workgroup = 64)]
pub fn where_they_exist(how: u32, out: Disjoint<u32>) {
    for (_, x) in out {
        match how {
            0 => endpgm(),
            1 => s_sethalt::<1>(),
            _ => *x ^= dispatch_id() as u32,
        }
        #[cfg(any(wavesmith_matrix = "mfma", wavesmith_family = "rdna2"))]
        {
            *x ^= s_memrealtime() as u32;
        }
        #[cfg(wavesmith_wave = "32")]
        // SAFETY: the selectors are uniform.
        unsafe {
            *x = permlane16_u32::<false, false>(0, *x, 0x1234_5678, how);
            *x = permlanex16_u32::<false, false>(0, *x, 0x1234_5678, how);
        }
        #[cfg(wavesmith_matrix = "wmma")]
        // SAFETY: any result is a `u32`.
        unsafe {
            *x ^= permlane64_u32(*x + 1);
        }
        #[cfg(wavesmith_family = "rdna4")]
        // SAFETY: each signal is waited for.
        unsafe {
            s_barrier_signal::<-1>();
            s_barrier_wait::<-1>();
            *x ^= u32::from(s_barrier_signal_isfirst::<-1>()) ^ s_get_barrier_state::<-1>();
            s_barrier_wait::<-1>();
            *x = permlane16_var::<false, false>(0, *x, *x) ^ wave_id();
            *x = permlanex16_var::<false, false>(0, *x, *x);
        }
        #[cfg(wavesmith_family = "cdna4")]
        // SAFETY: any result is a `u32`.
        unsafe {
            let (first, second) = permlane16_swap::<false, false>(*x, how);
            *x = permlane32_swap::<false, false>(first, second).0;
        }
    }
}
