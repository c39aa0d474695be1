#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define ID (GROUP * __builtin_amdgcn_workgroup_size_x() + ITEM)

#define UNIFORM(x) ((ulong)(uint)__builtin_amdgcn_readfirstlane((ulong)(x) >> 32) << 32 | (uint)__builtin_amdgcn_readfirstlane((ulong)(x)))
#define FENCE(order, scope) __builtin_amdgcn_fence(__ATOMIC_##order, scope)
#define BARRIER() (FENCE(RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), FENCE(ACQUIRE, "workgroup"))
#define LOAD(p, order, scope) __scoped_atomic_load_n(p, __ATOMIC_##order, __MEMORY_SCOPE_##scope)
#define STORE(p, v, order, scope) __scoped_atomic_store_n(p, v, __ATOMIC_##order, __MEMORY_SCOPE_##scope)
#define ADD(p, v, order, scope) __scoped_atomic_fetch_add(p, v, __ATOMIC_##order, __MEMORY_SCOPE_##scope)

// For inline assembly, which the compiler adds no waits to.
#if defined(__GFX12__)
#define BARE_BARRIER "s_barrier_signal -1\ns_barrier_wait -1"
#define WAIT_LOADS(n) "s_wait_loadcnt " #n "\n"
#define WAIT_SCALAR(n) "s_wait_kmcnt " #n "\n"
#define WAIT_LDS "s_wait_dscnt 0\n"
#else
#define BARE_BARRIER "s_barrier"
#define WAIT_LOADS(n) "s_waitcnt vmcnt(" #n ")\n"
#define WAIT_SCALAR(n) "s_waitcnt lgkmcnt(" #n ")\n"
#define WAIT_LDS WAIT_SCALAR(0)
#endif
