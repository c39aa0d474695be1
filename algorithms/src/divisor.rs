//! Division by a number that the host knows. GPUs have no instruction for it.

/// A divisor, with the multiplier and the shift that stand in for it (Granlund and Montgomery).
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(crate) struct Divisor {
    pub(crate) value: usize,
    multiplier: u64,
    shift: u64,
}

impl Divisor {
    pub(crate) const ONE: Self = Self { value: 1, multiplier: 1 << 63, shift: 0 };

    /// `value` is from 1 to 2^63.
    pub(crate) fn new(value: usize) -> Self {
        let shift = value.next_power_of_two().ilog2();
        let multiplier = (1_u128 << (63 + shift)).div_ceil(value as u128) as u64;
        Self { value, multiplier, shift: shift.into() }
    }

    /// The quotient and the remainder of a number below 2^63.
    #[inline]
    pub(crate) fn divide(&self, dividend: usize) -> (usize, usize) {
        let product = ((dividend << 1) as u128).wrapping_mul(self.multiplier.into());
        let quotient = ((product >> 64) as usize).wrapping_shr(self.shift as u32);
        (quotient, dividend - quotient * self.value)
    }
}

#[cfg(test)]
mod tests {
    use super::Divisor;

    #[test]
    fn it_divides_around_every_power_of_two() {
        let edges = || (0..63).flat_map(|bit| [(1 << bit) + 1, 1 << bit, (2 << bit) - 1]);
        for value in edges().chain([7, 641, 1_000_003, 6_700_417_000_001]) {
            let last_multiple = isize::MAX as usize / value * value;
            for dividend in edges().chain([0, last_multiple - 1, last_multiple]) {
                let expected = (dividend / value, dividend % value);
                assert_eq!(Divisor::new(value).divide(dividend), expected, "{dividend} / {value}");
            }
        }
    }
}
