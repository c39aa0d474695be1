//! Every fact about a GPU architecture, stated once.

use crate::Error;
use std::{fmt, str::FromStr};

/// A generation of the instruction set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// gfx908 (MI100).
    Cdna1,
    /// gfx90a (MI200).
    Cdna2,
    /// gfx942 (MI300).
    Cdna3,
    /// gfx950 (MI350).
    Cdna4,
    /// gfx103x (Radeon RX 6000).
    Rdna2,
    /// gfx11 (Radeon RX 7000), RDNA 3.5 included.
    Rdna3,
    /// gfx12 (Radeon RX 9000).
    Rdna4,
    /// sm_80 and sm_90, for the host's `cuda` feature.
    Nvidia,
}

impl Family {
    /// The major version of AMD's instruction set: 9, 10, 11 or 12. It is 0 for NVIDIA.
    pub fn generation(self) -> u32 {
        match self {
            Self::Cdna1 | Self::Cdna2 | Self::Cdna3 | Self::Cdna4 => 9,
            Self::Rdna2 => 10,
            Self::Rdna3 => 11,
            Self::Rdna4 => 12,
            Self::Nvidia => 0,
        }
    }

    /// Whether this is one of the data-centre families.
    pub fn is_cdna(self) -> bool {
        self.generation() == 9
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Row {
    name: &'static str,
    family: Family,
    /// `EF_AMDGPU_MACH` in the ELF flags.
    elf_machine: u8,
    /// Vector registers per lane of one SIMD, and the unit in which waves are given them.
    registers: (u32, u32),
}

const fn row(name: &'static str, family: Family, elf_machine: u8, registers: (u32, u32)) -> Row {
    Row { name, family, elf_machine, registers }
}

static TABLE: [Row; 19] = [
    row("gfx908", Family::Cdna1, 0x30, (256, 4)),
    row("gfx90a", Family::Cdna2, 0x3f, (512, 8)),
    row("gfx942", Family::Cdna3, 0x4c, (512, 8)),
    row("gfx950", Family::Cdna4, 0x4f, (512, 8)),
    row("gfx1030", Family::Rdna2, 0x36, (1024, 16)),
    row("gfx1031", Family::Rdna2, 0x37, (1024, 16)),
    row("gfx1032", Family::Rdna2, 0x38, (1024, 16)),
    row("gfx1033", Family::Rdna2, 0x39, (1024, 16)),
    row("gfx1034", Family::Rdna2, 0x3e, (1024, 16)),
    row("gfx1035", Family::Rdna2, 0x3d, (1024, 16)),
    row("gfx1036", Family::Rdna2, 0x45, (1024, 16)),
    row("gfx1100", Family::Rdna3, 0x41, (1536, 24)),
    row("gfx1101", Family::Rdna3, 0x46, (1536, 24)),
    row("gfx1102", Family::Rdna3, 0x47, (1024, 16)),
    row("gfx1103", Family::Rdna3, 0x44, (1024, 16)),
    row("gfx1150", Family::Rdna3, 0x43, (1024, 16)),
    row("gfx1151", Family::Rdna3, 0x4a, (1536, 24)),
    row("gfx1200", Family::Rdna4, 0x48, (1536, 24)),
    row("gfx1201", Family::Rdna4, 0x4e, (1536, 24)),
];

/// Their code is PTX, which has no ELF flags.
static NVIDIA_TABLE: [Row; 2] =
    [row("sm_80", Family::Nvidia, 0, (512, 8)), row("sm_90", Family::Nvidia, 0, (512, 8))];

/// A GPU architecture, such as `gfx942`. Parse one from its name, or use a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Arch(&'static Row);

impl Arch {
    /// MI200.
    pub const GFX90A: Self = Self(&TABLE[1]);
    /// MI300.
    pub const GFX942: Self = Self(&TABLE[2]);
    /// MI350.
    pub const GFX950: Self = Self(&TABLE[3]);
    /// Radeon RX 6800 and 6900.
    pub const GFX1030: Self = Self(&TABLE[4]);
    /// Radeon RX 7900.
    pub const GFX1100: Self = Self(&TABLE[11]);
    /// Radeon RX 9070.
    pub const GFX1201: Self = Self(&TABLE[18]);
    /// NVIDIA's A100, and later GPUs before the H100.
    pub const SM_80: Self = Self(&NVIDIA_TABLE[0]);
    /// NVIDIA's H100, and later GPUs.
    pub const SM_90: Self = Self(&NVIDIA_TABLE[1]);

    /// What is built and simulated when nothing names an architecture and there is no GPU.
    pub const DEFAULT: Self = Self::GFX942;

    /// The architectures that `all` stands for, one of each tested family.
    pub const TESTED: &[Self] =
        &[Self::GFX90A, Self::GFX942, Self::GFX950, Self::GFX1030, Self::GFX1100, Self::GFX1201];

    /// Every AMD architecture in the table.
    pub fn known() -> impl Iterator<Item = Self> {
        TABLE.iter().map(Self)
    }

    /// Parses `all`, or names separated by commas, semicolons or spaces. Repeats are dropped.
    pub fn parse_list(list: &str) -> Result<Vec<Self>, Error> {
        let mut archs = Vec::new();
        for name in list.split([',', ';', ' ']).filter(|name| !name.is_empty()) {
            let named = if name == "all" { Self::TESTED } else { &[name.parse()?] };
            for arch in named {
                if !archs.contains(arch) {
                    archs.push(*arch);
                }
            }
        }
        if archs.is_empty() {
            return Err(Error::UnknownArch(list.to_owned()));
        }
        Ok(archs)
    }

    pub(crate) fn from_elf_machine(machine: u8) -> Option<Self> {
        Self::known().find(|arch| arch.0.elf_machine == machine)
    }

    fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().chain(&NVIDIA_TABLE).map(Self)
    }

    pub(crate) fn names() -> String {
        Self::all().map(Self::name).collect::<Vec<_>>().join(", ")
    }

    /// The processor name that LLVM and HIP use.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The instruction set.
    pub fn family(self) -> Family {
        self.0.family
    }

    /// Whether its code is PTX, which runs through CUDA.
    pub fn is_nvidia(self) -> bool {
        self.family() == Family::Nvidia
    }

    /// The ending of its code objects' file names: `hsaco` or `ptx`.
    pub fn extension(self) -> &'static str {
        if self.is_nvidia() { "ptx" } else { "hsaco" }
    }

    /// Lanes in a wave, as Wavesmith and HIP compile for this architecture.
    pub fn wave_size(self) -> u32 {
        if self.family().is_cdna() { 64 } else { 32 }
    }

    /// The most work-items in one workgroup.
    pub fn max_workgroup_size(self) -> u32 {
        1024
    }

    /// The most LDS that one workgroup can have, static and dynamic together.
    pub fn lds_bytes(self) -> u32 {
        match self.family() {
            Family::Cdna4 => 160 << 10,
            Family::Nvidia => 48 << 10,
            _ => 64 << 10,
        }
    }

    /// The number of four-byte LDS banks.
    pub fn lds_banks(self) -> u32 {
        if self.family() == Family::Cdna4 { 64 } else { 32 }
    }

    /// The `--cfg` names and values that kernel crates are compiled with.
    pub fn cfgs(self) -> [(&'static str, String); 4] {
        let matrix = match self.family() {
            Family::Rdna2 | Family::Nvidia => "none",
            Family::Rdna3 | Family::Rdna4 => "wmma",
            Family::Cdna1 | Family::Cdna2 | Family::Cdna3 | Family::Cdna4 => "mfma",
        };
        [
            ("wavesmith_arch", self.name().to_owned()),
            ("wavesmith_family", format!("{:?}", self.family()).to_lowercase()),
            ("wavesmith_matrix", matrix.to_owned()),
            ("wavesmith_wave", self.wave_size().to_string()),
        ]
    }

    pub(crate) fn register_file(self) -> (u32, u32) {
        self.0.registers
    }

    pub(crate) fn max_waves_per_simd(self) -> u32 {
        match self.family() {
            Family::Cdna1 => 10,
            Family::Cdna2 | Family::Cdna3 | Family::Cdna4 => 8,
            Family::Rdna2 | Family::Rdna3 | Family::Rdna4 | Family::Nvidia => 16,
        }
    }

    /// The LDS shared by four SIMDs: a compute unit on CDNA, a workgroup processor on RDNA.
    pub(crate) fn lds_pool_bytes(self) -> u32 {
        if self.family().is_cdna() { self.lds_bytes() } else { 128 << 10 }
    }
}

impl FromStr for Arch {
    type Err = Error;

    /// Accepts HIP's target ids too: features after a colon are dropped.
    fn from_str(target: &str) -> Result<Self, Error> {
        let name = target.split(':').next().unwrap_or(target).trim();
        Self::all()
            .find(|arch| arch.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownArch(target.to_owned()))
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_point_at_their_rows() {
        let names: Vec<_> = Arch::TESTED.iter().map(|arch| arch.name()).collect();
        assert_eq!(names, ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"]);
    }

    #[test]
    fn lists_are_read_as_people_type_them() {
        let parsed = Arch::parse_list("GFX1100, gfx90a:xnack-;gfx1100,").unwrap();
        assert_eq!(parsed, [Arch::GFX1100, Arch::GFX90A]);
        assert_eq!(Arch::parse_list("all").unwrap(), Arch::TESTED);
        assert!(Arch::parse_list(" ,").is_err());
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = "gfx803".parse::<Arch>().unwrap_err().to_string();
        assert!(message.contains("`gfx803`") && message.contains("gfx1151"), "{message}");
    }
}
