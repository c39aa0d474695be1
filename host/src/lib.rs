//! Launch Rust kernels on AMD GPUs through HIP, or on a simulator when there is no GPU.
//!
//! ```
//! use wavesmith::{Device, Grid, Kernels, Result};
//! use wavesmith_device::prelude::*;
//!
//! // In the kernel crate:
//! #[kernel(workgroup = 256)]
//! pub fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
//!     for (i, y) in y {
//!         *y += a * x[i];
//!     }
//! }
//!
//! // In the program, where `kernels` comes from `include_kernels!`:
//! fn run(kernels: &Kernels) -> Result<Vec<f32>> {
//!     let gpu = Device::open()?;
//!     let module = gpu.load(kernels)?;
//!     let x = gpu.upload(&[1.0, 2.0, 3.0])?;
//!     let mut y = gpu.zeros(x.len())?;
//!     saxpy(&module, Grid::covering(x.len()), 2.0, &x, &mut y)?;
//!     y.download()
//! }
//! ```
//!
//! Launches, copies and fills are queued on a [`Stream`] and return at once. Each buffer remembers
//! the work that uses it, so other streams, the host and `drop` wait for exactly as long as the
//! `&` and `&mut` in the calls demand. A kernel's panic comes back as [`Error::Panic`] from the
//! next call that waits for its results.

mod buffer;
mod cache;
mod capture;
mod capturing;
#[cfg(feature = "communicator")]
mod communicator;
mod declare;
mod device;
mod driver;
mod embedded;
mod enqueue;
mod error;
mod event;
mod graph;
mod interop;
mod launch;
mod module;
mod order;
mod panic;
mod print;
mod properties;
mod record;
mod resource;
mod select;
#[cfg(feature = "sim")]
pub mod sim;
mod sources;
mod stream;
mod transfer;
mod variables;

pub use buffer::{Buffer, HostBuffer, Slice, SliceMut, storage};
#[cfg(feature = "communicator")]
pub use communicator::{Communicator, CommunicatorId, Group, Rccl, Reducible, Reduction};
pub use device::Device;
pub use driver::hip::HipRuntime;
#[doc(hidden)]
pub use embedded::Embedded as __Embedded;
pub use error::{DriverError, Error, Result};
pub use event::Event;
pub use graph::Graph;
#[doc(hidden)]
pub use inventory as __inventory;
pub use launch::Argument;
pub use module::{Kernels, Module};
pub use panic::Panic;
pub use properties::{Backend, Properties};
pub use stream::Stream;
#[doc(hidden)]
pub use wavesmith_device::__expansion::objects_with_features as __objects_with_features;
pub use wavesmith_device::launch::{Grid, Launcher, Memory, MemoryMut};
pub use wavesmith_device::{Dim3, Element, bytemuck};
pub use wavesmith_object::{Arch, CodeObject};
