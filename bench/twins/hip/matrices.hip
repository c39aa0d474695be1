constexpr int TILE = 16;

KERNEL spmv(const int *__restrict__ starts, const int *__restrict__ columns,
            const float *__restrict__ values, const float *__restrict__ x, float *__restrict__ y,
            int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int j = starts[row]; j < starts[row + 1]; j++) {
        sum += values[j] * x[columns[j]];
    }
    y[row] = sum;
}

KERNEL multiply(int m, int n, int k, const float *__restrict__ a, const float *__restrict__ b,
                float *__restrict__ c) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0.0f;
    for (int tile = 0; tile < (k + TILE - 1) / TILE; tile++) {
        int a_column = tile * TILE + x, b_row = tile * TILE + y;
        a_tile[y][x] = row < m && a_column < k ? a[row * k + a_column] : 0.0f;
        b_tile[y][x] = b_row < k && column < n ? b[b_row * n + column] : 0.0f;
        __syncthreads();
        for (int i = 0; i < TILE; i++) {
            sum += a_tile[y][i] * b_tile[i][x];
        }
        __syncthreads();
    }
    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}
