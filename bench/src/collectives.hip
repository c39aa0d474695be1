// The HIP side of `cargo xtask bench collectives`. Each kernel has a twin in `bench/kernels`.

#include <hip/hip_runtime.h>
#include <rocprim/block/block_reduce.hpp>
#include <rocprim/block/block_scan.hpp>
#include <rocprim/warp/warp_reduce.hpp>
#include <rocprim/warp/warp_scan.hpp>

#define KERNEL extern "C" __global__ __launch_bounds__(256) void

constexpr unsigned wave = __AMDGCN_WAVEFRONT_SIZE;

// The size is a constant, as it is in the twins.
__device__ unsigned global_rank() { return blockIdx.x * 256 + threadIdx.x; }

KERNEL wave_sum(const float *x, float *y) {
    using Sum = rocprim::warp_reduce<float, wave, true>;
    __shared__ Sum::storage_type storage;
    float result;
    Sum().reduce(x[global_rank()], result, storage);
    y[global_rank()] = result;
}

KERNEL wave_scan(const float *x, float *y) {
    using Scan = rocprim::warp_scan<float, wave>;
    __shared__ Scan::storage_type storage;
    float result;
    Scan().inclusive_scan(x[global_rank()], result, storage);
    y[global_rank()] = result;
}

// Only work-item 0 gets the sum, and the storage cannot be used again without another barrier.
KERNEL workgroup_sum(const float *x, float *y) {
    using Sum = rocprim::block_reduce<float, 256>;
    __shared__ Sum::storage_type storage;
    float result;
    Sum().reduce(x[global_rank()], result, storage);
    y[global_rank()] = result;
}

KERNEL workgroup_scan(const float *x, float *y) {
    using Scan = rocprim::block_scan<float, 256>;
    __shared__ Scan::storage_type storage;
    float result;
    Scan().inclusive_scan(x[global_rank()], result, storage);
    y[global_rank()] = result;
}

// Right for any grid and length, like its twin, but with no bounds check on `x`.
KERNEL saxpy(float a, const float *x, float *y, size_t len) {
    for (size_t i = global_rank(); i < len; i += gridDim.x * 256) {
        y[i] = a * x[i] + y[i];
    }
}

KERNEL saxpy_once(float a, const float *x, float *y, size_t len) {
    size_t i = global_rank();
    if (i < len) {
        y[i] = a * x[i] + y[i];
    }
}
