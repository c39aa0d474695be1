// Each active lane applies its value to one LDS cell. A `scan` keeps what the atomic returns.
#define KERNEL(name, operation, T, keep)                                                    \
    __attribute__((amdgpu_kernel)) void name(long *values, long *total, unsigned long exec) { \
        static __attribute__((address_space(3), loader_uninitialized)) T cell;              \
        unsigned lane = __builtin_amdgcn_workitem_id_x();                                   \
        cell = 0;                                                                           \
        __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");                              \
        if (exec >> lane & 1) keep operation(&cell, (T)values[lane], __ATOMIC_RELAXED);     \
        __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");                              \
        if (lane == 0) *total = cell;                                                       \
    }

#define KERNELS(operation, T)                                                         \
    KERNEL(operation##_##T##_scan, __atomic_fetch_##operation, T, values[lane] =)     \
    KERNEL(operation##_##T##_total, __atomic_fetch_##operation, T, (void))

KERNELS(add, int)
KERNELS(sub, int)
KERNELS(xor, int)
KERNELS(min, int)
KERNELS(add, long)
KERNELS(max, long)
KERNELS(add, float)
