//! The typed launch: how one signature serves the kernel and its caller.
//!
//! On the host, `#[kernel] fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>)` becomes a function that
//! is called as `saxpy(&module, grid, 2.0, &x, &mut y)`. Kernel authors meet these traits only to
//! define a parameter type of their own.

mod grid;
mod memory;
pub(crate) mod parameter;

#[doc(hidden)]
pub use crate::arch::Held;
pub use grid::Grid;
pub use memory::{Memory, MemoryMut, MemoryUse, RawSlice, Region};
pub use parameter::{Arg, Parameter, ParameterKind};

/// Something that kernels can be launched on, such as a loaded module.
#[diagnostic::on_unimplemented(
    message = "kernels cannot be launched on `{Self}`",
    note = "the first argument of a launch is the loaded module: `kernel(&module, grid, ...)`"
)]
pub trait Launcher {
    /// Why a launch was refused.
    type Error;

    /// Queues one launch.
    ///
    /// # Safety
    /// `kernel` must be an unchanged [`Instantiated::KERNEL`], and the arguments what
    /// [`Parameter::to_raw`] made for its parameters. An `unsafe` kernel's own contract must hold.
    unsafe fn launch(
        &self,
        kernel: KernelId,
        grid: Grid,
        arguments: &[Argument<'_>],
    ) -> Result<(), Self::Error>;

    /// A size that the library's algorithms were compiled with in `kernel`, or with `None` in all
    /// kernels, such as that of a tile. A launcher that wraps another should pass the question on.
    fn size(&self, kernel: Option<KernelId>, name: &str) -> Option<usize> {
        let _ = (kernel, name);
        None
    }
}

/// Names one kernel, and the signature that its caller was compiled against.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct KernelId {
    /// Its name in the code object.
    pub name: &'static str,
    /// A hash of its path and parameter types, which must equal the code object's.
    pub fingerprint: u64,
    pub(crate) types: &'static [Held],
}

impl KernelId {
    /// What each parameter holds, which must agree with the code object's record.
    #[doc(hidden)]
    pub fn types(&self) -> &'static [Held] {
        self.types
    }
}

impl PartialEq for KernelId {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.fingerprint) == (other.name, other.fingerprint)
    }
}

impl Eq for KernelId {}

/// Says that a generic kernel was instantiated for a tuple of type arguments.
///
/// A generic kernel's name is also a type, so generic host code can require an instance:
/// `where scale: Instantiated<(T,)>`. A const argument is written [`Const<N>`].
///
/// # Safety
/// Only `#[kernel]` implements it: a safe launch runs whichever kernel this names.
#[diagnostic::on_unimplemented(
    message = "the kernel `{Self}` is not instantiated for `{Arguments}`",
    note = "add the type to its list: `#[kernel(T = [f32, f64])]`"
)]
pub unsafe trait Instantiated<Arguments> {
    /// That instance.
    const KERNEL: KernelId;
}

/// A const generic argument as a type; see [`Instantiated`].
pub struct Const<const N: usize>;

/// One argument of a launch.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    value: *const u8,
    size: usize,
    memory: Option<MemoryUse<'a>>,
    sizes: &'a [(&'static str, usize)],
}

impl<'a> Argument<'a> {
    /// Wraps the result of [`Parameter::to_raw`].
    #[inline]
    pub fn new<Raw>((value, memory): &'a (Raw, Option<MemoryUse<'a>>)) -> Self {
        let value = core::ptr::from_ref(value).cast();
        Self { value, size: size_of::<Raw>(), memory: *memory, sizes: &[] }
    }

    /// Marks a plan that is right only for a kernel with these [sizes](Launcher::size).
    #[doc(hidden)]
    #[inline]
    pub fn planned_with(self, sizes: &'a [(&'static str, usize)]) -> Self {
        Self { sizes, ..self }
    }

    /// What [`Self::planned_with`] was given.
    #[doc(hidden)]
    #[inline]
    pub fn sizes(&self) -> &'a [(&'static str, usize)] {
        self.sizes
    }

    /// The bytes to pass, valid while `self` is. They may include uninitialised padding.
    #[inline]
    pub fn bytes(&self) -> *const [u8] {
        core::ptr::slice_from_raw_parts(self.value, self.size)
    }

    /// The GPU memory that the kernel reaches through it.
    #[inline]
    pub fn memory(&self) -> Option<MemoryUse<'a>> {
        self.memory
    }
}
