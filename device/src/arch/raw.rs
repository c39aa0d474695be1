//! The functions of `core::arch::amdgpu`, without its feature gate, and any other LLVM intrinsic
//! through [`llvm!`](crate::llvm).
//!
//! Prefer the portable modules, which are safe and right for both wave sizes. A kernel that
//! reaches one of these on a GPU that lacks it fails to build, and says so. Choose by
//! `#[cfg(wavesmith_family = "cdna3")]`, or by `wavesmith_arch`, `wavesmith_wave` or
//! `wavesmith_matrix`.
//!
//! ```
//! use wavesmith_device::raw;
//!
//! fn reversed_bytes(x: u32) -> u32 {
//!     // SAFETY: `perm` asks for nothing.
//!     unsafe { raw::perm(0, x, 0x0001_0203) }
//! }
//! ```

use super::call_raw;

macro_rules! functions {
    ($($needs:tt: {$(
        $(#[$doc:meta])*
        $([$unsafe:tt])? fn $name:ident $(<$($constant:ident: $constant_type:ty),*>)?
            ($($argument:ident: $type:ty),*) $(-> $result:ty)?;
    )*})*) => {$($(
        $(#[$doc])*
        #[doc = concat!("\n\nIt is on ", functions!(@gpus $needs), ".")]
        $(#[doc = concat!("\n# Safety\nAs for the `", stringify!($unsafe), "` function of this name in `core::arch::amdgpu`.")])?
        #[inline]
        pub $($unsafe)? fn $name $(<$(const $constant: $constant_type),*>)? ($($argument: $type),*) $(-> $result)? {
            call_raw!(
                functions!(@present $needs),
                concat!(
                    "it calls `raw::", stringify!($name), "`, which exists only on ",
                    functions!(@gpus $needs), "; use the portable functions of ",
                    "`wavesmith-device`, or put it behind `#[cfg(wavesmith_family = \"...\")]`"
                ),
                $name $(::<$($constant),*>)? ($($argument),*)
            )
        }
    )*)*};
    (@gpus [$gpus:literal $($family:literal)*]) => { $gpus };
    (@present [$gpus:literal]) => { true };
    (@present [$gpus:literal $($family:literal)*]) => { cfg!(any($(wavesmith_family = $family),*)) };
}

functions! {
    ["AMD GPUs"]: {
        /// The work-item's x in its workgroup.
        fn workitem_id_x() -> u32;
        /// The work-item's y in its workgroup.
        fn workitem_id_y() -> u32;
        /// The work-item's z in its workgroup.
        fn workitem_id_z() -> u32;
        /// The workgroup's x in the grid.
        fn workgroup_id_x() -> u32;
        /// The workgroup's y in the grid.
        fn workgroup_id_y() -> u32;
        /// The workgroup's z in the grid.
        fn workgroup_id_z() -> u32;
        /// The kernel's bytes of static LDS.
        fn groupstaticsize() -> u32;
        /// The number of this launch in its hardware queue.
        fn dispatch_id() -> u64;
        /// The lanes in a wave.
        fn wavefrontsize() -> u32;
        /// The workgroup barrier. The builder adds the fences that order memory around it.
        fn s_barrier();
        /// Keeps the compiler from moving code across it. It is no instruction.
        fn wave_barrier();
        /// Lets the scheduler move only the kinds of instruction in `MASK` across it.
        [unsafe] fn sched_barrier<MASK: u32>();
        /// Asks the scheduler for `SIZE` instructions of the kinds in `MASK` here.
        [unsafe] fn sched_group_barrier<MASK: u32, SIZE: u32, SYNC_ID: u32>();
        /// Lets the wave sleep for about 64 × `COUNT` cycles.
        fn s_sleep<COUNT: u32>();
        /// Halts the wave until a debugger resumes it.
        fn s_sethalt<VALUE: u32>() -> !;
        /// The address of the next instruction.
        fn s_getpc() -> i64;
        /// `init` plus the bits of `value` that stand for lower lanes among 0 to 31.
        fn mbcnt_lo(value: u32, init: u32) -> u32;
        /// `init` plus the bits of `value` that stand for lower lanes among 32 to 63.
        fn mbcnt_hi(value: u32, init: u32) -> u32;
        /// One bit for each active lane whose `predicate` is true.
        fn ballot(predicate: bool) -> u64;
        /// The calling lane's bit of `mask`, which must be the same in all lanes.
        fn inverse_ballot(mask: u64) -> bool;
        /// The unsigned minimum over the active lanes.
        fn wave_reduce_umin<STRATEGY: u32>(value: u32) -> u32;
        /// The signed minimum over the active lanes.
        fn wave_reduce_min<STRATEGY: u32>(value: i32) -> i32;
        /// The unsigned maximum over the active lanes.
        fn wave_reduce_umax<STRATEGY: u32>(value: u32) -> u32;
        /// The signed maximum over the active lanes.
        fn wave_reduce_max<STRATEGY: u32>(value: i32) -> i32;
        /// The sum over the active lanes. It loops over them; `wave::sum` does not.
        fn wave_reduce_add<STRATEGY: u32>(value: u32) -> u32;
        /// The bitwise and over the active lanes.
        fn wave_reduce_and<STRATEGY: u32>(value: u32) -> u32;
        /// The bitwise or over the active lanes.
        fn wave_reduce_or<STRATEGY: u32>(value: u32) -> u32;
        /// The exclusive or over the active lanes.
        fn wave_reduce_xor<STRATEGY: u32>(value: u32) -> u32;
        /// The first active lane's value.
        fn readfirstlane_u32(value: u32) -> u32;
        /// The first active lane's value.
        fn readfirstlane_u64(value: u64) -> u64;
        /// The value of one lane, the same for all callers.
        [unsafe] fn readlane_u32(value: u32, lane: u32) -> u32;
        /// The value of one lane, the same for all callers.
        [unsafe] fn readlane_u64(value: u64, lane: u32) -> u64;
        /// `value` in one lane, and `default` in the others.
        [unsafe] fn writelane_u32(value: u32, lane: u32, default: u32) -> u32;
        /// `value` in one lane, and `default` in the others.
        [unsafe] fn writelane_u64(value: u64, lane: u32, default: u64) -> u64;
        /// Ends the wave.
        fn endpgm() -> !;
        /// `src` from the lane that a DPP control names, or `old` if there is none.
        [unsafe] fn update_dpp<DPP_CTRL: u32, ROW_MASK: u32, BANK_MASK: u32, BOUND_CONTROL: bool>(old: u32, src: u32) -> u32;
        /// Sends `value` to the lane whose number is `address / 4`.
        [unsafe] fn ds_permute(address: u32, value: u32) -> u32;
        /// The `value` of the lane whose number is `address / 4`.
        [unsafe] fn ds_bpermute(address: u32, value: u32) -> u32;
        /// Four bytes, each picked from the two words by a byte of `selector`.
        [unsafe] fn perm(high: u32, low: u32, selector: u32) -> u32;
    }
    ["Vega, CDNA, RDNA 1 and 2 (gfx9, gfx10)" "vega" "cdna1" "cdna2" "cdna3" "cdna4" "rdna1" "rdna2"]: {
        /// A clock that runs at a fixed rate.
        fn s_memrealtime() -> u64;
    }
    ["RDNA (gfx10 and later)" "rdna1" "rdna2" "rdna3" "rdna4"]: {
        /// `src` from a lane of the same row of 16, picked by a nibble of the selectors.
        [unsafe] fn permlane16_u32<FI: bool, BOUND_CONTROL: bool>(old: u32, src: u32, low: u32, high: u32) -> u32;
        /// `src` from a lane of the other row of 16, picked by a nibble of the selectors.
        [unsafe] fn permlanex16_u32<FI: bool, BOUND_CONTROL: bool>(old: u32, src: u32, low: u32, high: u32) -> u32;
    }
    ["RDNA 1 (gfx101x)" "rdna1"]: {
        /// The wave's number in its workgroup.
        fn s_get_waveid_in_workgroup() -> u32;
    }
    ["RDNA 3 and 4 (gfx11, gfx12)" "rdna3" "rdna4"]: {
        /// Swaps the halves of a wave of 64. Kernels for these GPUs have waves of 32, where the
        /// instruction does nothing and the result is arbitrary.
        [unsafe] fn permlane64_u32(value: u32) -> u32;
    }
    ["RDNA 4 (gfx12)" "rdna4"]: {
        /// Arrives at a split barrier.
        [unsafe] fn s_barrier_signal<BARRIER_TYPE: i32>();
        /// Arrives at a split barrier, and says whether this wave is the first to.
        [unsafe] fn s_barrier_signal_isfirst<BARRIER_TYPE: i32>() -> bool;
        /// Waits at a split barrier.
        [unsafe] fn s_barrier_wait<BARRIER_TYPE: i16>();
        /// The state of a split barrier.
        [unsafe] fn s_get_barrier_state<BARRIER_TYPE: i32>() -> u32;
        /// `src` from the lane of the same row of 16 that this lane's `selector` names.
        [unsafe] fn permlane16_var<FI: bool, BOUND_CONTROL: bool>(old: u32, src: u32, selector: u32) -> u32;
        /// `src` from the lane of the other row of 16 that this lane's `selector` names.
        [unsafe] fn permlanex16_var<FI: bool, BOUND_CONTROL: bool>(old: u32, src: u32, selector: u32) -> u32;
        /// The wave's number in its workgroup.
        fn wave_id() -> u32;
    }
    ["CDNA 4 (gfx950)" "cdna4"]: {
        /// Swaps the odd rows of 16 lanes of `first` with the even rows of `second`.
        [unsafe] fn permlane16_swap<FI: bool, BOUND_CONTROL: bool>(first: u32, second: u32) -> (u32, u32);
        /// Swaps the upper 32 lanes of `first` with the lower 32 of `second`.
        [unsafe] fn permlane32_swap<FI: bool, BOUND_CONTROL: bool>(first: u32, second: u32) -> (u32, u32);
    }
}

/// Declares LLVM intrinsics, or functions written in LLVM IR, as `unsafe fn`s.
///
/// Numbers, `bool` and pointers pass as they are. For vectors, other address spaces or metadata,
/// wrap the intrinsic in IR. An intrinsic that the GPU lacks is a build error; on the host, the
/// functions panic.
///
/// ```
/// wavesmith_device::llvm! {
///     /// `sum` plus the distances between the four pairs of bytes.
///     pub unsafe fn sad(a: u32, b: u32, sum: u32) -> u32 = "llvm.amdgcn.sad.u8";
/// }
///
/// wavesmith_device::llvm! {
///     unsafe ir = r#"
///         define i32 @pack_truncated(float %low, float %high) {
///           %pair = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %low, float %high)
///           %bits = bitcast <2 x half> %pair to i32
///           ret i32 %bits
///         }"#;
///
///     /// Two `f16`s, rounded towards zero.
///     pub unsafe fn pack_truncated(low: f32, high: f32) -> u32 = "pack_truncated";
/// }
/// ```
#[macro_export]
#[doc(alias("asm", "__builtin_amdgcn"))]
macro_rules! llvm {
    (unsafe ir = $ir:expr; $($functions:tt)*) => {
        const _: () = {
            const IR: &[u8] = $ir.as_bytes();
            $crate::__export!(
                ::core::concat!("wavesmith.ir.", ::core::module_path!(), ".", ::core::line!(), ".", ::core::column!()),
                static TEXT: [u8; IR.len()] = *IR.first_chunk().unwrap();
            );
        };
        $crate::llvm!($($functions)*);
    };
    ($(
        $(#[$attribute:meta])*
        $visibility:vis unsafe fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? = $symbol:literal;
    )*) => {$(
        $(#[$attribute])*
        #[inline(always)]
        #[allow(clippy::missing_safety_doc)]
        $visibility unsafe fn $name($($argument: $type),*) $(-> $result)? {
            $crate::__call_llvm!($symbol, ($($argument: $type),*) $(-> $result)?)
        }
    )*};
}
