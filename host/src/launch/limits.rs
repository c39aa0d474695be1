//! The grids that a kernel accepts. HIP checks less than this, and differently in each release.

use crate::driver::Shape;
use crate::{Dim3, Grid, Properties};
use wavesmith_object::{Kernel, Signature};

const DEFAULT_WORKGROUP_SIZE: u32 = 256;
const AXES: [&str; 3] = ["x", "y", "z"];
/// The most workgroups along each axis that every HIP release takes.
const MAX_WORKGROUPS: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    required_size: Option<[usize; 3]>,
    max_size: u32,
    grid_dimensions: usize,
    static_lds_bytes: u32,
    max_lds_bytes: u32,
}

fn axes(Dim3 { x, y, z }: Dim3) -> [usize; 3] {
    [x, y, z]
}

fn volume(sides: [usize; 3]) -> usize {
    sides.into_iter().fold(1, usize::saturating_mul)
}

impl Limits {
    pub(super) fn new(kernel: &Kernel, signature: Option<&Signature>, device: &Properties) -> Self {
        Self {
            required_size: kernel.required_workgroup_size.map(|size| size.map(|n| n as usize)),
            max_size: kernel.max_workgroup_size.min(device.max_workgroup_size),
            grid_dimensions: signature.map_or(3, |signature| signature.grid_dimensions as usize),
            static_lds_bytes: kernel.lds_bytes,
            max_lds_bytes: device.lds_bytes,
        }
    }

    /// The launch for `grid`, `None` if it has no work-items, or the limit that it breaks.
    pub(crate) fn shape(&self, grid: Grid) -> Result<Option<Shape>, String> {
        let Self { required_size, max_size, grid_dimensions, .. } = *self;
        let default = [max_size.clamp(1, DEFAULT_WORKGROUP_SIZE) as usize, 1, 1];
        let size = grid.workgroup().map(axes).or(required_size).unwrap_or(default);
        let count = axes(grid.workgroup_count(Dim3 { x: size[0], y: size[1], z: size[2] }));
        if count.contains(&0) || size.contains(&0) {
            return Ok(None);
        }
        if let Some(required) = required_size.filter(|&required| required != size) {
            return Err(format!(
                "it was compiled for workgroups of {required:?}, not {size:?}; leave the size out"
            ));
        }
        if volume(size) > max_size as usize {
            return Err(format!(
                "a workgroup of {size:?} exceeds its limit of {max_size} work-items"
            ));
        }
        for (axis, name) in AXES.into_iter().enumerate() {
            let (count, size, most) = (count[axis], size[axis], MAX_WORKGROUPS[axis]);
            if axis >= grid_dimensions && count != 1 {
                return Err(format!(
                    "its grid is {grid_dimensions}-dimensional, so it takes 1 workgroup along \
                     {name}, not {count}; give its `workgroup` option more dimensions"
                ));
            }
            if count.saturating_mul(size) > u32::MAX as usize {
                return Err(format!(
                    "{count} workgroups of {size} along {name} reach the limit of 2^32 work-items; \
                     use `Grid::striding` and loop in the kernel"
                ));
            }
            if count > most {
                return Err(format!(
                    "{count} workgroups along {name} exceed the limit of {most}; loop in the kernel"
                ));
            }
        }
        if volume(count) > u32::MAX as usize {
            return Err(format!(
                "a grid of {count:?} reaches the limit of 2^32 workgroups; loop in the kernel"
            ));
        }
        let (fixed, dynamic, most) =
            (self.static_lds_bytes, grid.dynamic_lds_bytes(), self.max_lds_bytes);
        if dynamic.saturating_add(fixed as usize) > most as usize {
            return Err(format!(
                "{fixed} bytes of static and {dynamic} of dynamic LDS exceed the device's limit \
                 of {most}"
            ));
        }
        Ok(Some(Shape {
            workgroups: count.map(|n| n as u32),
            workgroup_size: size.map(|n| n as u32),
            dynamic_lds_bytes: dynamic as u32,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits {
        required_size: None,
        max_size: 1024,
        grid_dimensions: 3,
        static_lds_bytes: 1000,
        max_lds_bytes: 65_536,
    };

    #[test]
    fn each_limit_is_reached_but_not_passed() {
        let ones = |count| Grid::workgroups(count).with_workgroup(1);
        let lds = |bytes| Grid::covering(1).with_dynamic_lds(bytes);
        let cases = [
            (Grid::covering((1 << 32) - 256), Grid::covering((1 << 32) - 255), "2^32 work-items"),
            (ones(Dim3::from((1 << 31) - 1)), ones(Dim3::from(1 << 31)), "2147483647"),
            (ones((1, 65_535).into()), ones((1, 65_536).into()), "65535"),
            (ones((65_537, 1, 65_535).into()), ones((65_538, 1, 65_535).into()), "2^32 workgroups"),
            (lds(0).with_workgroup((32, 32)), lds(0).with_workgroup((32, 33)), "1024"),
            (lds(64_536), lds(64_537), "65536"),
            (Grid::striding(usize::MAX), Grid::covering(usize::MAX), "2^32 work-items"),
            (lds(0), lds(usize::MAX), "65536"),
            (lds(0), lds(0).with_workgroup((1 << 32, 1 << 32, 1 << 32)), "1024"),
        ];
        for (within, beyond, limit) in cases {
            assert!(matches!(LIMITS.shape(within), Ok(Some(_))), "{within:?}");
            let problem = LIMITS.shape(beyond).unwrap_err();
            assert!(problem.contains(limit), "{beyond:?}: {problem}");
        }
    }

    #[test]
    fn the_default_workgroup_respects_the_kernel() {
        let size =
            |limits: Limits| limits.shape(Grid::covering(1)).unwrap().unwrap().workgroup_size;
        assert_eq!(size(LIMITS), [256, 1, 1]);
        assert_eq!(size(Limits { max_size: 64, ..LIMITS }), [64, 1, 1]);
        assert_eq!(size(Limits { required_size: Some([8, 4, 1]), ..LIMITS }), [8, 4, 1]);
    }
}
