constexpr unsigned EMPTY = 0xffffffff;

KERNEL histogram(const unsigned char *__restrict__ bytes, unsigned *__restrict__ counts, int n) {
    __shared__ unsigned bins[256];
    int own = threadIdx.x;
    bins[own] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + own; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&bins[bytes[i]], 1);
    }
    __syncthreads();
    atomicAdd(&counts[own], bins[own]);
}

__device__ unsigned hash(unsigned key) {
    key = (key ^ key >> 16) * 0x85ebca6b;
    key = (key ^ key >> 13) * 0xc2b2ae35;
    return key ^ key >> 16;
}

KERNEL hash_insert(const unsigned *__restrict__ keys, const unsigned *__restrict__ values,
                   unsigned *table, unsigned *stored, int n, int capacity) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned key = keys[i], mask = capacity - 1;
    unsigned slot = hash(key) & mask;
    while (true) {
        unsigned old = atomicCAS(&table[slot], EMPTY, key);
        if (old == EMPTY || old == key) {
            stored[slot] = values[i];
            return;
        }
        slot = (slot + 1) & mask;
    }
}

KERNEL hash_find(const unsigned *__restrict__ keys, const unsigned *__restrict__ table,
                 const unsigned *__restrict__ stored, unsigned *__restrict__ found, int n,
                 int capacity) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned key = keys[i], mask = capacity - 1;
    unsigned slot = hash(key) & mask;
    while (table[slot] != key && table[slot] != EMPTY) {
        slot = (slot + 1) & mask;
    }
    found[i] = table[slot] == key ? stored[slot] : EMPTY;
}
