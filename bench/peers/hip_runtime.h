// Stands in for HIP's header when nvcc compiles the reference kernels: the atomics that CUDA lacks.

__device__ inline void atomicAdd(long long *address, long long value) {
    atomicAdd((unsigned long long *)address, (unsigned long long)value);
}

template <class Bits, class T, class Choose>
__device__ void update(T *address, T value, Choose choose) {
    Bits seen = *(Bits *)address, expected;
    do {
        expected = seen;
        T chosen = choose((T &)expected, value);
        seen = atomicCAS((Bits *)address, expected, (Bits &)chosen);
    } while (seen != expected);
}

#define EXTREME(name, T, Bits, function)                                       \
    __device__ inline void name(T *address, T value) {                         \
        update<Bits>(address, value, [](T a, T b) { return function(a, b); }); \
    }

EXTREME(atomicMax, float, unsigned, fmaxf)
EXTREME(atomicMin, float, unsigned, fminf)
EXTREME(atomicMax, double, unsigned long long, fmax)
EXTREME(atomicMin, double, unsigned long long, fmin)
