//! Sampling a buffer as a 1-D or 2-D texture. It is done in software, as MI300 has no texture
//! unit, so it works on every GPU and interpolates in full `f32` precision.
//!
//! ```
//! use wavesmith_device::texture::{Address, Filter, Sampler, Texture};
//!
//! let texels = [0_u8, 100, 50, 250];
//! let texture = Texture::new(&texels, 2, 2, Sampler::new(Filter::Linear, Address::Clamp));
//! assert_eq!(texture.sample(0.5, 0.5), 0.0); // the centre of the first texel
//! assert_eq!(texture.sample(1.0, 1.0), 100.0); // where all four meet
//! ```

use crate::number::{Cast, Float, Number, bf16, f16};
use crate::tuning;
use bytemuck::{NoUninit, Zeroable};

/// How a sample is made of texels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, NoUninit, Zeroable)]
#[repr(u8)]
#[non_exhaustive]
#[doc(alias = "hipTextureFilterMode")]
pub enum Filter {
    /// The texel that the point is in.
    Nearest = 0,
    /// The two or four texels whose centres surround the point, weighted by nearness.
    Linear = 1,
}

/// What lies beyond the edges.
#[derive(Debug, Clone, Copy, PartialEq, Eq, NoUninit, Zeroable)]
#[repr(u8)]
#[non_exhaustive]
#[doc(alias = "hipTextureAddressMode")]
pub enum Address {
    /// The nearest edge texel.
    Clamp = 0,
    /// The texture again.
    Wrap = 1,
    /// The texture's mirror image, then the texture again.
    Mirror = 2,
}

impl Address {
    /// The texel in `0..len` that stands at `index`.
    #[inline]
    fn resolve(self, index: i32, len: i32) -> usize {
        let texel = match self {
            Self::Clamp => index.max(0).min(len - 1),
            Self::Wrap => index.rem_euclid(len),
            Self::Mirror => {
                let phase = index.rem_euclid(2 * len);
                phase.min(2 * len - 1 - phase)
            }
        };
        texel as u32 as usize
    }
}

/// How to sample. It can be a kernel parameter; as a constant, it costs no branches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, NoUninit, Zeroable)]
#[repr(C)]
#[doc(alias = "hipTextureDesc")]
pub struct Sampler {
    filter: Filter,
    address: Address,
    normalized: bool,
}

impl Sampler {
    /// A sampler whose coordinates count texels: texel `i` reaches from `i` to `i + 1`.
    pub const fn new(filter: Filter, address: Address) -> Self {
        Self { filter, address, normalized: false }
    }

    /// The same sampler, with coordinates in which the texture reaches from 0 to 1.
    #[must_use]
    pub const fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// The texels on either side of a coordinate, and the weight of the second.
    #[inline]
    fn locate(self, coordinate: f32, len: i32) -> ([usize; 2], f32) {
        let position = if self.normalized { coordinate * len as f32 } else { coordinate };
        let position = if self.filter == Filter::Linear { position - 0.5 } else { position };
        let floor = Float::floor(position);
        let (first, weight) = (floor as i32, position - floor);
        let texels = [first, first.saturating_add(1)].map(|index| self.address.resolve(index, len));
        (texels, if weight.is_nan() { 0.0 } else { weight })
    }
}

/// A number, or an array of them with one for each channel. Integers are not scaled.
pub trait Texel: Copy {
    /// `f32`, or an array of it.
    type Sample: Copy;

    /// Its value.
    fn to_sample(self) -> Self::Sample;

    /// The value `weight` of the way from `first` to `second`.
    fn blend(first: Self::Sample, second: Self::Sample, weight: f32) -> Self::Sample;
}

macro_rules! texels {
    ($($type:ty),*) => {$(
        impl Texel for $type {
            type Sample = f32;

            #[inline]
            fn to_sample(self) -> f32 {
                self.cast()
            }

            #[inline]
            fn blend(first: f32, second: f32, weight: f32) -> f32 {
                // A neighbour with no weight must not matter, even if it is infinite.
                if weight == 0.0 { first } else { Number::mul_add(second, weight, first * (1.0 - weight)) }
            }
        }
    )*};
}
texels!(u8, i8, u16, i16, u32, i32, f16, bf16, f32);

impl<T: Texel, const N: usize> Texel for [T; N] {
    type Sample = [T::Sample; N];

    #[inline]
    fn to_sample(self) -> Self::Sample {
        tuning::array(|channel| self[channel].to_sample())
    }

    #[inline]
    fn blend(first: Self::Sample, second: Self::Sample, weight: f32) -> Self::Sample {
        tuning::array(|channel| T::blend(first[channel], second[channel], weight))
    }
}

/// Rows of texels and a [`Sampler`]. It works on the host too.
#[derive(Debug, Clone, Copy)]
#[doc(alias = "hipTextureObject_t")]
pub struct Texture<'a, T> {
    texels: &'a [T],
    width: i32,
    height: i32,
    sampler: Sampler,
}

impl<'a, T: Texel> Texture<'a, T> {
    /// `height` rows of `width` texels, from the start of `texels`.
    ///
    /// # Panics
    /// If they do not fit, or a side is 0 or over 2^29.
    #[inline]
    #[track_caller]
    pub fn new(texels: &'a [T], width: usize, height: usize, sampler: Sampler) -> Self {
        let fits = |side: usize| (1..=1 << 29).contains(&side);
        assert!(fits(width) && fits(height), "a texture has from 1 to 2^29 texels each way");
        Self {
            texels: &texels[..width * height],
            width: width as i32,
            height: height as i32,
            sampler,
        }
    }

    /// One row of all of `texels`, for [`sample_1d`](Self::sample_1d).
    ///
    /// # Panics
    /// If there are none, or over 2^29.
    #[inline]
    #[track_caller]
    pub fn new_1d(texels: &'a [T], sampler: Sampler) -> Self {
        Self::new(texels, texels.len(), 1, sampler)
    }

    #[inline]
    fn at(&self, column: usize, row: usize) -> T {
        // SAFETY: `resolve` keeps the column and the row within the sides, which `new` checked.
        unsafe { *self.texels.get_unchecked(row * self.width as usize + column) }
    }

    /// The texel in a column and row, which may lie beyond the edges.
    #[inline]
    #[doc(alias = "tex1Dfetch")]
    pub fn fetch(&self, column: i32, row: i32) -> T {
        let address = self.sampler.address;
        self.at(address.resolve(column, self.width), address.resolve(row, self.height))
    }

    /// Filters along one axis.
    #[inline]
    fn filter(&self, coordinate: f32, len: i32, texel: impl Fn(usize) -> T::Sample) -> T::Sample {
        let ([first, second], weight) = self.sampler.locate(coordinate, len);
        match self.sampler.filter {
            Filter::Nearest => texel(first),
            Filter::Linear => T::blend(texel(first), texel(second), weight),
        }
    }

    /// The value at a point. A coordinate that is NaN counts as the first texel's.
    #[inline]
    #[doc(alias = "tex2D")]
    pub fn sample(&self, x: f32, y: f32) -> T::Sample {
        self.filter(y, self.height, |row| {
            self.filter(x, self.width, |column| self.at(column, row).to_sample())
        })
    }

    /// The value at a point of the first row.
    #[inline]
    #[doc(alias = "tex1D")]
    pub fn sample_1d(&self, x: f32) -> T::Sample {
        self.filter(x, self.width, |column| self.at(column, 0).to_sample())
    }
}
