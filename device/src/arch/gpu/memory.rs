//! Loads, stores and atomics that Rust has no words for.

use super::link::{self, link_ir, operation};
use crate::arch::{Access, Grain, Operation, Order, Scope};
use core::sync::atomic::Ordering;

/// IR for a function that copies one piece, with the given endings on its load and store.
macro_rules! copy_ir {
    ($name:literal, $bytes:literal, $type:literal, $load:expr, $store:expr) => {
        concat!(
            concat!("define void @wavesmith.", $name, ".", $bytes, "(ptr %from, ptr %to) {\n"),
            concat!("  %loaded = load ", $type, ", ptr %from, align ", $load, "\n"),
            concat!("  %piece = freeze ", $type, " %loaded\n"),
            concat!("  store ", $type, " %piece, ptr %to, align ", $store, "\n"),
            "  ret void\n}\n"
        )
    };
}

#[cfg(target_arch = "amdgpu")]
macro_rules! load_once_ir {
    ($bytes:literal, $type:literal) => {
        copy_ir!("load_once", $bytes, $type, concat!($bytes, ", !nontemporal !{i32 1}"), $bytes)
    };
}

/// LLVM drops the hint from PTX, so words are loaded by inline assembly.
#[cfg(target_arch = "nvptx64")]
macro_rules! load_once_ir {
    (4, $type:literal) => {
        load_once_ir!(4, "i32", "ld.cs.b32 $0, [$1];", "=r,l")
    };
    (8, $type:literal) => {
        load_once_ir!(8, "{i32, i32}", "ld.cs.v2.b32 {$0, $1}, [$2];", "=r,=r,l")
    };
    (16, $type:literal) => {
        load_once_ir!(
            16,
            "{i32, i32, i32, i32}",
            "ld.cs.v4.b32 {$0, $1, $2, $3}, [$4];",
            "=r,=r,=r,=r,l"
        )
    };
    ($bytes:literal, $type:literal) => {
        copy_ir!("load_once", $bytes, $type, $bytes, $bytes)
    };
    ($bytes:literal, $words:literal, $code:literal, $constraints:literal) => {
        concat!(
            concat!("define void @wavesmith.load_once.", $bytes, "(ptr %from, ptr %to) {\n"),
            concat!("  %piece = call ", $words, " asm \"", $code, "\", \"", $constraints, "\""),
            "(ptr %from) nounwind willreturn memory(read)\n",
            concat!("  store ", $words, " %piece, ptr %to, align ", $bytes, "\n"),
            "  ret void\n}\n"
        )
    };
}

// LLVM, unlike Rust, lets a plain load race: it gives `undef`, which `freeze` turns into some value.
macro_rules! pieces {
    ($($bytes:tt as $type:literal),*) => {
        link_ir!("memory", concat!($(
            copy_ir!("copy", $bytes, $type, $bytes, $bytes),
            copy_ir!("copy_unaligned", $bytes, $type, 1, 1),
            load_once_ir!($bytes, $type),
            copy_ir!("store_once", $bytes, $type, $bytes, concat!($bytes, ", !nontemporal !{i32 1}")),
        )*));

        /// Copies 1, 2, 4, 8 or 16 bytes in one access.
        ///
        /// # Safety
        /// Both addresses must be valid for them, and aligned to `bytes` unless `access` says not.
        #[inline]
        pub(crate) unsafe fn copy_piece(access: Access, bytes: usize, from: *const u8, to: *mut u8) {
            $(if bytes == $bytes {
                unsafe extern "C" {
                    #[link_name = concat!("wavesmith.copy.", $bytes)]
                    fn copy(from: *const u8, to: *mut u8);
                    #[link_name = concat!("wavesmith.copy_unaligned.", $bytes)]
                    fn copy_unaligned(from: *const u8, to: *mut u8);
                    #[link_name = concat!("wavesmith.load_once.", $bytes)]
                    fn load_once(from: *const u8, to: *mut u8);
                    #[link_name = concat!("wavesmith.store_once.", $bytes)]
                    fn store_once(from: *const u8, to: *mut u8);
                }
                // SAFETY: the caller's promise is all that these need.
                unsafe {
                    match access {
                        Access::Aligned => copy(from, to),
                        Access::Unaligned => copy_unaligned(from, to),
                        Access::NontemporalLoad => load_once(from, to),
                        Access::NontemporalStore => store_once(from, to),
                    }
                }
            })*
        }
    };
}
pieces!(1 as "i8", 2 as "i16", 4 as "i32", 8 as "<2 x i32>", 16 as "<4 x i32>");

#[inline]
fn encode(order: Order) -> (u32, u32) {
    let ordering = match order.ordering {
        Ordering::Relaxed => 0,
        Ordering::Acquire => 1,
        Ordering::Release => 2,
        Ordering::AcqRel => 3,
        _ => 4,
    };
    let scope = match order.scope {
        Scope::Wave => 0,
        Scope::Workgroup => 1,
        Scope::Device => 2,
        Scope::System => 3,
    };
    (ordering, scope)
}

#[inline]
pub(crate) fn fence(order: Order) {
    let (ordering, scope) = encode(order);
    link::fence(ordering, scope);
}

/// An atomic on a `T` of 4 or 8 bytes, which travels in the low bits. Gives the old value.
///
/// # Safety
/// `address` must be valid and aligned.
#[inline]
pub(crate) unsafe fn atomic<T>(
    operation: Operation,
    grain: Grain,
    address: *mut T,
    value: u64,
    expected: u64,
    order: Order,
) -> u64 {
    // NVIDIA's instruction flushes denormals. They cannot matter beside an addend this large.
    const LEAST_SAFE_ADDEND: f32 = f32::MIN_POSITIVE * (1 << 26) as f32;
    let addend = f32::from_bits(value as u32);
    if cfg!(target_arch = "nvptx64")
        && size_of::<T>() == 4
        && matches!(operation, Operation::FloatAdd)
        && grain == Grain::Any
        && addend.abs() < LEAST_SAFE_ADDEND
    {
        // SAFETY: the caller vouches for the address.
        return unsafe { add_by_exchange(address.cast(), addend, order) }.into();
    }
    let operation = match operation {
        Operation::Load => operation::LOAD,
        Operation::Store => operation::STORE,
        Operation::CompareExchange => operation::COMPARE_EXCHANGE,
        Operation::Swap => operation::EXCHANGE,
        Operation::Add => operation::ADD,
        Operation::Sub => operation::SUB,
        Operation::And => operation::AND,
        Operation::Or => operation::OR,
        Operation::Xor => operation::XOR,
        Operation::SignedMax => operation::SIGNED_MAX,
        Operation::SignedMin => operation::SIGNED_MIN,
        Operation::UnsignedMax => operation::UNSIGNED_MAX,
        Operation::UnsignedMin => operation::UNSIGNED_MIN,
        Operation::FloatAdd => operation::FLOAT_ADD,
        Operation::FloatMax => operation::FLOAT_MAX,
        Operation::FloatMin => operation::FLOAT_MIN,
    } | if grain == Grain::Coarse { operation::COARSE_GRAINED } else { 0 };
    let (ordering, scope) = encode(order);
    // SAFETY: the caller vouches for the address.
    unsafe {
        if size_of::<T>() == 4 {
            let (value, expected) = (value as u32, expected as u32);
            frozen(link::atomic_32(operation, address.cast(), value, expected, ordering, scope))
                .into()
        } else {
            frozen(link::atomic_64(operation, address.cast(), value, expected, ordering, scope))
        }
    }
}

/// # Safety
/// As for [`atomic`].
#[inline]
unsafe fn add_by_exchange(address: *mut u32, addend: f32, order: Order) -> u32 {
    let ((ordering, scope), mut guess) = (encode(order), 0);
    loop {
        let (exchange, sum) =
            (operation::COMPARE_EXCHANGE, (f32::from_bits(guess) + addend).to_bits());
        // SAFETY: the caller vouches for the address.
        let old =
            frozen(unsafe { link::atomic_32(exchange, address, sum, guess, ordering, scope) });
        if old == guess {
            return old;
        }
        guess = old;
    }
}

/// Some one value, even if `value` came from memory that was never written or from a race.
#[inline]
fn frozen<T: bytemuck::Pod>(value: T) -> T {
    let mut copy = T::zeroed();
    let (from, to) = ((&raw const value).cast(), (&raw mut copy).cast());
    // SAFETY: both are locals, a `u32` or `u64` is one piece, and any bits are a `Pod`.
    unsafe { copy_piece(Access::Aligned, size_of::<T>(), from, to) };
    copy
}

/// The same address, plus a zero that is unknown until everything is inlined. LLVM cannot fold the
/// distance between two constant LDS addresses, so iterators over LDS would lose their lengths.
#[inline]
pub(crate) fn opaque_while_inlining(address: *mut u8) -> *mut u8 {
    // SAFETY: no workgroup is that large, so the offset is zero.
    unsafe { address.add(link::max_workgroup_size() as usize >> 16 << 4) }
}

/// The same address.
///
/// # Panics
/// If it is in LDS or scratch, which buffer instructions and direct copies cannot read.
#[inline]
#[track_caller]
pub(crate) fn require_global(address: *const u8) -> *const u8 {
    assert!(crate::arch::staging::is_global(address), "a matrix must be in global memory");
    address
}

#[inline]
pub(crate) fn dynamic_lds() -> (*mut u8, usize) {
    // SAFETY: the context is the kernel's first argument.
    (link::dynamic_lds(), unsafe { (*link::context()).dynamic_lds_bytes } as usize)
}
