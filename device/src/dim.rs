/// A position or a size in up to three dimensions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(alias = "dim3")]
pub struct Dim3 {
    /// The dimension that changes fastest.
    pub x: usize,
    /// The second dimension.
    pub y: usize,
    /// The dimension that changes slowest.
    pub z: usize,
}

impl Dim3 {
    #[inline]
    pub(crate) fn from_axes(axis: impl Fn(usize) -> u32) -> Self {
        Self { x: axis(0) as usize, y: axis(1) as usize, z: axis(2) as usize }
    }

    /// The product of the three.
    #[inline]
    pub fn volume(self) -> usize {
        self.x * self.y * self.z
    }

    /// This position's place in a box of `size`, counted along x first.
    #[inline]
    pub(crate) fn rank_in(self, size: Self) -> usize {
        (self.z * size.y + self.y) * size.x + self.x
    }
}

impl From<usize> for Dim3 {
    fn from(x: usize) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl From<(usize, usize)> for Dim3 {
    fn from((x, y): (usize, usize)) -> Self {
        Self { x, y, z: 1 }
    }
}

impl From<(usize, usize, usize)> for Dim3 {
    fn from((x, y, z): (usize, usize, usize)) -> Self {
        Self { x, y, z }
    }
}
