//! Lanes exchange 32-bit registers, so a value travels as words.

use bytemuck::Pod;

/// Applies `exchange` to each pair of corresponding words. A short last word is padded with zeros.
#[inline]
pub(crate) fn zip<T: Pod>(mut first: T, second: T, exchange: impl Fn(u32, u32) -> u32) -> T {
    let (whole, rest) = bytemuck::bytes_of_mut(&mut first).as_chunks_mut::<4>();
    let (other_whole, other_rest) = bytemuck::bytes_of(&second).as_chunks::<4>();
    for (word, other) in whole.iter_mut().zip(other_whole) {
        *word = exchange(u32::from_le_bytes(*word), u32::from_le_bytes(*other)).to_le_bytes();
    }
    if !rest.is_empty() {
        let word = exchange(padded(rest), padded(other_rest)).to_le_bytes();
        rest.copy_from_slice(&word[..rest.len()]);
    }
    first
}

/// Applies `exchange` to each word.
#[inline]
pub(crate) fn map<T: Pod>(value: T, exchange: impl Fn(u32) -> u32) -> T {
    zip(value, value, |word, _| exchange(word))
}

#[inline]
fn padded(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_byte_travels_in_its_place() {
        let first = [1_u8, 2, 3, 4, 5, 6, 7];
        assert_eq!(super::zip(first, [16; 7], |a, b| a + b), [17, 18, 19, 20, 21, 22, 23]);
        assert_eq!(super::map(first, |word| word >> 8), [2, 3, 4, 0, 6, 7, 0]);
    }
}
