//! Declaring maps.

/// Compiles a function of one to four elements into a tuned element-wise kernel.
///
/// It declares a unit struct, which the host hands to `wavesmith_array::Context::map`. A `;` in
/// the signature introduces a last argument that is the same at every position, of any `Pod` type.
///
/// ```
/// # use wavesmith_algorithms::map;
/// fn blend(from: f32, to: f32, share: f32) -> f32 {
///     from + (to - from) * share
/// }
///
/// map!(pub Blend: fn(f32, f32; f32) -> f32 = blend);
/// map!(pub IsOdd: fn(u32) -> bool = |n| n % 2 == 1);
/// ```
#[macro_export]
macro_rules! map {
    (
        $(#[$attribute:meta])*
        $visibility:vis $name:ident: fn($($input:ty),+ $(; $parameters:ty)?) -> $output:ty
            = $function:expr $(;)?
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy)]
        $visibility struct $name;

        impl $crate::map::Map for $name {
            type Inputs = ($($input,)+);
            type Output = $output;
            type Parameters = ($($parameters)?);

            #[inline]
            fn apply(
                batch: $crate::map::Batch<Self::Inputs>,
                _parameters: Self::Parameters,
            ) -> $crate::__device::memory::Wide<$output> {
                batch.map(|inputs| {
                    $crate::call!($function, inputs: ($($input),+) $(, _parameters: $parameters)?)
                })
            }
        }

        $crate::map_kernels!($name = $name);
    };
}

/// Compiles types that implement [`Map`](crate::map::Map), each into a kernel of the given name.
/// Two more serve contiguous and transposed arrays, and their names end in `_0` and `_1`.
///
/// ```
/// use wavesmith_algorithms::map::{Batch, Map};
/// use wavesmith_device::prelude::*;
///
/// pub struct Scale<T>(T);
///
/// impl<T: Number> Map for Scale<T> {
///     type Inputs = (T,);
///     type Output = T;
///     type Parameters = T;
///
///     fn apply(batch: Batch<(T,)>, factor: T) -> Wide<T> {
///         batch.map(|(x,)| x.wrapping_mul(factor))
///     }
/// }
///
/// wavesmith_algorithms::map_kernels!(scale_f32 = Scale<f32>, scale_i64 = Scale<i64>);
/// ```
#[macro_export]
macro_rules! map_kernels {
    ($($name:ident = $map:ty),+ $(,)?) => {$(
        const _: () = {
            // The kernel may have the name of the type, and hides it in the inner blocks.
            type __Map = $map;
            // SAFETY: they are declared here.
            unsafe impl $crate::map::MapKernel for __Map {
                const KERNEL: $crate::__device::launch::KernelId =
                    $crate::map_kernel!($name: __Map, Plan, run);
                const SPECIAL: [$crate::__device::launch::KernelId; 2] = [
                    $crate::map_kernel!($name 0: __Map, Line, run_line),
                    $crate::map_kernel!($name 1: __Map, Plan, run_tiles),
                ];
            }
        };
    )+};
}

/// Declares one of a map's kernels, and gives its id. A number only ends its name.
#[doc(hidden)]
#[macro_export]
macro_rules! map_kernel {
    ($name:ident $($number:literal)?: $map:ty, $plan:ident, $body:ident) => {{
        use $crate::__device::launch as __launch;

        $crate::strided_kernel! {
            $name $(<KIND = [$number]>)? ($crate::map::$plan, <$map as $crate::map::Map>::Parameters) =
                $crate::map::$body::<$map>,
            from <$map as $crate::map::Map>::Inputs => <$map as $crate::map::Map>::Output,
            with $crate::map::sizes::<$map>()
        }
        <$name as __launch::Instantiated<($(__launch::Const<$number>,)?)>>::KERNEL
    }};
}

/// Calls a function with the members of a tuple, and with the parameters if it takes any.
#[doc(hidden)]
#[macro_export]
macro_rules! call {
    ($function:expr, $inputs:ident: ($($input:ty),+) $(, $parameters:ident: $type:ty)?) => {{
        // Gives a closure the types of its arguments.
        #[inline]
        fn typed<R, F: Fn($($input,)+ $($type)?) -> R>(function: F) -> F {
            function
        }
        $crate::call!(@spread typed($function), $inputs, [$($input),+], $($parameters)?)
    }};
    (@spread $f:expr, $x:ident, [$a:ty], $($p:ident)?) => { $f($x.0, $($p)?) };
    (@spread $f:expr, $x:ident, [$a:ty, $b:ty], $($p:ident)?) => { $f($x.0, $x.1, $($p)?) };
    (@spread $f:expr, $x:ident, [$a:ty, $b:ty, $c:ty], $($p:ident)?) => {
        $f($x.0, $x.1, $x.2, $($p)?)
    };
    (@spread $f:expr, $x:ident, [$a:ty, $b:ty, $c:ty, $d:ty], $($p:ident)?) => {
        $f($x.0, $x.1, $x.2, $x.3, $($p)?)
    };
    (@spread $($more:tt)*) => {
        ::core::compile_error!("four inputs at most; put `;` before an argument that is a parameter")
    };
}
