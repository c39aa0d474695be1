//! Bitwise logic: truth tables of three inputs, and halves that turn out to be constant.

cases!(
    /// gfx950's truth table is wrong where both sides share a term (llvm/llvm-project#198556).
    fn shared_term_of_xor(a: u32, b: u32, c: u32) -> u32 {
        let t = a ^ b;
        (t | c) ^ (t & a) ^ (c & b)
    }
    /// The same, with a shared `and`.
    fn shared_term_of_and(a: u32, b: u32, c: u32) -> u32 {
        let t = a & b;
        (t ^ c) & (t | c.rotate_left(1)) ^ t
    }
    /// The same, where the shared term is an operand of the root.
    fn shared_term_at_root(a: u32, b: u32, c: u32, d: u32) -> u32 {
        let t = a | b;
        ((t ^ c) & d) ^ t
    }
    /// The same, in 16 bits.
    fn shared_term_of_halves(a: u16, b: u16, c: u16) -> u16 {
        let t = a ^ b;
        (t | c) ^ (t & a) ^ (c & b)
    }
    /// A full adder and the majority function of SHA-2.
    fn full_adder(a: u32, b: u32, c: u32) -> (u32, u32) {
        let t = a ^ b;
        (t ^ c, (a & b) | (t & c))
    }
    /// A merge of a shared term under a constant mask.
    fn merge_shared_term(a: u32, b: u32, c: u32) -> u32 {
        let t = a & c;
        ((t ^ b) & 0x0f0f_3355) ^ t
    }
    /// `x | -1` becomes `x` in the high half (llvm/llvm-project#189655).
    fn or_with_inverted_word(a: u64, b: u32) -> u64 {
        a | !(b as u64)
    }
    /// The same, of a negative word with its sign extended.
    fn or_with_negative_word(a: u64, b: i32) -> u64 {
        a | (b | i32::MIN) as u64
    }
    /// The same in the low half, with the inner value used twice.
    fn or_with_low_ones(a: u64, b: u32) -> (u64, u64) {
        let mask = (b as u64) << 32 | 0xffff_ffff;
        (a | mask, mask)
    }
    /// The same in the high half, with the inner value used twice.
    fn or_with_high_ones(a: u64, b: u64) -> (u64, u64) {
        let mask = b | 0xffff_ffff_0000_0000;
        (a | mask, mask)
    }
    /// The same, of an inverted shift.
    fn or_with_inverted_shift(a: u64, b: u64, c: u32) -> u64 {
        a | !(b << (c & 31 | 32))
    }
    /// The same in 128 bits.
    fn or_in_u128(a: u64, b: u64, c: u32) -> u128 {
        ((a as u128) << 64 | b as u128) | !((c as u128) << 64)
    }
    /// The same, of two words side by side.
    fn or_of_pairs(a: u32, b: u32, c: u32) -> (u32, u32) {
        let ones = [if c > 5 { !0 } else { c }, !0];
        (a | ones[0], b | ones[1] << (c & 1))
    }
    /// `and` and `xor` with a constant half.
    fn and_xor_with_constant_half(a: u64, b: u32) -> (u64, u64) {
        (a & !(b as u64), a ^ !((b as u64) << 32))
    }
    /// Integer operations on the sign bit become modifiers of a choice.
    fn choose_with_sign_flipped(a: u32, b: u64, c: u32) -> (u32, u64) {
        (if c > 3 { a ^ 1 << 31 } else { c | 1 << 31 }, (if a > c { b } else { !b >> 1 }) ^ 1 << 63)
    }
    /// A truth table over two shared terms.
    fn two_shared_terms(a: u32, b: u32, c: u32) -> u32 {
        let (s, t) = (a & c, b ^ c);
        (s | t) & (s ^ b) ^ t
    }
    /// The same, with a term that is needed afterwards.
    fn shared_term_kept(a: u32, b: u32, c: u32) -> (u32, u32) {
        let t = a | b;
        let u = t ^ c;
        (u & a | t & c, u)
    }
);
