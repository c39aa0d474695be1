//! Indexing: tables whose loads are merged, and local arrays that live in registers.

/// Different words, with every value of the low four bits in each run of 16.
pub(crate) static TABLE: [u32; 512] = {
    let (mut table, mut i) = ([0; 512], 0);
    while i < table.len() {
        table[i] = (i as u32).wrapping_mul(0x9e37_79b5);
        i += 1;
    }
    table
};

cases!(
    /// Loads are merged although their byte index wraps between them (llvm/llvm-project#223500).
    #[inputs((255), (254), (127))]
    fn neighbours_by_wrapping_byte(a: u8) -> (u32, u32) {
        (TABLE[a as usize], TABLE[a.wrapping_add(1) as usize])
    }
    /// The same where the distance in bytes wraps to zero.
    fn entries_256_bytes_apart(a: u8) -> (u32, u32) {
        let i = a % 100;
        (TABLE[i as usize], TABLE[(i + 64) as usize] ^ TABLE[(i + 65) as usize] << 1)
    }
    /// A constant is split from an index that is an `xor` (llvm/llvm-project#179339).
    fn swizzled_index(a: u32, b: u32) -> (u32, u32) {
        let i = (a & 0x33) as usize;
        (TABLE[(i ^ 0x15) + 4], TABLE[300 - ((i << 2) ^ 0x47) + (b & 1) as usize])
    }
    /// A choice between two loads, on a condition that may not exist (llvm/llvm-project#208683).
    fn choose_between_loads(a: u32, b: u32) -> u32 {
        let (x, y) = (TABLE[a as usize % 512], TABLE[b as usize % 512]);
        a.checked_sub(b).map_or(0, |d| if d > 9 { x } else { y })
    }
    /// A word at any byte of a local array.
    fn window_of_local_bytes(a: u64, b: u64, c: u8, d: u8) -> u32 {
        let mut bytes = ((a as u128) << 64 | b as u128).to_le_bytes();
        bytes[d as usize % 16] = c;
        bytes[c as usize % 13..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word))
    }
    /// Rows of three, indexed from the end (llvm/llvm-project#157682).
    fn local_rows_of_three(a: u16, b: u16, c: u8, d: u8) -> (u16, u16) {
        let mut rows = [[a, b, 3], [b, 5, a], [7, a, b], [a ^ b, 1, 2]];
        rows[3 - c as usize % 4][d as usize % 3] = 99;
        let [x, _, z] = rows[d as usize % 4];
        (x, z)
    }
    /// A write and a read at different indices of an array too long for a chain of choices.
    fn long_local_array(a: u32, b: u8, c: u8) -> u32 {
        let mut words: [u32; 24] = core::array::from_fn(|i| a.rotate_left(i as u32));
        words[b as usize % 24] ^= 0x55;
        words[23 - c as usize % 24].wrapping_add(words[b as usize % 23 + 1])
    }
    /// An overlapping copy within a local array.
    fn shift_local_array(a: u32, b: u8, c: u8) -> u32 {
        let mut words: [u32; 8] = core::array::from_fn(|i| a.wrapping_add(i as u32));
        words.copy_within(0..4, b as usize % 5);
        words[c as usize % 8]
    }
);
