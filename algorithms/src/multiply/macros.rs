//! Declaring products.

/// Compiles a matrix product, with a function of each sum fused in, into tuned kernels.
///
/// It declares a unit struct, which the host hands to `wavesmith_array::Context::matmul`. The type
/// before the signature is that of the factors. The function takes the sum, and an element of each of
/// up to two more arrays, which are broadcast to the result. A `;` introduces a parameter, as in
/// [`map!`](crate::map!).
///
/// ```
/// use wavesmith_device::{number::f8e4m3, prelude::*};
///
/// wavesmith_algorithms::matmul! {
///     /// A layer: the product, plus a bias, through a leaky ReLU.
///     pub Layer: f16, fn(f32, f32; f32) -> f16 = |sum, bias, leak| (sum + bias).max(leak * (sum + bias)).cast()
/// }
///
/// wavesmith_algorithms::matmul! {
///     /// 8-bit floats, with a scale for each row and each column.
///     pub Scaled: f8e4m3, fn(f32, f32, f32) -> bf16 = |sum, row, column| (sum * row * column).cast()
/// }
/// ```
#[macro_export]
macro_rules! matmul {
    (
        $(#[$attribute:meta])*
        $visibility:vis $name:ident: $factor:ty, fn($sum:ty $(, $extra:ty)* $(; $parameters:ty)?) -> $output:ty
            = $function:expr $(;)?
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy)]
        $visibility struct $name;

        impl $crate::multiply::Matmul for $name {
            type Factor = $factor;
            type Extras = ($($extra,)*);
            type Output = $output;
            type Parameters = ($($parameters)?);

            #[inline]
            fn finish(sum: $sum, extras: Self::Extras, _parameters: Self::Parameters) -> $output {
                let inputs = $crate::multiply::arguments(sum, extras);
                $crate::call!($function, inputs: ($sum $(, $extra)*) $(, _parameters: $parameters)?)
            }
        }

        $crate::matmul_kernels!($name = $name);
    };
}

/// Compiles types that implement [`Matmul`](crate::multiply::Matmul): `matmul_kernels!(layer_f16 = Layer<f16>)`.
/// Each becomes the kernels `layer_f16_0` to `layer_f16_3`, from the largest tile to the smallest, and
/// `layer_f16` for vectors.
#[macro_export]
macro_rules! matmul_kernels {
    ($($name:ident = $matmul:ty),+ $(,)?) => {$(
        const _: () = {
            // The kernels may have the name of the type, and hide it in the inner blocks.
            type __Matmul = $matmul;
            const __VECTOR: $crate::__device::launch::KernelId = {
                $crate::strided_kernel! {
                    $name($crate::multiply::vector::Plan, <__Matmul as $crate::multiply::Matmul>::Parameters) =
                        $crate::multiply::vector::run::<__Matmul>,
                    from $crate::multiply::Inputs<__Matmul> => <__Matmul as $crate::multiply::Matmul>::Output,
                    with [], in $crate::launch::WORKGROUP, $crate::multiply::vector::WAVES_PER_EU
                }
                $crate::kernel_id!($name)
            };

            // SAFETY: they are the kernels declared here.
            unsafe impl $crate::multiply::MatmulKernel for __Matmul {
                const TILED: [$crate::__device::launch::KernelId; 4] = $crate::matmul_kernels!(@tiled $name: 0 1 2 3);
                const VECTOR: $crate::__device::launch::KernelId = __VECTOR;
            }
        };
    )+};
    (@tiled $name:ident: $($shape:tt)*) => {[$({
        use $crate::__device::launch as __launch;

        const __SHAPE: $crate::multiply::shapes::Shape =
            $crate::multiply::shapes::Shape::of::<<__Matmul as $crate::multiply::Matmul>::Factor>($shape);
        $crate::strided_kernel! {
            $name<SHAPE = [$shape]>($crate::multiply::tiles::Plan, <__Matmul as $crate::multiply::Matmul>::Parameters) =
                $crate::multiply::tiles::run::<__Matmul, $shape>,
            from $crate::multiply::Inputs<__Matmul> => <__Matmul as $crate::multiply::Matmul>::Output,
            with __SHAPE.sizes(), in __SHAPE.workgroup(), __SHAPE.waves_per_eu
        }
        <$name as __launch::Instantiated<(__launch::Const<$shape>,)>>::KERNEL
    }),*]};
}
