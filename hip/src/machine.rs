//! Which release and GPUs the library presents.

use crate::binaries;
use crate::reports::{abort, fail};
use object::read::elf::{Dyn, ElfFile64};
use object::{NativeEndian, ReadCache, elf};
use std::{env, fs::File};
use wavesmith_object::Arch;
use wavesmith_sim::{Gpu, Options};

pub(crate) struct Device {
    pub(crate) target: String,
    pub(crate) gpu: Gpu,
}

pub(crate) struct Machine {
    pub(crate) version: i32,
    pub(crate) devices: Vec<Device>,
    pub(crate) is_stand_in: bool,
    /// Whether nothing has settled the architecture, so that the first module may.
    pub(crate) is_arch_open: bool,
}

impl Machine {
    pub(crate) fn from_env() -> Self {
        env::var("HIP_STAND_IN_VERSION")
            .map_or_else(|_| Self::for_program(), |it| Self::stand_in(&it))
    }

    fn for_program() -> Self {
        let named = env::var("WAVESMITH_EXEC_ARCH").ok();
        let named = named.map(|name| name.parse().unwrap_or_else(|error| fail(error)));
        let known = named.or_else(binaries::likeliest_arch);
        let arch = known.unwrap_or(Arch::DEFAULT);
        let gpu = Options::from_env().and_then(|options| Gpu::new(arch, options));
        let device =
            Device { target: arch.name().into(), gpu: gpu.unwrap_or_else(|error| fail(error)) };
        // The last release of each major version. A few enums and error codes differ between them.
        let version = match linked_major_version() {
            Some(..=5) => 50_731_921,
            Some(6) | None => 60_443_484,
            Some(_) => 70_125_424,
        };
        Self { version, devices: vec![device], is_stand_in: false, is_arch_open: known.is_none() }
    }

    fn stand_in(version: &str) -> Self {
        let memory = env::var("HIP_STAND_IN_MEMORY").map_or(Ok(256 << 20), |it| it.parse());
        let memory = memory.unwrap_or_else(|error| abort(error));
        let overriding =
            env::var("HSA_OVERRIDE_GFX_VERSION").ok().filter(|it| !it.is_empty()).map(|version| {
                let digits = |number: &str| number.parse().unwrap_or_else(|error| abort(error));
                let numbers: Vec<u32> = version.split('.').map(digits).collect();
                format!("gfx{}{:x}{:x}", numbers[0], numbers[1], numbers[2])
            });
        let device = |target: &str| {
            let target = overriding.as_deref().unwrap_or(target);
            let mut options = Options::default();
            options.memory_bytes = memory;
            let gpu = Gpu::new(target.parse().unwrap_or(Arch::DEFAULT), options);
            Device { target: target.to_owned(), gpu: gpu.unwrap_or_else(|error| abort(error)) }
        };
        let targets = env::var("HIP_STAND_IN_GPUS").unwrap_or_else(|error| abort(error));
        Self {
            version: version.parse().unwrap_or_else(|error| abort(error)),
            devices: targets.split_terminator(',').map(device).collect(),
            is_stand_in: true,
            is_arch_open: false,
        }
    }
}

/// The N of the `libamdhip64.so.N` that the program was linked against.
fn linked_major_version() -> Option<u8> {
    let data = ReadCache::new(File::open(env::current_exe().ok()?).ok()?);
    let file = ElfFile64::<NativeEndian, _>::parse(&data).ok()?;
    let (endian, sections) = (file.endian(), file.elf_section_table());
    let (entries, names) = sections.dynamic(endian, &data).ok()??;
    let names = sections.strings(endian, &data, names).ok()?;
    let mut needed = entries.iter().filter(|entry| entry.tag32(endian) == Some(elf::DT_NEEDED));
    needed.find_map(|entry| {
        let name = str::from_utf8(names.get(entry.val32(endian)?).ok()?).ok()?;
        name.strip_prefix("libamdhip64.so.")?.parse().ok()
    })
}
