//! Tile sizes of scan, filter, sort, histogram and multiply, for each kind of GPU.

use crate::agreed::Size;
use wavesmith_device::launch::Launcher;

/// How much work a workgroup takes. Kernels know their own, and the host sizes their grids with
/// [`Self::of_module`], or with [`Self::of`] before there is a module.
///
/// ```
/// use wavesmith_algorithms::{Tiling, scan};
///
/// let tiles = 1_000_000_usize.div_ceil(scan::tile_len::<f32>(Tiling::of("gfx942")));
/// assert_eq!(tiles, 123);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tiling {
    /// The work-items in a workgroup of a scan, filter or search.
    pub(crate) scan_workgroup: usize,
    /// The words that a work-item of a scan, filter or search holds. A narrower element takes one.
    pub(crate) scan_words: usize,
    /// The waves of a scan or filter that must fit on a SIMD, so that some load while others wait.
    pub(crate) scan_waves: usize,
    /// The work-items in a workgroup of a sort.
    pub(crate) sort_workgroup: usize,
    /// The words of keys that a work-item of a sort holds, and as many of values.
    pub(crate) sort_words: usize,
    /// The tiles whose counts a sort asks for at once when it looks back.
    pub(crate) sort_window: usize,
    /// The counters in a histogram's LDS. Spare ones hold copies, which keep lanes apart.
    pub(crate) histogram_counters: usize,
    /// The side of a product's tile, for elements of up to 4 bytes and for those of 8.
    pub(crate) multiply_sides: [usize; 2],
    /// The loads of each factor that a work-item has in flight, without matrix cores.
    pub(crate) multiply_slabs: usize,
    /// Whether a product is stored an element at a time. A wide store needs its sums in
    /// neighbouring registers, which on NVIDIA GPUs clash in the register banks as they are added.
    pub(crate) multiply_stores_singly: bool,
    /// Whether an `f32` product has a second loop, for whole panels. On RDNA it would spill.
    pub(crate) multiply_has_steady_loop: bool,
}

const CDNA: Tiling = Tiling {
    scan_workgroup: 256,
    scan_words: 32,
    scan_waves: 1,
    sort_workgroup: 512,
    sort_words: 12,
    sort_window: 4,
    histogram_counters: 5120,
    multiply_sides: [128, 64],
    multiply_slabs: 1,
    multiply_stores_singly: false,
    multiply_has_steady_loop: false,
};

const RDNA: Tiling = Tiling {
    scan_workgroup: 256,
    scan_words: 32,
    scan_waves: 1,
    sort_workgroup: 512,
    sort_words: 12,
    sort_window: 4,
    histogram_counters: 5120,
    multiply_sides: [128, 64],
    multiply_slabs: 2,
    multiply_stores_singly: false,
    multiply_has_steady_loop: false,
};

const NVIDIA: Tiling = Tiling {
    scan_workgroup: 256,
    scan_words: 32,
    scan_waves: 8,
    sort_workgroup: 512,
    sort_words: 16,
    sort_window: 4,
    histogram_counters: 10240,
    multiply_sides: [128, 64],
    multiply_slabs: 1,
    multiply_stores_singly: true,
    multiply_has_steady_loop: true,
};

impl Tiling {
    /// That of the GPU being compiled for.
    pub(crate) const CURRENT: Self =
        Self::of_kind(cfg!(wavesmith_family = "nvidia"), wavesmith_device::WAVE_SIZE);

    const fn of_kind(is_nvidia: bool, wave_size: usize) -> Self {
        match (is_nvidia, wave_size) {
            (true, _) => NVIDIA,
            (false, 64) => CDNA,
            (false, _) => RDNA,
        }
    }

    /// The sizes that the host must know, by their names in a code object.
    const fn named(&mut self) -> [(&'static str, &mut usize); 6] {
        let [side, wide_side] = &mut self.multiply_sides;
        [
            ("scan.workgroup", &mut self.scan_workgroup),
            ("scan.words", &mut self.scan_words),
            ("sort.workgroup", &mut self.sort_workgroup),
            ("sort.words", &mut self.sort_words),
            ("multiply.side", side),
            ("multiply.side.8", wide_side),
        ]
    }

    pub(crate) const fn sizes(mut self) -> [Size; 6] {
        let (named, mut sizes, mut index) = (self.named(), [("", 0); 6], 0);
        while index < sizes.len() {
            sizes[index] = (named[index].0, *named[index].1);
            index += 1;
        }
        sizes
    }

    /// That which the kernels of a loaded module were built with, by this release or any other.
    pub fn of_module(module: &impl Launcher) -> Self {
        let mut tiling = Self::CURRENT;
        for (name, size) in tiling.named() {
            *size = module.size(None, name).unwrap_or(*size);
        }
        tiling
    }

    /// That which this release builds for the architecture with this name, such as `gfx1100`.
    /// For an unknown name, and in a kernel, it is that of the target being compiled for.
    #[allow(unused_variables)]
    pub fn of(architecture: &str) -> Self {
        #[cfg(not(any(target_arch = "amdgpu", target_arch = "nvptx64")))]
        if let Ok(arch) = architecture.parse::<wavesmith_object::Arch>() {
            return Self::of_kind(arch.is_nvidia(), arch.wave_size() as usize);
        }
        Self::CURRENT
    }
}

/// How many values of `bytes` bytes fill `words` registers, and at least one.
pub(crate) const fn items_in(words: usize, bytes: usize) -> usize {
    if bytes <= 4 { words } else { (4 * words).div_ceil(bytes) }
}
