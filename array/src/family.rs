//! The families of kernels, of which a program's features may leave some out.

use crate::Result;
use wavesmith::Kernels;

macro_rules! families {
    ($($name:ident: $feature:literal, $package:literal;)*) => {
        $(pub(crate) fn $name() -> Result<&'static Kernels> {
            #[cfg(family = $feature)]
            {
                static KERNELS: Kernels = wavesmith::include_kernels!($package);
                Ok(&KERNELS)
            }
            #[cfg(not(family = $feature))]
            Err(crate::Error::Invalid(
                concat!(
                    "the kernels of this operation were left out; add \"", $feature,
                    "\" to the features of `wavesmith-array` in Cargo.toml"
                )
                .into(),
            ))
        })*

        #[test]
        fn no_kernel_uses_scratch() {
            for family in [$($name().unwrap()),*] {
                for arch in family.archs().unwrap() {
                    for kernel in family.object_for(arch).unwrap().kernels() {
                        assert_eq!(kernel.scratch_bytes, 0, "{} on {arch}", kernel.name);
                    }
                }
            }
        }
    };
}
families! {
    arithmetic: "arithmetic", "wavesmith-array-arithmetic";
    attention: "attention", "wavesmith-array-attention";
    cast: "cast", "wavesmith-array-cast";
    histogram: "histogram", "wavesmith-array-histogram";
    index: "index", "wavesmith-array-index";
    logic: "logic", "wavesmith-array-logic";
    math: "math", "wavesmith-array-math";
    movement: "movement", "wavesmith-array-movement";
    multiply: "multiply", "wavesmith-array-multiply";
    random: "random", "wavesmith-array-random";
    reduce: "reduce", "wavesmith-array-reduce";
    scan: "scan", "wavesmith-array-scan";
    sort: "sort", "wavesmith-array-sort";
}
