// Kernels that lean on the loader, the dispatch state and the less common address modes.
// There are no headers: HIP is here for `extern __shared__` and function pointers.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define CALLED static DEVICE __attribute__((noinline))
#define AMD(name) __builtin_amdgcn_##name
#define ID AMD(workitem_id_x)()

static DEVICE void barrier() {
    AMD(fence)(__ATOMIC_RELEASE, "workgroup");
    AMD(s_barrier)();
    AMD(fence)(__ATOMIC_ACQUIRE, "workgroup");
}

// In a called function, so that the ids and pointers also cross the calling convention.
CALLED void write_position(unsigned *out) {
    unsigned size[] = {AMD(workgroup_size_x)(), AMD(workgroup_size_y)(), AMD(workgroup_size_z)()};
    unsigned grid[] = {AMD(grid_size_x)(), AMD(grid_size_y)(), AMD(grid_size_z)()};
#ifdef VERSION_4
    unsigned counts[] = {grid[0] / size[0], grid[1] / size[1], grid[2] / size[2]};
#else
    auto counts = (const unsigned *)AMD(implicitarg_ptr)();
#endif
    unsigned x = AMD(workgroup_id_x)() * size[0] + AMD(workitem_id_x)();
    unsigned y = AMD(workgroup_id_y)() * size[1] + AMD(workitem_id_y)();
    unsigned z = AMD(workgroup_id_z)() * size[2] + AMD(workitem_id_z)();
    out[(z * grid[1] + y) * grid[0] + x] =
        x | y << 5 | z << 10 | grid[2] << 15 | counts[0] << 20 | counts[1] << 24 | counts[2] << 28;
}

KERNEL position(unsigned *out) { write_position(out); }

DEVICE int counter = 40, zeroed[3];
DEVICE int *pointers[] = {&counter, &zeroed[2]};
CALLED int triple(int x) { return 3 * x; }
CALLED int negate(int x) { return -x; }
CALLED int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
DEVICE int (*functions[])(int) = {triple, negate, fibonacci};

KERNEL relocated(int *out) { out[ID] = functions[ID % 3](ID % 11) + *pointers[ID % 2]; }

KERNEL dynamic_lds(int *data) {
    SHARED int fixed[100];
    extern SHARED long dynamic[];
    fixed[ID] = data[ID];
    dynamic[ID] = data[ID] * 2;
    barrier();
    data[ID] = fixed[99 - ID] + dynamic[(ID + 1) % 100];
}

CALLED void add_to(int *cell, int value) { *cell += value; }

KERNEL flat(int *data) {
    SHARED int shared[100];
    int own[4] = {1000, 2000, 3000, 4000};
    shared[ID] = 500;
    add_to(ID % 3 == 0 ? &data[ID] : ID % 3 == 1 ? &shared[ID] : &own[ID % 4], ID);
    data[ID] += shared[ID] * 2 + own[ID % 4] * 3;
}

// Only the first 60 words are in range: loads past them give zero, and stores are dropped.
KERNEL buffers(unsigned *from, unsigned *to, unsigned flags) {
    auto in = AMD(make_buffer_rsrc)(from, 0, 240, flags), out = AMD(make_buffer_rsrc)(to, 0, 240, flags);
    unsigned word = AMD(raw_buffer_load_b32)(in, ID * 4 + 32, 0, 0);
    unsigned byte = AMD(raw_buffer_load_b8)(in, ID % 8, 8, 0);
    auto pair = AMD(raw_buffer_load_b64)(in, ID % 4 * 8, 0, 0);
    AMD(raw_buffer_store_b32)(word + byte + pair[1], out, ID * 4, 0, 0);
}

KERNEL multiply(float *x, float *y) { x[ID] *= y[ID]; }

KERNEL add_atomically(float *x, float *y) {
    __scoped_atomic_fetch_add(&x[ID], y[ID], __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

template <class T> DEVICE void divide(T *x, T *y) {
    unsigned i = AMD(workgroup_id_x)() * 256 + ID;
    x[i] /= y[i];
}

KERNEL divide_f32(float *x, float *y) { divide(x, y); }
KERNEL divide_f64(double *x, double *y) { divide(x, y); }

#ifdef __GFX12__
KERNEL split_barrier(int *data) {
    SHARED int shared[100];
    shared[ID] = data[ID];
    AMD(fence)(__ATOMIC_RELEASE, "workgroup");
    AMD(s_barrier_signal)(-1);
    int between = data[ID] * 1000;
    AMD(s_barrier_wait)(-1);
    AMD(fence)(__ATOMIC_ACQUIRE, "workgroup");
    data[ID] = between + shared[99 - ID];
}
#endif

// Each workgroup takes a ticket, waits for the sum of those before it, and passes it on.
KERNEL look_back(unsigned *tickets, unsigned *sums) {
    if (ID != 0) return;
    unsigned ticket = __scoped_atomic_fetch_add(tickets, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE), before;
    while (!(before = __scoped_atomic_load_n(&sums[ticket], __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)))
        AMD(s_sleep)(1);
    __scoped_atomic_store_n(&sums[ticket + 1], before + ticket, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
}
