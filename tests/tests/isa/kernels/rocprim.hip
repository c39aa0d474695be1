// rocPRIM's collectives, one per kernel, for workgroups of 256 work-items.
#include <hip/hip_runtime.h>
#include <rocprim/rocprim.hpp>

using namespace rocprim;
constexpr unsigned WAVE = __AMDGCN_WAVEFRONT_SIZE;

template <class T, unsigned N> __device__ void wave_sum(T &x) {
    using Op = warp_reduce<T, N, true>;
    __shared__ typename Op::storage_type storage[256 / N];
    Op().reduce(x, x, storage[threadIdx.x / N]);
}

template <class T, unsigned N> __device__ void wave_inclusive(T &x) {
    using Op = warp_scan<T, N>;
    __shared__ typename Op::storage_type storage[256 / N];
    Op().inclusive_scan(x, x, storage[threadIdx.x / N]);
}

template <class T, unsigned N> __device__ void wave_exclusive(T &x) {
    using Op = warp_scan<T, N>;
    __shared__ typename Op::storage_type storage[256 / N];
    Op().exclusive_scan(x, x, T(0), storage[threadIdx.x / N]);
}

template <class T, unsigned N> __device__ void wave_sort(T &x) { warp_sort<T, N>().sort(x); }

template <class T, block_reduce_algorithm A> __device__ void group_sum(T &x) {
    __shared__ T total;
    block_reduce<T, 256, A>().reduce(x, x);
    if (threadIdx.x == 0) total = x;
    __syncthreads();
    x = total;
}

template <class T, block_scan_algorithm A> __device__ void group_inclusive(T &x) {
    block_scan<T, 256, A>().inclusive_scan(x, x);
}

template <class T, block_scan_algorithm A> __device__ void group_exclusive(T &x) {
    block_scan<T, 256, A>().exclusive_scan(x, x, T(0));
}

template <class T> __device__ void group_bitonic(T &x) { block_sort<T, 256>().sort(x); }

template <class T> __device__ void group_radix(T &x) {
    T keys[1] = {x};
    block_radix_sort<T, 256, 1>().sort(keys);
    x = keys[0];
}

// The name tells the test what to expect: operation, span, type, and any word after them.
#define KERNEL(name, T, ...)                                          \
    extern "C" __global__ __launch_bounds__(256) void name(T *data) { \
        T x = data[blockIdx.x * 256 + threadIdx.x];                   \
        __VA_ARGS__(x);                                               \
        data[blockIdx.x * 256 + threadIdx.x] = x;                     \
    }

#define KERNELS(t, T)                                                                           \
    KERNEL(sum_wave_##t, T, wave_sum<T, WAVE>)                                                  \
    KERNEL(sum_8_##t, T, wave_sum<T, 8>)                                                        \
    KERNEL(inclusive_wave_##t, T, wave_inclusive<T, WAVE>)                                      \
    KERNEL(inclusive_16_##t, T, wave_inclusive<T, 16>)                                          \
    KERNEL(exclusive_wave_##t, T, wave_exclusive<T, WAVE>)                                      \
    KERNEL(sort_wave_##t, T, wave_sort<T, WAVE>)                                                \
    KERNEL(sum_256_##t, T, group_sum<T, block_reduce_algorithm::using_warp_reduce>)             \
    KERNEL(sum_256_##t##_raking, T, group_sum<T, block_reduce_algorithm::raking_reduce>)        \
    KERNEL(inclusive_256_##t, T, group_inclusive<T, block_scan_algorithm::using_warp_scan>)     \
    KERNEL(exclusive_256_##t, T, group_exclusive<T, block_scan_algorithm::reduce_then_scan>)    \
    KERNEL(sort_256_##t##_bitonic, T, group_bitonic<T>)                                         \
    KERNEL(sort_256_##t##_radix, T, group_radix<T>)

KERNELS(i32, int)
KERNELS(f32, float)
KERNELS(f64, double)
