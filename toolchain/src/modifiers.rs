//! Where each encoding keeps the bits that change what an instruction does.

/// The modifier bits among the first eight bytes of an instruction, by the manuals' "Microcode
/// Formats". `op_sel_hi` is left out: assemblers disagree on its value where it means nothing.
pub(crate) fn modifier_bits(generation: u32, first: u32) -> u64 {
    let is_compare = first >> 25 == 0x3e;
    let (low, high): (u32, u32) = match (generation, first >> 26) {
        // DPP and SDWA follow a short vector instruction.
        (_, ..0x20) if first & 0x1ff == 0xfa => (0, 0x00fc_0000),
        (..=10, ..0x20) if first & 0x1ff == 0xf9 => {
            (0, 0x3838_0000 | if is_compare { 0 } else { 0xe000 })
        }
        // The scales of a matrix instruction have no third source, whose bit AMD's assembler sets.
        (9, 0x34) if first >> 16 == 0xd3ac => (0x9f00, 0xe000_0000),
        // VOP3P, then VOP3.
        (9, 0x34) if first >> 23 == 0x1a7 => (0xbf00, 0xe000_0000),
        (10.., 0x33) if first >> 24 == 0xcc => (0xbf00, 0xe000_0000),
        (9, 0x34) | (10.., 0x35) => (0xff00, 0xf800_0000),
        // SMEM.
        (9, 0x30) => (0x1_0000, 0),
        (10, 0x3d) => (0x1_4000, 0),
        (11, 0x3d) => (0x6000, 0),
        (12, 0x3d) => (0x1e0_0000, 0),
        // DS.
        (9, 0x36) => (0x1_0000, 0),
        (10 | 11, 0x36) => (0x2_0000, 0),
        // FLAT, with GLOBAL and SCRATCH.
        (9, 0x37) => (0x203_2000, 0),
        (10, 0x37) => (0x3_3000, 0),
        (11, 0x37) => (0xe000, 0),
        (12, 0x3b) => (0, 0x7c_0000),
        // MUBUF.
        (9 | 10, 0x38) => (0x3_f000, 0x80_0000),
        (11, 0x38) => (0x7000, 0xe0_0000),
        (12, 0x31) => (0x40_0000, 0xc07c_0000),
        _ => (0, 0),
    };
    u64::from(high) << 32 | u64::from(low)
}
