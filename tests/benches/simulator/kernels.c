// The work that the simulator is timed on. Built for the host, `integers` does the same lanes' work.
typedef unsigned uint;

// Four values in flight, so that the CPU is not held back by one chain of dependencies.
static uint mix(uint id, uint rounds) {
    uint a = id, b = id * 3, c = id ^ 0x5bd1e995, d = ~id;
    for (uint i = 0; i < rounds; i++) {
        a = a * 1664525 + b;
        b ^= c >> 7;
        c += d ^ i;
        d = (d << 5) - a;
    }
    return a ^ b ^ c ^ d;
}

#ifndef __AMDGCN__
void integers(uint *out, uint len, uint rounds) {
    for (uint id = 0; id < len; id++) out[id] = mix(id, rounds);
}
#else
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define LDS static __attribute__((address_space(3), loader_uninitialized))
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define ID (GROUP * 256 + ITEM)

static void barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL integers(uint *out, uint *unused, uint rounds) { out[ID] = mix(ID, rounds); }

KERNEL saxpy(float *y, float *x, uint unused) { y[ID] += 2 * x[ID]; }

KERNEL scatter(uint *y, uint *x, uint len) { y[ID * 40503 % len] = x[ID]; }

KERNEL histogram(uint *counts, uint *x, uint unused) {
    LDS uint bins[256];
    bins[ITEM] = 0;
    barrier();
    for (uint i = 0; i < 16; i++)
        __atomic_fetch_add(&bins[x[(GROUP * 16 + i) * 256 + ITEM] >> 8 & 255], 1, __ATOMIC_RELAXED);
    barrier();
    __atomic_fetch_add(&counts[ITEM], bins[ITEM], __ATOMIC_RELAXED);
}

KERNEL square(float *c, float *a, uint n) {
    LDS float left[16][16], right[16][16];
    uint x = ITEM % 16, y = ITEM / 16, column = GROUP % (n / 16) * 16 + x, row = GROUP / (n / 16) * 16 + y;
    float sum = 0;
    for (uint k = 0; k < n; k += 16) {
        left[y][x] = a[row * n + k + x];
        right[y][x] = a[(k + y) * n + column];
        barrier();
        for (uint i = 0; i < 16; i++) sum += left[y][i] * right[i][x];
        barrier();
    }
    c[row * n + column] = sum;
}

// Each wave has a 64 x 64 tile of the result, as in a tuned kernel. B is stored by columns.
#if defined(__gfx942__)
#define DEPTH 4
#define SUMS 4
#define PRODUCT(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#define FIRST_K (lane / 16 * 4)
#elif defined(__gfx1100__)
#define DEPTH 16
#define SUMS 8
#define PRODUCT __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define FIRST_K 0
#endif
#ifdef PRODUCT
typedef _Float16 Factors __attribute__((ext_vector_type(DEPTH)));
typedef float Sums __attribute__((ext_vector_type(SUMS)));

KERNEL __attribute__((amdgpu_flat_work_group_size(256, 256))) multiply(Sums *c, _Float16 *a, uint n) {
    uint size = 256 / SUMS, lane = ITEM % size, wave = ID / size;
    uint row = wave / (n / 64) * 64 + lane % 16, column = wave % (n / 64) * 64 + lane % 16;
    Sums sums[4][4] = {0};
    for (uint k = FIRST_K; k < n; k += 16) {
        Factors left[4], right[4];
#pragma unroll
        for (uint i = 0; i < 4; i++) {
            left[i] = *(Factors *)&a[(row + 16 * i) * n + k];
            right[i] = *(Factors *)&a[(n + column + 16 * i) * n + k];
        }
#pragma unroll
        for (uint i = 0; i < 16; i++) sums[i / 4][i % 4] = PRODUCT(left[i / 4], right[i % 4], sums[i / 4][i % 4]);
    }
#pragma unroll
    for (uint i = 0; i < 16; i++) c[(wave * 16 + i) * size + lane] = sums[i / 4][i % 4];
}
#endif
#endif
