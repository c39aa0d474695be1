//! Inputs from a seed, and hashes of results.

pub(crate) struct Data(pub(crate) u64);

impl Data {
    pub(crate) fn word(&mut self) -> u64 {
        self.0 = mix(self.0, 0);
        self.0
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.word() >> 32) as usize % end
    }

    pub(crate) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        bytes.fill_with(|| self.word() as u8);
        bytes
    }

    /// Between -1 and 1.
    pub(crate) fn double(&mut self) -> f64 {
        self.word() as i64 as f64 / i64::MAX as f64
    }

    pub(crate) fn float(&mut self) -> f32 {
        self.double() as f32
    }
}

/// One to one in each operand, so that any one wrong word changes a digest.
pub(crate) fn mix(state: u64, word: u64) -> u64 {
    let state =
        (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15).wrapping_mul(0xd134_2543_de82_ef95);
    state ^ state >> 29
}

pub(crate) fn digest(words: impl IntoIterator<Item = impl Into<u64>>) -> u64 {
    words.into_iter().map(Into::into).fold(0, mix)
}

/// No case makes a NaN, whose bits Rust leaves open.
pub(crate) fn float_digest(floats: impl IntoIterator<Item = impl Into<f64>>) -> u64 {
    let bits = |float: f64| {
        assert!(!float.is_nan());
        float.to_bits()
    };
    digest(floats.into_iter().map(Into::into).map(bits))
}
