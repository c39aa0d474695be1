//! How each GPU rounds a sum of products, in its dot products and matrix instructions.
//!
//! The hardware lines the terms up on a grid set by the largest exponent, and drops what falls below
//! it. An f64 holds all of that exactly, so these are float operations that vectorise.
//! `docs/evidence.md` names the measurements behind each.

use super::format::power_of_two;

const INVALID: u32 = 0xffc0_0000;
const SMALLEST_F32: f64 = power_of_two(-126);
const SMALLEST_F16: f64 = power_of_two(-14);
/// Beyond every finite term on either side, so that no grid is zero or infinite.
const TINY: f64 = power_of_two(-400);
const HUGE: f64 = power_of_two(300);

/// An element of A or B.
#[derive(Clone, Copy)]
pub(crate) struct Factor {
    pub(crate) value: f64,
    /// The power of two of its exponent field, or zero for zero.
    pub(crate) unit: f64,
}

/// The type that a sum is rounded to at each step. It is carried as an f32.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Output {
    F32,
    F16 { saturates: bool },
    Bf16,
}

impl Factor {
    #[inline(always)]
    pub(crate) fn new(value: f32, smallest_normal: f64) -> Self {
        let unit = larger(leading(value.into()), smallest_normal);
        Self { value: value.into(), unit: if value == 0.0 { 0.0 } else { unit } }
    }
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The value of the highest bit.
#[inline(always)]
fn leading(value: f64) -> f64 {
    let power = f64::from_bits(value.to_bits() & 0x7ff << 52);
    if power < HUGE { power } else { HUGE }
}

/// `value / grid`, for a power of two.
#[inline(always)]
fn steps(value: f64, grid: f64) -> f64 {
    value * f64::from_bits((0x7fe_u64 << 52).wrapping_sub(grid.to_bits()))
}

#[inline(always)]
fn floor_to(value: f64, grid: f64) -> f64 {
    steps(value, grid).floor() * grid
}

#[inline(always)]
pub(crate) fn flush(value: f32) -> f32 {
    if value.abs() < f32::MIN_POSITIVE { 0f32.copysign(value) } else { value }
}

/// 24 bits below the largest exponent among some of the products.
#[inline(always)]
fn product_grid(a: &[Factor], b: &[Factor], first: usize, stride: usize) -> f64 {
    let mut top = TINY;
    for n in 0..a.len() / stride {
        top = larger(a[first + n * stride].unit * b[first + n * stride].unit, top);
    }
    top * power_of_two(-24)
}

impl Output {
    /// The grid that an RDNA accumulator asks for.
    #[inline(always)]
    fn grid(self, c: f64, smallest: f64) -> f64 {
        let smallest = if matches!(self, Self::F16 { .. }) { SMALLEST_F16 } else { smallest };
        larger(leading(c), smallest) * power_of_two(-26)
    }

    /// A result of zero is positive. A bf16 is the top half of the f32.
    #[inline(always)]
    fn round(self, exact: f64, single: f32) -> f32 {
        match self {
            Self::F32 => single + 0.0,
            Self::Bf16 => f32::from_bits((single + 0.0).to_bits() & !0xffff),
            Self::F16 { saturates } => {
                let place = larger(leading(exact), SMALLEST_F16) * power_of_two(-10);
                let half = (steps(exact, place).round_ties_even() * place) as f32 + 0.0;
                let most = if saturates && exact.is_finite() { 65504.0 } else { f32::INFINITY };
                if half.abs() > 65504.0 { most.copysign(half) } else { half }
            }
        }
    }

    /// Which NaN an RDNA step gives, if it gave one.
    #[cold]
    pub(crate) fn rdna_nan(self, a: &[Factor], b: &[Factor], c: f32) -> f32 {
        let products: f64 = a.iter().zip(b).map(|(a, b)| a.value * b.value).sum();
        f32::from_bits(match self {
            _ if !a.iter().chain(b).any(|factor| factor.value.is_nan()) => {
                if c.is_nan() && !products.is_nan() { c.to_bits() | 1 << 22 } else { INVALID }
            }
            Self::F32 => 0xffc0_0a3d,
            Self::F16 { .. } => 0xffc7_a000,
            Self::Bf16 => 0xfffd_0000,
        })
    }
}

/// RDNA 3 negates a term of the other sign than `c` by inverting its bits, and so comes out one step
/// short for each. That makes even sums of small integers inexact.
#[inline(always)]
pub(crate) fn rdna3(a: [Factor; 2], b: [Factor; 2], c: f32, output: Output) -> f32 {
    let c = f64::from(flush(c));
    let sign = 1f64.copysign(c);
    let grid = larger(product_grid(&a, &b, 0, 1), output.grid(c, TINY));
    let mut total = steps(c.abs(), grid).trunc();
    for n in 0..2 {
        let term = a[n].value * b[n].value * sign;
        total += steps(term, grid).trunc() + (0.5f64.copysign(term) - 0.5);
    }
    // Rounding to 24 bits comes before the test for a denormal.
    let single = f64::from(total as f32) * grid * sign;
    output.round(total * grid * sign, if single.abs() < SMALLEST_F32 { 0.0 } else { single as f32 })
}

/// RDNA 4 adds the products in pairs, and rounds down wherever it lines terms up.
#[inline(always)]
pub(crate) fn rdna4<const K: usize>(a: [Factor; K], b: [Factor; K], c: f32, output: Output) -> f32 {
    let c = f64::from(c);
    let grid = larger(product_grid(&a, &b, 0, 1), output.grid(c, SMALLEST_F32));
    let keeps_tiny = matches!(output, Output::F16 { .. }) & (grid <= SMALLEST_F16);
    let mut total = if (c.abs() < grid) & !keeps_tiny { 0.0 } else { steps(c, grid).floor() };
    for pair in 0..K / 2 {
        let (a, b) = (&a[2 * pair..][..2], &b[2 * pair..][..2]);
        let own = product_grid(a, b, 0, 1);
        let sum = floor_to(a[0].value * b[0].value, own) + floor_to(a[1].value * b[1].value, own);
        total += steps(sum, grid).floor();
    }
    output.round(total * grid, (total * grid) as f32)
}

/// Some of CDNA 3's products, each cut toward zero, and their grid.
#[inline(always)]
fn cut_products(a: &[Factor], b: &[Factor], first: usize, stride: usize) -> (f64, f64) {
    let (grid, mut sum) = (product_grid(a, b, first, stride), 0.0);
    for n in 0..a.len() / stride {
        let product = a[first + n * stride].value * b[first + n * stride].value;
        let overflows = product.abs() >= power_of_two(128);
        sum += steps(if overflows { product * f64::INFINITY } else { product }, grid).trunc();
    }
    (sum * grid, grid)
}

/// CDNA 3 adds 4 or 8 products, or two sets of 8 of 8-bit floats, and then the accumulator.
#[inline(always)]
pub(crate) fn cdna3<const K: usize>(a: [Factor; K], b: [Factor; K], c: f32) -> f32 {
    let (sum, grid) = if K == 16 {
        let (even, odd) = (cut_products(&a, &b, 0, 2), cut_products(&a, &b, 1, 2));
        let grid = larger(even.1, odd.1);
        (floor_to(even.0, grid) + floor_to(odd.0, grid), grid)
    } else {
        cut_products(&a, &b, 0, 1)
    };
    let unit = larger(leading(c.into()), SMALLEST_F32);
    let grid = larger(grid, unit * power_of_two(-24));
    let c = if K == 16 && unit < 0.5 * grid && c.is_finite() { 0.0 } else { f64::from(c) };
    let total = floor_to(sum, grid * power_of_two(-8)) + floor_to(c, grid) + 0.0;
    let total = floor_to(total, larger(leading(total), SMALLEST_F32) * power_of_two(-31));
    if total.is_nan() { f32::from_bits(INVALID) } else { total as f32 }
}

/// CDNA 1 and 2 add 2 or 4 products as a tree of f32 sums. CDNA 2 has no denormals there.
#[inline(always)]
pub(crate) fn tree<const K: usize>(a: [Factor; K], b: [Factor; K], c: f32, flushes: bool) -> f32 {
    let kept = |value| if flushes { flush(value) } else { value };
    let product = |n: usize| kept((a[n].value * b[n].value) as f32 + 0.0);
    let pair = |n: usize| kept(product(n) + product(n + 1));
    kept(kept(c) + if K == 2 { pair(0) } else { kept(pair(0) + pair(K - 2)) })
}

/// One of the two f32s around `exact`, as `seed` has it. Both are within the 1 ulp that is promised
/// where the hardware's own choice is unknown.
#[inline(never)]
pub(crate) fn either_side(exact: f64, seed: u32) -> f32 {
    let nearest = exact as f32;
    let other = if f64::from(nearest) < exact { nearest.next_up() } else { nearest.next_down() };
    let is_open = f64::from(nearest) != exact && nearest.is_normal() && other.is_normal();
    let coin = fastrand::Rng::with_seed(exact.to_bits() ^ u64::from(seed) << 40).bool();
    if is_open && coin { other } else { nearest }
}
