//! Branches: which of them are uniform, and which values reach their joins.

use crate::operand::Id;

/// A loop with no closed form, so that the branch around it stays.
fn stir(mut x: u32, rounds: u32) -> u32 {
    for _ in 0..rounds & 3 {
        x = x.rotate_left(5).wrapping_mul(0x9e37_79b9) ^ 1;
    }
    x
}

cases!(
    /// The id under a mask with six low zeros is taken for uniform, though the mask is not.
    fn branch_on_masked_id(a: u32, b: u32, id: Id) -> u32 {
        if id.0 & (a << 6) != 0 { stir(a, b) } else { b }
    }
    /// The same value as an operand of scalar arithmetic.
    fn arithmetic_on_masked_id(a: u32, b: u32, id: Id) -> u32 {
        stir(b, (id.0 & (a & !63)) >> 5).wrapping_add(a)
    }
    /// The same value as an index.
    fn index_by_masked_id(a: u32, id: Id) -> u32 {
        crate::arrays::TABLE[(id.0 & a.wrapping_mul(64)) as usize]
    }
    /// A scalar flag is still needed after the branch on it (llvm/llvm-project#215829).
    fn branch_and_choose_on_float(a: f32, b: f32, c: u32, d: u32) -> (u32, u32) {
        let chosen = if a < b { c } else { d };
        (if a < b { stir(c, d) } else { 7 }, chosen)
    }
    /// A free instruction is hoisted from an arm into a join of three (llvm/llvm-project#183792).
    fn truncate_in_one_arm(a: u64, b: u32, c: u32) -> u32 {
        if b & 1 == 0 {
            if b & 2 == 0 { stir(c, b >> 2) } else { a as u32 }
        } else if b & 4 == 0 {
            stir(b, c)
        } else {
            (a >> 32) as u32
        }
    }
    /// The same with a swap of a pair, as in a sorting network.
    fn swap_in_one_arm(a: u32, b: u32, c: u32) -> (u32, u32) {
        let mut pair = [a, b];
        match c & 7 {
            0 => pair = pair.map(|x| stir(x, c >> 3)),
            1 | 4 if stir(a, c >> 5) > b => pair.reverse(),
            2 => return (c, c),
            _ => {}
        }
        (pair[0].wrapping_add(1), pair[1].wrapping_add(1))
    }
    /// The same with a negation and a change of type.
    fn negate_in_one_arm(a: f32, b: u32, c: u32) -> f32 {
        let x = match b % 5 {
            0 => stir(c, b >> 4) as f32,
            1 => -a,
            2 if stir(b, c) & 1 == 0 => f32::from_bits(c),
            3 => return 1.0,
            _ => a,
        };
        x * a
    }
    /// A uniform float comparison decides a choice and then a branch (llvm/llvm-project#215829).
    fn choose_then_branch_on_double(a: f64, b: f64, c: u32, d: u32) -> (u32, u32) {
        let less = a < b;
        let chosen = if less { c } else { d };
        let stirred = if less { crate::arrays::TABLE[(c ^ d) as usize % 512] } else { c ^ d };
        (stirred.wrapping_mul(chosen), c.wrapping_add(d))
    }
    /// rustc drops a comparison that a branch has absorbed but a cast still needs
    /// (rust-lang/rust#158206).
    fn count_and_branch_on_variant(a: u32, b: u32) -> (u32, u32) {
        let (mut misses, mut x) = (0, a);
        for round in 0..b & 7 {
            let missing = x.checked_sub(b >> round).is_none();
            misses += missing as u32;
            if missing {
                x = stir(x, 1);
            } else {
                x >>= 1;
            }
        }
        (misses, x)
    }
    /// Two halves of a word reach a join by different arms of nested branches.
    fn halves_through_nested_arms(a: u64, b: u32, c: u32) -> (u32, u32) {
        let wide = a.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (mut low, mut high) = (b, c);
        if b & 1 == 0 {
            low = stir(b, c);
            if low & 4 == 0 {
                high = stir(c, low);
            } else {
                (low, high) = ((wide >> 32) as u32, wide as u32);
            }
        } else if c & 1 == 0 {
            high = wide as u32;
        }
        (stir(low, high), high)
    }
);
