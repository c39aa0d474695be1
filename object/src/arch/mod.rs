//! Every fact about a GPU architecture, stated once.

mod family;
mod set;
mod table;

pub use family::Family;
pub use set::ArchSet;

use crate::Error;
use std::{fmt, str::FromStr};
use table::{Kind, Row, TABLE};

/// A GPU architecture, such as `gfx942`, or a generic target, such as `gfx11-generic`. Parse one from its name, or use a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Arch(&'static Row);

impl Arch {
    /// MI200.
    pub const GFX90A: Self = Self::named("gfx90a");
    /// MI300.
    pub const GFX942: Self = Self::named("gfx942");
    /// MI350.
    pub const GFX950: Self = Self::named("gfx950");
    /// Radeon RX 6800 and 6900.
    pub const GFX1030: Self = Self::named("gfx1030");
    /// Radeon RX 7900.
    pub const GFX1100: Self = Self::named("gfx1100");
    /// Radeon RX 9070.
    pub const GFX1201: Self = Self::named("gfx1201");
    /// NVIDIA's A100, and later GPUs before the H100.
    pub const SM_80: Self = Self::named("sm_80");
    /// NVIDIA's H100, and later GPUs.
    pub const SM_90: Self = Self::named("sm_90");

    /// What is built and simulated when nothing names an architecture and there is no GPU.
    pub const DEFAULT: Self = Self::GFX942;

    /// The architectures that `all` stands for, one of each tested family.
    pub const TESTED: &[Self] =
        &[Self::GFX90A, Self::GFX942, Self::GFX950, Self::GFX1030, Self::GFX1100, Self::GFX1201];

    /// For the constants. One that names no row does not compile.
    const fn named(name: &str) -> Self {
        let mut index = 0;
        while !TABLE[index].name.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
            index += 1;
        }
        Self(&TABLE[index])
    }

    /// Every AMD processor in the table.
    pub fn known() -> impl Iterator<Item = Self> {
        Self::all().filter(|arch| !arch.is_nvidia() && !arch.is_generic())
    }

    /// Every generic target.
    pub fn generics() -> impl Iterator<Item = Self> {
        Self::all().filter(|arch| arch.is_generic())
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
        Self::all().find(|arch| !arch.is_nvidia() && arch.0.elf_machine == machine)
    }

    fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(Self)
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

    /// The major and minor numbers of an AMD processor: 9 and 4 for gfx942.
    #[doc(hidden)]
    pub fn version(self) -> (u32, u32) {
        let minor = self.name().chars().nth_back(1).and_then(|digit| digit.to_digit(10));
        (self.family().generation(), minor.unwrap_or(0))
    }

    /// Whether its code is PTX, which runs through CUDA.
    pub fn is_nvidia(self) -> bool {
        self.family() == Family::Nvidia
    }

    /// Whether it is a generic target. Their code objects are version 6, and need HIP 6.4.
    pub fn is_generic(self) -> bool {
        self.0.kind == Kind::Generic
    }

    /// The generic target whose code runs on it, if there is one.
    pub fn generic(self) -> Option<Self> {
        self.family().facts().generic.map(Self::named)
    }

    /// Whether it runs what was built for `code`: itself, or its generic target.
    pub fn runs(self, code: Self) -> bool {
        self == code || self.generic() == Some(code)
    }

    /// Whether it is part of a CPU.
    pub fn is_integrated(self) -> bool {
        self.0.kind == Kind::Integrated
    }

    /// Whether it has an instruction for the dot product of two pairs of `f16`s.
    pub fn has_dot_products(self) -> bool {
        self.0.has_dot_products
    }

    /// The ending of its code objects' file names: `hsaco` or `ptx`.
    pub fn extension(self) -> &'static str {
        if self.is_nvidia() { "ptx" } else { "hsaco" }
    }

    /// Lanes in a wave, as Wavesmith and HIP compile for this architecture.
    pub fn wave_size(self) -> u32 {
        self.family().facts().wave_size
    }

    /// The most work-items in one workgroup.
    pub fn max_workgroup_size(self) -> u32 {
        1024
    }

    /// The most LDS that one workgroup can have, static and dynamic together.
    pub fn lds_bytes(self) -> u32 {
        self.family().facts().lds.0 << 10
    }

    /// The number of four-byte LDS banks.
    pub fn lds_banks(self) -> u32 {
        self.family().facts().lds_banks
    }

    /// The `--cfg` names and values that kernel crates are compiled with.
    pub fn cfgs(self) -> [(&'static str, String); 4] {
        let facts = self.family().facts();
        [
            ("wavesmith_arch", self.name().to_owned()),
            ("wavesmith_family", facts.name.to_owned()),
            ("wavesmith_matrix", facts.matrix.to_owned()),
            ("wavesmith_wave", self.wave_size().to_string()),
        ]
    }

    pub(crate) fn register_file(self) -> (u32, u32) {
        self.0.registers
    }

    pub(crate) fn max_waves_per_simd(self) -> u32 {
        self.family().facts().waves_per_simd
    }

    /// The LDS shared by four SIMDs: a compute unit on gfx9, a workgroup processor on RDNA.
    pub(crate) fn lds_pool_bytes(self) -> u32 {
        self.family().facts().lds.1 << 10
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

    /// "AMDGPU Generic Processors" in LLVM's AMDGPUUsage.
    #[test]
    fn generic_targets_cover_the_processors_that_llvm_lists() {
        let covered = |generic: &str| {
            let members = Arch::known().filter(|arch| arch.runs(generic.parse().unwrap()));
            members.map(|arch| &arch.name()[3..]).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(covered("gfx9-generic"), "906 90c");
        assert_eq!(covered("gfx9-4-generic"), "942 950");
        assert_eq!(covered("gfx10-1-generic"), "1010 1011 1012");
        assert_eq!(covered("gfx10-3-generic"), "1030 1031 1032 1033 1034 1035 1036");
        assert_eq!(covered("gfx11-generic"), "1100 1101 1102 1103 1150 1151 1152 1153");
        assert_eq!(covered("gfx12-generic"), "1200 1201");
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
