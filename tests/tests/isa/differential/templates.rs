//! The expressions of generated programs, chosen to reach as many instructions as C can.
//!
//! Holes: `$a`, `$b` and `$c` are values of the result's type; `$x` and `$y` of one integer type;
//! `$f` and `$g` of one float type; `$e` and `$d` of a vector's element type; `$<T>` of type `T`.
//! `$p` is a condition, `$T` the result's type, `$U` an unsigned type as wide, `$n` that width and
//! `$k` a constant below it. `$w` completes a swizzle of two elements.

use super::types::Type;

const ANY: &[&str] = &["$a + $b", "$a - $b", "$a * $b", "$a * $b + $c", "$p ? $a : $b", "-$a"];

const BITWISE: &[&str] = &[
    "$a & $b",
    "$a | $b",
    "$a ^ $b",
    "~$a",
    "$a & ~$b",
    "$a | ~$b",
    "~($a ^ $b)",
    "~($a & $b)",
    "~($a | $b)",
    "$a ^ $b ^ $c",
    "$a | $b | $c",
    "$a & $b | $c",
    "$a & $b | ~$a & $c",
    "($a ^ $b) + $c",
    "$a + $b + $c",
    "$a << $k",
    "$a >> $k",
    "$a << ($b & $n - 1)",
    "$a >> ($b & $n - 1)",
    "($a << $k) + $b",
    "($a + $b) << $k",
    "$a << $k | $b",
    "E(min)($a, $b)",
    "E(max)($a, $b)",
    "E(min)(E(min)($a, $b), $c)",
    "E(max)(E(max)($a, $b), $c)",
    "E(min)(E(max)($a, $b), $c)",
    "E(max)(E(min)($a, $b), $c)",
    "E(min)(E(max)($a, ($T)3), ($T)100)",
    "E(add_sat)($a, $b)",
    "E(sub_sat)($a, $b)",
];

const INTEGER: &[&str] = &[
    "$a / DIVISOR($b)",
    "$a % DIVISOR($b)",
    "$a / ($k + 3)",
    "$a % ($k + 3)",
    "$a < 0 ? -$a : $a",
    "$a > $b ? $a - $b : $b - $a",
    "($a > $b ? $a - $b : $b - $a) + $c",
    "$a >> $k & 31",
    "($T)($a << $k) >> $n / 2",
    "$a & (1ul << ($b & $n - 1)) - 1",
    "$a | 1ul << ($b & $n - 1)",
    "__builtin_popcountg(($U)$a) + $b",
    "__builtin_clzg(($U)$a, $n)",
    "__builtin_ctzg(($U)$a, -1)",
    "__builtin_bitreverse$n($a)",
    "__builtin_rotateleft$n($a, $b)",
    "__builtin_rotateright$n($a, $k)",
    "__builtin_bswap64($a) >> 64 - $n",
    "E(fshl)($a, $b, $c)",
    "(__int128)$a * $b >> $n",
    "($T)$x * ($T)$y + $a",
    "($a & 0xffffff) * ($b & 0xffffff) + $c",
    "(i64)((i32)$a << 8 >> 8) * ((i32)$b << 8 >> 8) >> $k",
    "(u64)($a & 0xffffff) * ($b & 0xffffff) >> 32",
    "$a + (u8)($<u32> >> 8)",
    "$a * (i16)($<u32> >> 16)",
    "$a & 0xff00ff | ($b & 0xff00) << 16",
    "$a + $b + $p",
    "$a - $p",
    "$p",
    "$x",
    "WITHIN($f, ($T)-1 < 0 ? -0x1p$n / 2 : -1, 0x1p$n / 2)",
    "BITS(u32, (f32)NUMBER($f))",
    "BITS(u16, (f16)NUMBER($f))",
    "BITS(u64, (f64)NUMBER($f)) >> $k",
    "BITS(u32, $<u8x4>)",
    "$<u8x4>[$a & 3]",
    "$<i16x2>.y",
    "$<u16x2>.x + $<u16x2>.y",
];

const ANY_FLOAT: &[&str] = &[
    "$a / $b",
    "($T)1 / $a",
    "fma_$T($a, $b, $c)",
    "fma_$T(-$a, E(abs)($b), -$c)",
    "fma_$T($a, ($T)3.25, $b)",
    "fma_$T($a, $b, ($T)17.5)",
    "$a * -E(abs)($b)",
    "($a + $b) * ($T)2",
    "E(abs)($a)",
    "E(sqrt)(E(abs)($a))",
    "E(floor)($a)",
    "E(ceil)($a)",
    "E(trunc)($a)",
    "E(rint)($a)",
    "E(round)($a)",
    "PLUS_ZERO($T, E(minnum)($a, $b))",
    "PLUS_ZERO($T, E(maxnum)($a, -$b))",
    "PLUS_ZERO($T, E(minnum)(E(minnum)($a, $b), $c))",
    "PLUS_ZERO($T, E(maxnum)(E(maxnum)($a, $b), $c))",
    "PLUS_ZERO($T, E(minnum)(E(maxnum)($a, $b), $c))",
    "PLUS_ZERO($T, E(maxnum)(E(minnum)($a, $b), $c))",
    "PLUS_ZERO($T, E(minnum)(E(maxnum)(($T)($a * $b), ($T)0), ($T)1))",
    "PLUS_ZERO($T, E(minnum)(E(maxnum)(($T)($a + $b), ($T)-2), ($T)4))",
    "E(minimum)($a, $b)",
    "E(maximum)(E(maximum)($a, $b), $c)",
    "E(maximum)(E(minimum)($a, $b), $c)",
];

const FLOAT: &[&str] = &[
    "$x",
    "$x",
    "$f",
    "$f",
    "(u8)($<u32> >> 16)",
    // The sum is there because LLVM 22, for gfx11, can lose the load of an f16 that is used directly.
    "E(copysign)(($T)($a + $a), ($T)NUMBER($f))",
    "$a < $b ? $a : $b",
    "__builtin_ldexpf($a, $<i8>)",
    "__builtin_ldexp($a, $<i16> >> 4)",
    "({ int e; __builtin_frexpf($a, &e); })",
    "({ int e; __builtin_frexp($a, &e); __builtin_isfinite($a) ? e : 0; })",
    "fma_f32($<f16>, $<f16x2>.y, $a)",
    "$<f16x2>.y",
    "$<f32x2>.x - $<f32x2>.y",
];

const VECTOR: &[&str] =
    &["$a.yx$w + $b", "$a * $b.yy$w", "$a.xx$w - $b.yx$w", "($T){$e, $d} + $a", "$a * $e"];

pub(super) const CONDITIONS: &[&str] = &[
    "$x < $y",
    "$x <= $y",
    "$x > $y",
    "$x >= $y",
    "($x & 3) == ($y & 3)",
    "$x != $y",
    "$x > 1000",
    "$x >> 3 & 1",
    "$f < $g",
    "$f <= $g",
    "$f == $g",
    "$f != $g",
    "!($f > $g)",
    "!($f >= -$g)",
    "E(abs)($f) > $g",
    "__builtin_islessgreater($f, $g)",
    "__builtin_isunordered($f, $g)",
    "__builtin_isfpclass($f, 0x1a7)",
    "__builtin_isnormal($f)",
    "$x < $y && $f > $g",
    "$x < $y || $f > $g",
    "($x < $y) != ($f > $g)",
    "({ __auto_type r = $x; __builtin_add_overflow($x, $y, &r); })",
    "({ __auto_type r = $x; __builtin_sub_overflow($x, $y, &r); })",
    "({ __auto_type r = $x; __builtin_mul_overflow($x, $y, &r); })",
];

/// The expressions that give a value of this type.
pub(super) fn of(result: Type) -> Vec<&'static str> {
    match (result.is_float(), result.elements > 1) {
        (false, false) => [ANY, BITWISE, INTEGER].concat(),
        (false, true) => [ANY, BITWISE, VECTOR].concat(),
        (true, false) => [ANY, ANY, ANY_FLOAT, FLOAT].concat(),
        (true, true) => [ANY, ANY_FLOAT, VECTOR, VECTOR].concat(),
    }
}
