//! What atomic instructions compute.

use super::tables::flush;
use half::{bf16, f16};
use wavesmith_object::Family;

/// A read-modify-write operation.
#[derive(Clone, Copy)]
pub(crate) struct Atomic {
    /// The new contents, from the old contents and the one or two data operands.
    pub(crate) apply: fn(u64, u64, u64) -> u64,
    pub(crate) bytes: u32,
    pub(crate) operands: u16,
    pub(crate) is_float: bool,
    /// Whether it is one of the three operations that PCIe has.
    pub(crate) crosses_pcie: bool,
}

impl Atomic {
    /// Like [`Self::named`], for global memory, where CDNA1 and CDNA2 add f32 without denormals.
    pub(crate) fn in_memory(name: &str, family: Family) -> Option<Self> {
        let atomic = Self::named(name)?;
        if name == "add_f32" && matches!(family, Family::Cdna1 | Family::Cdna2) {
            let apply = |old, a, _| singles(old, a, |old, a| flush(flush(old) + flush(a)));
            return Some(Self { apply, ..atomic });
        }
        Some(atomic)
    }

    /// The operation for what follows `ds_`, `global_atomic_` and the like, without `_rtn`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        // Before gfx11 the memory instructions have no type suffix, and `_x2` for 64 bits.
        let (name, wide) = name.strip_suffix("_x2").map_or((name, false), |name| (name, true));
        let (operation, kind) = match name {
            "smin" | "smax" => (&name[1..], "i"),
            "umin" | "umax" => (&name[1..], "u"),
            "fmin" | "fmax" | "fcmpswap" => (&name[1..], "f"),
            _ => name.rsplit_once('_').unwrap_or((name, "u")),
        };
        let wide = wide || kind.ends_with("64");
        let class = if kind.ends_with("16") { kind } else { kind.get(..1)? };
        let apply: fn(u64, u64, u64) -> u64 = match (operation, class, wide) {
            ("swap" | "wrxchg" | "storexchg", "u" | "b", _) => |_, new, _| new,
            ("cmpswap" | "cmpstore", "u" | "b", _) => {
                |old, new, key| if old == key { new } else { old }
            }
            ("cmpst", "b", _) => |old, key, new| if old == key { new } else { old },
            ("cmpst", "f", false) => |old, key, new| if same_singles(old, key) { new } else { old },
            ("cmpst", "f", true) => |old, key, new| if same_doubles(old, key) { new } else { old },
            ("cmpswap" | "cmpstore", "f", false) => {
                |old, new, key| if same_singles(old, key) { new } else { old }
            }
            ("cmpswap" | "cmpstore", "f", true) => {
                |old, new, key| if same_doubles(old, key) { new } else { old }
            }
            ("wrap", "b", _) => |old, take, give| old.checked_sub(take).unwrap_or(old + give),
            // The top bit of each word says whether the rest of it is stored.
            ("condxchg32", "b", _) => |old, new, _| {
                let mask = (new >> 31 & 0x1_0000_0001) * 0xffff_ffff;
                old & !mask | new & mask & 0x7fff_ffff_7fff_ffff
            },
            ("mskor", "b", _) => |old, mask, bits| old & !mask | bits,
            ("add", "u", _) => |old, a, _| old.wrapping_add(a),
            ("sub", "u", _) => |old, a, _| old.wrapping_sub(a),
            ("rsub", "u", _) => |old, a, _| a.wrapping_sub(old),
            ("csub" | "sub_clamp", "u", _) => |old, a, _| old.saturating_sub(a),
            ("cond_sub", "u", _) => |old, a, _| old.checked_sub(a).unwrap_or(old),
            ("inc", "u", _) => |old, limit, _| if old >= limit { 0 } else { old + 1 },
            ("dec", "u", _) => {
                |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 }
            }
            ("and", "u" | "b", _) => |old, a, _| old & a,
            ("or", "u" | "b", _) => |old, a, _| old | a,
            ("xor", "u" | "b", _) => |old, a, _| old ^ a,
            ("min", "u", _) => |old, a, _| old.min(a),
            ("max", "u", _) => |old, a, _| old.max(a),
            ("min", "i", false) => |old, a, _| (old as i32).min(a as i32) as u64,
            ("max", "i", false) => |old, a, _| (old as i32).max(a as i32) as u64,
            ("min", "i", true) => |old, a, _| (old as i64).min(a as i64) as u64,
            ("max", "i", true) => |old, a, _| (old as i64).max(a as i64) as u64,
            ("add", "f", false) => |old, a, _| singles(old, a, |old, a| old + a),
            ("min" | "min_num", "f", false) => |old, a, _| singles(old, a, super::tables::min),
            ("max" | "max_num", "f", false) => |old, a, _| singles(old, a, super::tables::max),
            ("add", "f", true) => |old, a, _| doubles(old, a, |old, a| old + a),
            ("min" | "min_num", "f", true) => |old, a, _| doubles(old, a, super::tables::min),
            ("max" | "max_num", "f", true) => |old, a, _| doubles(old, a, super::tables::max),
            ("pk_add", "f16", _) => |old, a, _| {
                halves(old, a, |old, a| (f16::from_bits(old) + f16::from_bits(a)).to_bits())
            },
            ("pk_add", "bf16", _) => |old, a, _| {
                halves(old, a, |old, a| (bf16::from_bits(old) + bf16::from_bits(a)).to_bits())
            },
            _ => return None,
        };
        let operands =
            1 + u16::from(operation.starts_with("cmp") || matches!(operation, "mskor" | "wrap"));
        Some(Self {
            apply,
            bytes: if wide { 8 } else { 4 },
            operands,
            is_float: class.contains('f'),
            crosses_pcie: matches!(operation, "swap" | "cmpswap" | "add") && !class.contains('f'),
        })
    }
}

fn same_singles(a: u64, b: u64) -> bool {
    f32::from_bits(a as u32) == f32::from_bits(b as u32)
}

fn same_doubles(a: u64, b: u64) -> bool {
    f64::from_bits(a) == f64::from_bits(b)
}

fn singles(a: u64, b: u64, apply: fn(f32, f32) -> f32) -> u64 {
    apply(f32::from_bits(a as u32), f32::from_bits(b as u32)).to_bits().into()
}

fn doubles(a: u64, b: u64, apply: fn(f64, f64) -> f64) -> u64 {
    apply(f64::from_bits(a), f64::from_bits(b)).to_bits()
}

fn halves(a: u64, b: u64, apply: fn(u16, u16) -> u16) -> u64 {
    u64::from(apply(a as u16, b as u16))
        | u64::from(apply((a >> 16) as u16, (b >> 16) as u16)) << 16
}
