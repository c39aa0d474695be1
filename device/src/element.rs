use bytemuck::{NoUninit, Zeroable};

/// A type that GPU buffers can hold: `bool` and every [`bytemuck::Pod`] type.
///
/// It has no padding, holds no references, and may be all zeros.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in GPU memory",
    note = "give it `#[repr(C)]` and `#[derive(Clone, Copy, Pod, Zeroable)]`"
)]
pub trait Element: NoUninit + Zeroable + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: NoUninit + Zeroable + Send + Sync> Element for T {}
