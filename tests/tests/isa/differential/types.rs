//! The types of generated programs, and their inputs.

use fastrand::Rng;

/// The inputs of each type.
pub(super) const POOL: usize = 128;

/// A scalar or short vector type, under its name in the prelude.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) name: &'static str,
    /// The width of one element.
    pub(super) bits: u32,
    pub(super) elements: u32,
}

const fn of(name: &'static str, bits: u32, elements: u32) -> Type {
    Type { name, bits, elements }
}

pub(super) const TYPES: [Type; 16] = [
    of("i8", 8, 1),
    of("u8", 8, 1),
    of("i16", 16, 1),
    of("u16", 16, 1),
    of("i32", 32, 1),
    of("u32", 32, 1),
    of("i64", 64, 1),
    of("u64", 64, 1),
    of("f16", 16, 1),
    of("f32", 32, 1),
    of("f64", 64, 1),
    of("u8x4", 8, 4),
    of("i16x2", 16, 2),
    of("u16x2", 16, 2),
    of("f16x2", 16, 2),
    of("f32x2", 32, 2),
];

impl Type {
    pub(super) fn named(name: &str) -> Self {
        TYPES.into_iter().find(|t| t.name == name).unwrap_or_else(|| panic!("no type `{name}`"))
    }

    pub(super) fn is_float(self) -> bool {
        self.name.starts_with('f')
    }

    pub(super) fn element(self) -> Self {
        Self::named(self.name.split('x').next().unwrap())
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    fn fraction_bits(self) -> u32 {
        match self.bits {
            16 => 10,
            32 => 23,
            _ => 52,
        }
    }

    fn infinity(self) -> u64 {
        self.mask() >> 1 >> self.fraction_bits() << self.fraction_bits()
    }

    /// The bits of a value that is often at an edge, and never a signalling NaN.
    pub(super) fn sample(self, rng: &mut Rng) -> u64 {
        let sample = if self.is_float() { Self::sample_float } else { Self::sample_integer };
        (0..self.elements).map(|n| (sample(self, rng) & self.mask()) << (n * self.bits)).sum()
    }

    fn sample_integer(self, rng: &mut Rng) -> u64 {
        match rng.u32(..4) {
            0 => (1u64 << rng.u32(..self.bits)).wrapping_add_signed(rng.i64(-2..2)),
            1 => (rng.i64(..) >> rng.u32(64 - self.bits..64)) as u64,
            _ => rng.u64(..),
        }
    }

    fn sample_float(self, rng: &mut Rng) -> u64 {
        let (point, infinity) = (self.fraction_bits(), self.infinity());
        let fraction = rng.u64(..1 << point);
        let near_one = (infinity >> point >> 1) + rng.u64(..14) - 4;
        let magnitude = match rng.u32(..24) {
            0 => 0,
            1 => infinity | u64::from(rng.bool()) << (point - 1),
            2 => fraction >> rng.u32(..point),
            3 => infinity - 1 - rng.u64(..3 << point),
            4..8 => rng.u64(..infinity),
            8..12 => near_one << point | fraction >> (point - 4) << (point - 4),
            _ => near_one << point | fraction,
        };
        u64::from(rng.bool()) << (self.bits - 1) | magnitude
    }

    /// Whether two results are the same, counting all NaNs as one.
    pub(super) fn same(self, a: u64, b: u64) -> bool {
        let is_nan = |bits: u64| self.is_float() && bits & self.mask() >> 1 > self.infinity();
        (0..64).step_by(self.bits as usize).all(|at| {
            let (a, b) = (a >> at & self.mask(), b >> at & self.mask());
            a == b || is_nan(a) && is_nan(b)
        })
    }
}
