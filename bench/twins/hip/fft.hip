constexpr int STAGES = 9;
constexpr int POINTS = 1 << STAGES;

KERNEL fft(const float2 *__restrict__ twiddles, const float2 *__restrict__ signal,
           float2 *__restrict__ spectrum) {
    __shared__ float2 points[POINTS];
    int own = threadIdx.x, start = blockIdx.x * POINTS;
    for (int i : {own, own + POINTS / 2}) {
        points[__brev(i) >> (32 - STAGES)] = signal[start + i];
    }
    __syncthreads();
    for (int stage = 0; stage < STAGES; stage++) {
        int half = 1 << stage;
        int k = own % half;
        int i = own / half * 2 * half + k;
        float2 w = twiddles[k * (POINTS / 2 / half)];
        float2 a = points[i], b = points[i + half];
        float tr = w.x * b.x - w.y * b.y, ti = w.x * b.y + w.y * b.x;
        points[i] = make_float2(a.x + tr, a.y + ti);
        points[i + half] = make_float2(a.x - tr, a.y - ti);
        __syncthreads();
    }
    for (int i : {own, own + POINTS / 2}) {
        spectrum[start + i] = points[i];
    }
}
