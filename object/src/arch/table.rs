//! The processors.

use super::Family::{self, *};
use Kind::*;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Card,
    /// Part of a CPU.
    Integrated,
    /// No processor, but what several have in common.
    Generic,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) family: Family,
    pub(super) kind: Kind,
    /// `EF_AMDGPU_MACH` in the ELF flags. It is 0 for NVIDIA, whose code is PTX.
    pub(super) elf_machine: u8,
    /// Vector registers per lane of one SIMD, and the unit in which waves are given them.
    pub(super) registers: (u32, u32),
    /// Whether it has `v_dot2_f32_f16`.
    pub(super) has_dot_products: bool,
}

const fn row(
    name: &'static str,
    family: Family,
    kind: Kind,
    elf_machine: u8,
    registers: (u32, u32),
) -> Row {
    Row { name, family, kind, elf_machine, registers, has_dot_products: true }
}

impl Row {
    const fn without_dot_products(self) -> Self {
        Self { has_dot_products: false, ..self }
    }
}

pub(super) static TABLE: &[Row] = &[
    row("gfx906", Vega, Card, 0x2f, (256, 4)),
    row("gfx90c", Vega, Integrated, 0x32, (256, 4)).without_dot_products(),
    row("gfx908", Cdna1, Card, 0x30, (256, 4)),
    row("gfx90a", Cdna2, Card, 0x3f, (512, 8)),
    row("gfx942", Cdna3, Card, 0x4c, (512, 8)),
    row("gfx950", Cdna4, Card, 0x4f, (512, 8)),
    row("gfx1010", Rdna1, Card, 0x33, (1024, 8)).without_dot_products(),
    row("gfx1011", Rdna1, Card, 0x34, (1024, 8)),
    row("gfx1012", Rdna1, Card, 0x35, (1024, 8)),
    row("gfx1030", Rdna2, Card, 0x36, (1024, 16)),
    row("gfx1031", Rdna2, Card, 0x37, (1024, 16)),
    row("gfx1032", Rdna2, Card, 0x38, (1024, 16)),
    row("gfx1033", Rdna2, Integrated, 0x39, (1024, 16)),
    row("gfx1034", Rdna2, Card, 0x3e, (1024, 16)),
    row("gfx1035", Rdna2, Integrated, 0x3d, (1024, 16)),
    row("gfx1036", Rdna2, Integrated, 0x45, (1024, 16)),
    row("gfx1100", Rdna3, Card, 0x41, (1536, 24)),
    row("gfx1101", Rdna3, Card, 0x46, (1536, 24)),
    row("gfx1102", Rdna3, Card, 0x47, (1024, 16)),
    row("gfx1103", Rdna3, Integrated, 0x44, (1024, 16)),
    row("gfx1150", Rdna3, Integrated, 0x43, (1024, 16)),
    row("gfx1151", Rdna3, Integrated, 0x4a, (1536, 24)),
    row("gfx1152", Rdna3, Integrated, 0x55, (1024, 16)),
    row("gfx1153", Rdna3, Integrated, 0x58, (1024, 16)),
    row("gfx1200", Rdna4, Card, 0x48, (1536, 24)),
    row("gfx1201", Rdna4, Card, 0x4e, (1536, 24)),
    row("gfx9-generic", Vega, Generic, 0x51, (256, 4)).without_dot_products(),
    row("gfx9-4-generic", Cdna3, Generic, 0x5f, (512, 8)),
    row("gfx10-1-generic", Rdna1, Generic, 0x52, (1024, 8)).without_dot_products(),
    row("gfx10-3-generic", Rdna2, Generic, 0x53, (1024, 16)),
    row("gfx11-generic", Rdna3, Generic, 0x54, (1024, 16)),
    row("gfx12-generic", Rdna4, Generic, 0x59, (1536, 24)),
    row("sm_80", Nvidia, Card, 0, (512, 8)).without_dot_products(),
    row("sm_90", Nvidia, Card, 0, (512, 8)).without_dot_products(),
];
