//! The [`bytemuck`] crate, with derives of `Pod` and `Zeroable` that need no dependency
//! on it.
//!
//! ```
//! use wavesmith_device::prelude::*;
//!
//! #[derive(Clone, Copy, Pod, Zeroable)]
//! #[repr(C)]
//! struct Particle {
//!     position: [f32; 3],
//!     mass: f32,
//! }
//! ```

#[doc(no_inline)]
pub use ::bytemuck::*;
pub use wavesmith_device_macros::{Pod, Zeroable};

#[doc(hidden)]
pub mod __derive {
    pub use ::bytemuck::{Pod, Zeroable};
    pub use wavesmith_device_macros::discard;
}
