// The HIP side of `cargo xtask bench twins`. The other files follow this one, as one source.

#include <hip/hip_runtime.h>

// Every Rust twin declares its 256 work-items too.
#define KERNEL extern "C" __global__ __launch_bounds__(256) void
