// What generated programs are made of. Nothing here is undefined or left to the target.
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
#define VECTOR(T, n) typedef T T##x##n __attribute__((ext_vector_type(n)))
VECTOR(u8, 4);
VECTOR(i16, 2);
VECTOR(u16, 2);
VECTOR(f16, 2);
VECTOR(f32, 2);

#define WORK_ITEMS 80
#define POOL 128
#define IN(T, pool, index) (*(const T *)&in[pool * POOL + (index) % POOL])
#define SLOT(T, slot) (*(T *)&out[slot * WORK_ITEMS + id])
#define INLINE static inline __attribute__((always_inline))
#define CALLED static __attribute__((noinline))

#ifdef __AMDGPU__
#define GLOBAL __attribute__((address_space(1)))
#define LDS static __attribute__((address_space(3), loader_uninitialized))
#define PROGRAM(name)                                                           \
    __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, WORK_ITEMS)))  \
    void name(GLOBAL const u64 *restrict in, GLOBAL u64 *restrict out) {        \
        name##_body((const u64 *)in, (u64 *)out, __builtin_amdgcn_workitem_id_x()); \
    }
#define fma_f16 __builtin_fmaf16
#else
#define LDS static
#define PROGRAM(name)                                                \
    void name(const u64 *in, u64 *out) {                             \
        for (u32 id = 0; id < WORK_ITEMS; id++) name##_body(in, out, id); \
    }
// An f64 holds enough bits that rounding twice does no harm.
#define fma_f16(a, b, c) (f16)((f64)(a) * (f64)(b) + (f64)(c))
#endif
#define fma_f32 __builtin_fmaf
#define fma_f64 __builtin_fma
#define fma_f32x2 __builtin_elementwise_fma
#ifdef __AMDGPU__
#define fma_f16x2 __builtin_elementwise_fma
#else
INLINE f16x2 fma_f16x2(f16x2 a, f16x2 b, f16x2 c) {
    return (f16x2){fma_f16(a.x, b.x, c.x), fma_f16(a.y, b.y, c.y)};
}
#endif

#define E(name) __builtin_elementwise_##name
// Targets disagree on the sign of a NaN, and on which of two zeros is smaller.
#define NUMBER(x) ((x) != (x) ? 1 : (x))
#define PLUS_ZERO(T, x) ((T)(x) + (T)0)
#define DIVISOR(b) ((b) == 0 || (b) == -1 ? 7 : (b))
#define WITHIN(x, low, high) ((x) > (low) && (x) < (high) ? (x) : 0)
#define BITS(T, x) __builtin_bit_cast(T, x)
