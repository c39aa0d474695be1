use crate::Dim3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Extent {
    Workgroups(Dim3),
    WorkItems(Dim3),
    Striding(usize),
}

/// How many work-items a launch has. Sizes are `x`, `(x, y)` or `(x, y, z)`.
///
/// ```
/// # use wavesmith_device::launch::Grid;
/// let image = Grid::covering((1920, 1080));
/// assert_eq!(image.workgroup_count((16, 16).into()), (120, 68).into());
/// let by_hand = Grid::workgroups(40).with_workgroup(128).with_dynamic_lds(4096);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Grid {
    extent: Extent,
    workgroup: Option<Dim3>,
    dynamic_lds_bytes: usize,
}

impl Grid {
    /// The most work-items that [`Self::striding`] launches: several times what a GPU holds.
    const STRIDING_WORK_ITEMS: usize = 1 << 24;

    fn new(extent: Extent) -> Self {
        Self { extent, workgroup: None, dynamic_lds_bytes: 0 }
    }

    /// Enough whole workgroups for one work-item per element.
    pub fn covering(elements: impl Into<Dim3>) -> Self {
        Self::new(Extent::WorkItems(elements.into()))
    }

    /// Like [`Self::covering`], but with a cap, so that any length can be launched. For kernels
    /// that loop over their elements, as iterating a `Disjoint` does.
    pub fn striding(elements: usize) -> Self {
        Self::new(Extent::Striding(elements))
    }

    /// Exactly this many workgroups.
    pub fn workgroups(count: impl Into<Dim3>) -> Self {
        Self::new(Extent::Workgroups(count.into()))
    }

    /// Sets the workgroup size, for a kernel that does not fix its own.
    pub fn with_workgroup(self, size: impl Into<Dim3>) -> Self {
        Self { workgroup: Some(size.into()), ..self }
    }

    /// Gives each workgroup this many bytes of dynamic LDS.
    pub fn with_dynamic_lds(self, bytes: usize) -> Self {
        Self { dynamic_lds_bytes: bytes, ..self }
    }

    /// The workgroup size, if one was set.
    pub fn workgroup(&self) -> Option<Dim3> {
        self.workgroup
    }

    /// The bytes of dynamic LDS.
    pub fn dynamic_lds_bytes(&self) -> usize {
        self.dynamic_lds_bytes
    }

    /// The number of workgroups along each axis, when they have the given size.
    pub fn workgroup_count(&self, size: Dim3) -> Dim3 {
        let cover = |elements: usize, size: usize| elements.div_ceil(size.max(1));
        match self.extent {
            Extent::Workgroups(count) => count,
            Extent::WorkItems(Dim3 { x, y, z }) => {
                Dim3 { x: cover(x, size.x), y: cover(y, size.y), z: cover(z, size.z) }
            }
            Extent::Striding(elements) => {
                let per_workgroup = size.x.saturating_mul(size.y).saturating_mul(size.z);
                cover(elements.min(Self::STRIDING_WORK_ITEMS), per_workgroup).into()
            }
        }
    }
}
