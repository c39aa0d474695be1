//! Loops that lanes leave at different times, and what they carry out.

use crate::arrays::TABLE;

/// The first count from `start` at which the table has four bits in common with `key`.
fn search(key: u32, start: u32) -> u32 {
    let mut count = start;
    while (TABLE[count as usize % 512] ^ key) & 15 != 0 {
        count = count.wrapping_add(1);
    }
    count
}

cases!(
    /// Each lane keeps the value that a uniform counter had when it left (llvm/llvm-project#203256).
    fn counter_after_loop(a: u32, b: u32) -> u32 {
        search(a, 0).wrapping_add(b)
    }
    /// The same, from a uniform start and into a product.
    fn counter_times_lane(a: u32, b: u32) -> (u32, f32) {
        let count = search(a, b);
        (count.wrapping_mul(a), count as f32)
    }
    /// The same, of a uniform hash that each round changes.
    fn hash_after_loop(a: u32, b: u32) -> u32 {
        let (mut left, mut hash) = (a, b);
        loop {
            hash = hash.wrapping_mul(0x0100_0193) ^ 0x5bd1;
            left >>= 3;
            if left == 0 {
                return hash ^ a;
            }
        }
    }
    /// The same in 64 bits, and in floats.
    fn wide_state_after_loop(a: u32, b: u64, c: f32) -> (u64, f32) {
        let (mut left, mut state, mut scale) = (a, b, c);
        loop {
            (state, scale) = (state.wrapping_mul(5) ^ 3, scale * 1.5);
            left >>= 4;
            if left == 0 {
                return (state.wrapping_add(a as u64), scale + a as f32);
            }
        }
    }
    /// The same, of a uniform flag.
    fn flag_after_loop(a: u32, b: u32) -> u32 {
        let (mut left, mut state) = (a, b);
        loop {
            state = state.wrapping_mul(13).wrapping_add(7);
            left >>= 2;
            if left == 0 {
                return if state & 8 == 0 { a } else { !b };
            }
        }
    }
    /// The same, of an address.
    fn address_after_loop(a: u32) -> u32 {
        let found = TABLE.iter().position(|entry| (entry ^ a) & 15 == 0);
        found.map_or(0, |i| TABLE[(i + 1) % 512] ^ i as u32)
    }
    /// A value that changes on one of two back edges is lost on the other (llvm/llvm-project#210695).
    fn value_on_one_back_edge(a: u32, b: u32) -> (u32, u32) {
        let (mut bits, mut best, mut rises) = (a, 0, 0u32);
        'rounds: loop {
            loop {
                if bits == 0 {
                    break 'rounds;
                }
                let next = (bits ^ b).min(b) & 0xff;
                rises = rises.wrapping_mul(3) + (next > best) as u32;
                bits >>= 3;
                if bits & 1 == 1 {
                    best = next;
                    break;
                }
            }
        }
        (best, rises)
    }
    /// The low half of a uniform 64-bit counter, cut inside the loop (llvm/llvm-project#203256).
    fn half_of_counter_after_loop(a: u32, b: u64) -> u32 {
        let mut state = b;
        loop {
            state = state.wrapping_mul(5).wrapping_add(1);
            let low = state as u32;
            if (low ^ a) & 7 == 0 {
                return low.wrapping_add(a);
            }
        }
    }
    /// The same of the high half, and of the whole.
    fn whole_counter_after_loop(a: u32, b: u64) -> (u32, u64) {
        let mut state = b;
        loop {
            state = state.wrapping_add(0x1_0000_0001);
            let high = (state >> 32) as u32;
            if (high ^ a) & 7 == 0 {
                return (high.wrapping_mul(a), state ^ a as u64);
            }
        }
    }
    /// The same, of one of a pair of uniform loads.
    fn entry_after_loop(a: u32) -> u32 {
        let mut i = 0;
        loop {
            let (key, value) = (TABLE[i % 256], TABLE[i % 256 + 1]);
            if (key ^ a) & 15 == 0 || value == a {
                return value.wrapping_sub(a);
            }
            i += 1;
        }
    }
    /// The same, of a uniform float made of bits.
    fn float_after_loop(a: u32, b: u32) -> f32 {
        let mut count = b;
        loop {
            count = count.wrapping_add(1);
            let scale = f32::from_bits(count & 0x3fff_ffff);
            if (scale.to_bits() ^ a) & 7 == 0 {
                return scale * a as f32;
            }
        }
    }
    /// The same, of a uniform counter packed with a per-lane word.
    fn packed_counter_after_loop(a: u32, b: u32, c: u64) -> u32 {
        let (mut count, mut left) = (b, a);
        loop {
            count = count.wrapping_add(1);
            left >>= 3;
            let packed = (count as u64) << 32 | left as u64;
            if left == 0 || packed > c {
                return ((packed ^ a as u64).rotate_left(b) >> 7) as u32;
            }
        }
    }
    /// Only the low half differs between lanes, and the high half is read as its last value.
    fn masked_counter_after_loop(a: u32, b: u32) -> u64 {
        let (mut count, mut left) = (b as u64, a);
        loop {
            count = count.wrapping_mul(0x1_0000_0003);
            left >>= 3;
            let mixed = count ^ left as u64;
            if mixed.count_ones() & 3 == 0 || left == 0 {
                return mixed ^ (a as u64) << 35;
            }
        }
    }
    /// The same with a uniform low half, which a product reads.
    fn uniform_low_half_after_loop(a: u32, b: u32) -> u64 {
        let (mut count, mut left) = (b, a);
        loop {
            count = count.wrapping_mul(5).wrapping_add(1);
            left >>= 3;
            let packed = (left as u64) << 32 | count as u64;
            if packed.count_ones() & 3 == 0 || left == 0 {
                return packed.wrapping_mul(a as u64 * 0x1_0000_0001);
            }
        }
    }
    /// The same in 128 bits.
    fn uniform_limbs_after_loop(a: u32, b: u64) -> u128 {
        let (mut state, mut left) = (b as u128, a);
        loop {
            state = state.rotate_left(37) ^ 0x1234_5678_9abc;
            left >>= 3;
            let mixed = state ^ left as u128;
            if mixed.count_ones() & 3 == 0 || left == 0 {
                return mixed & (a as u128 * 0x1_0000_0001_0000_0001_0000_0001);
            }
        }
    }
    /// The same of a pair of words, one of them uniform.
    fn pair_after_loop(a: u32, b: u32) -> [u32; 2] {
        let mut pair = [a, b];
        loop {
            pair = [pair[0] >> 3, pair[1].wrapping_mul(5) >> 1];
            if pair[0] == 0 {
                return pair.map(|x| x ^ a);
            }
        }
    }
);
