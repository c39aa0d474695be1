//! Declaring reductions.

/// Compiles a function of one to four elements, and a way to combine its results, into the kernels
/// of a tuned reduction. The mapped values never go to memory.
///
/// It declares a unit struct, which the host hands to `wavesmith_array::Context::reduce`. The
/// signature is as in [`map!`](crate::map!), but its result may be any `Pod` type. `combine` is an
/// associative and commutative [`Operator`](wavesmith_device::op::Operator): a function, a closure
/// with typed arguments, or one of [`op`](wavesmith_device::op).
///
/// ```
/// use wavesmith_device::op;
///
/// fn squared_error(guess: f32, truth: f32) -> f32 {
///     (guess - truth) * (guess - truth)
/// }
///
/// wavesmith_algorithms::map_reduce! {
///     pub Loss: fn(f32, f32) -> f32 = squared_error, identity = 0.0, combine = op::Sum
/// }
/// ```
#[macro_export]
macro_rules! map_reduce {
    (
        $(#[$attribute:meta])*
        $visibility:vis $name:ident: fn($($input:ty),+ $(; $parameters:ty)?) -> $state:ty
            = $function:expr, identity = $identity:expr, combine = $combine:expr $(,)?
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy)]
        $visibility struct $name;

        impl $crate::reduce::Reduce for $name {
            type Inputs = ($($input,)+);
            type State = $state;
            type Parameters = ($($parameters)?);

            #[inline]
            fn identity() -> $state {
                $identity
            }

            #[inline]
            fn include(
                state: $state,
                inputs: Self::Inputs,
                _: usize,
                _parameters: Self::Parameters,
            ) -> $state {
                let mapped =
                    $crate::call!($function, inputs: ($($input),+) $(, _parameters: $parameters)?);
                $crate::__device::op::Operator::combine(Self::operator(), state, mapped)
            }

            #[inline]
            fn operator() -> impl $crate::__device::op::Operator<$state> {
                $combine
            }
        }

        $crate::reduce_kernels!($crate::reduce::Keep: $name = $name);
    };
}

/// [`map_reduce!`](crate::map_reduce) of one array's elements as they are.
///
/// ```
/// wavesmith_algorithms::reduce!(pub Flags: u32, identity = 0, combine = |a: u32, b: u32| a | b);
/// ```
#[macro_export]
macro_rules! reduce {
    (
        $(#[$attribute:meta])*
        $visibility:vis $name:ident: $type:ty,
        identity = $identity:expr, combine = $combine:expr $(,)?
    ) => {
        $crate::map_reduce! {
            $(#[$attribute])*
            $visibility $name: fn($type) -> $type = ::core::convert::identity,
            identity = $identity, combine = $combine
        }
    };
}

/// Compiles types that implement [`Reduce`](crate::reduce::Reduce), with one
/// [`Ending`](crate::reduce::Ending): `reduce_kernels!(Keep: dot_f32 = Dot<f32>, dot_f64 = Dot<f64>)`.
/// Each becomes two kernels, such as `dot_f32_1` and `dot_f32_2`.
#[macro_export]
macro_rules! reduce_kernels {
    ($ending:ty: $($name:ident = $reduce:ty),+ $(,)?) => {$(
        const _: () = {
            // The kernel may have the name of the type, and hides it in the inner block.
            type __Reduce = $reduce;
            const _: () = {
                use $crate::__device::launch as __launch;

                $crate::strided_kernel! {
                    $name<PASS = [1, 2]>(
                        $crate::reduce::Pass, <__Reduce as $crate::reduce::Reduce>::Parameters
                    ) = $crate::reduce::run::<__Reduce, $ending, PASS>,
                    from <__Reduce as $crate::reduce::Reduce>::Inputs
                        => <__Reduce as $crate::reduce::Reduce>::State,
                    with [$crate::reduce::own_width::<__Reduce>(), $crate::reduce::FINISHES]
                }

                // SAFETY: they are the kernels just declared.
                unsafe impl $crate::reduce::ReduceKernel<$ending> for __Reduce {
                    const PASSES: [__launch::KernelId; 2] = [
                        <$name as __launch::Instantiated<(__launch::Const<1>,)>>::KERNEL,
                        <$name as __launch::Instantiated<(__launch::Const<2>,)>>::KERNEL,
                    ];
                }
            };
        };
    )+};
}
