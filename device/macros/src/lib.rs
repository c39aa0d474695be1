//! The `#[kernel]` attribute. Use it through `wavesmith-device`.

mod compiler;
mod expand;
mod features;
mod fields;
mod message;
mod options;
mod plain_data;
mod projection;
mod signature;

use proc_macro::TokenStream;

/// Declares a GPU kernel, and the host function that launches it.
///
/// ```
/// use wavesmith_device::prelude::*;
///
/// #[kernel(workgroup = 256, T = [f32, i32])]
/// pub fn fill<T: Element>(value: T, out: Disjoint<T>) {
///     for (_, out) in out {
///         *out = value;
///     }
/// }
/// ```
///
/// The host calls it as `fill(&module, Grid::covering(len), 1.0_f32, &mut buffer)?`, or as
/// `fill::<f32, _>(...)` where the arguments do not give the type away. To share a body between
/// kernels, put it in an ordinary function.
///
/// | Parameter | The host passes |
/// | --- | --- |
/// | a scalar, `bool`, or `bytemuck::Pod` struct | the value |
/// | `&[T]` | `&buffer` |
/// | a view, such as `Disjoint<T>` | `&mut buffer`, or what the view's page says |
/// | `*const T`, `*mut T` | a device address; the kernel must be an `unsafe fn` |
///
/// | Option | Meaning |
/// | --- | --- |
/// | `workgroup = X`, `(X, Y)` or `(X, Y, Z)` | The workgroup size, as a constant. The grid has as many dimensions as the size, so write `(256, 1)` for a 2-D grid of flat workgroups. |
/// | `max_workgroup = N` | The launch chooses any shape of at most `N` work-items. The default is `max_workgroup = 256`. |
/// | `waves_per_eu = LEAST` or `(LEAST, MOST)` | Limits registers so that this many waves fit on a SIMD. |
/// | `literal`, or `literal = true` | Asks for a literal build, as `tuning::literal()` does: every operation is compiled on its own. It is slower, and for AMD GPUs only. |
/// | `allow(scratch_in_loop, failed_unroll)` | Silences either or both of the builder's warnings for this kernel. |
/// | `T = [f32, f64]` | The instances of a generic parameter: types, or values of a `const N: usize`. Several lists give every combination. Each is named like `fill_f32` in the code object. |
/// | `crate = PATH` | Where `wavesmith_device` is, for use in macros. |
#[proc_macro_attribute]
#[doc(alias("__global__", "__host__", "__launch_bounds__"))]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = syn::parse(options).and_then(|options| {
        let function = syn::parse(item).map_err(|error| {
            syn::Error::new(error.span(), format!("`#[kernel]` goes on a function: {error}"))
        })?;
        expand::kernel(&options, &function)
    });
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Implements `bytemuck::Pod` for a `#[repr(C)]` struct with no padding. Derive `Zeroable` beside it.
#[proc_macro_derive(Pod, attributes(bytemuck))]
pub fn pod(item: TokenStream) -> TokenStream {
    let derived = syn::parse(item).and_then(|item| plain_data::derive("Pod", item));
    derived.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Implements `bytemuck::Zeroable` for a type whose fields may all be zero.
#[proc_macro_derive(Zeroable, attributes(bytemuck, zeroable))]
pub fn zeroable(item: TokenStream) -> TokenStream {
    let derived = syn::parse(item).and_then(|item| plain_data::derive("Zeroable", item));
    derived.unwrap_or_else(syn::Error::into_compile_error).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn discard(_: TokenStream, _: TokenStream) -> TokenStream {
    TokenStream::new()
}

#[doc(hidden)]
#[proc_macro]
pub fn message(input: TokenStream) -> TokenStream {
    syn::parse(input).map_or_else(syn::Error::into_compile_error, message::expand).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn objects_with_features(input: TokenStream) -> TokenStream {
    let objects = syn::parse(input).and_then(features::objects);
    objects.unwrap_or_else(syn::Error::into_compile_error).into()
}
