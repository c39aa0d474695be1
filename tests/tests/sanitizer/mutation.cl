// One correct kernel with as many kinds of instruction as fit, for mutants to be made from.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
static __attribute__((noinline)) int pick(int *table, int i) { return table[i & 7]; }

kernel void mixed(global int *ints, global double *doubles, global half2 *halves, global int *sum) {
    local int tile[128];
    int own[8], x = ints[ITEM];
    for (int i = 0; i < 8; i++) own[i] = x * i;
    tile[ITEM] = pick(own, x);
    BARRIER();
    x += tile[99 - ITEM] + __builtin_amdgcn_update_dpp(0, x, 0x111, 15, 15, true);
    x += __builtin_amdgcn_ds_swizzle(x, 0x41f) + __builtin_amdgcn_readlane(x, 1);
    int8 lanes = (int8)(x, 1, 2, 3, 4, 5, 6, 7) * ints[200 + ITEM];
    x += lanes[ints[400] & 7];
    BARRIER();
    ADD(tile + (x & 63), 1, RELAXED, WRKGRP);
    halves[ITEM] = halves[ITEM] * halves[ITEM + 128] + (half)x;
    doubles[ITEM] /= x + 0.5;
#if __has_builtin(__builtin_amdgcn_mfma_f64_4x4x4f64)
    doubles[ITEM + 128] = __builtin_amdgcn_mfma_f64_4x4x4f64(x, x, 0.0, 0, 0, 0);
#endif
    ((global char *)ints)[4000 + ITEM] = x;
    ADD(sum + ITEM, x, ACQ_REL, DEVICE);
}
