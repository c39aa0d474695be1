constexpr int REACH = 4;
constexpr int RADIUS = 2;

KERNEL stencil_2d(float rate, const float *__restrict__ heat, float *__restrict__ out, int width,
                  int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int i = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        out[i] = heat[i];
    } else {
        float around = heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width];
        out[i] = heat[i] + rate * (around - 4.0f * heat[i]);
    }
}

KERNEL stencil_3d(int nx, int ny, int nz, const float *__restrict__ weights,
                  const float *__restrict__ u, float *__restrict__ out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < REACH || y < REACH || z < REACH || x >= nx - REACH || y >= ny - REACH ||
        z >= nz - REACH) {
        return;
    }
    int i = (z * ny + y) * nx + x;
    float sum = weights[0] * u[i];
    for (int k = 1; k <= REACH; k++) {
        float along_x = u[i - k] + u[i + k];
        float along_y = u[i - k * nx] + u[i + k * nx];
        float along_z = u[i - k * nx * ny] + u[i + k * nx * ny];
        sum += weights[k] * (along_x + along_y + along_z);
    }
    out[i] = sum;
}

KERNEL convolution(const float *__restrict__ filter, const float *__restrict__ image,
                   float *__restrict__ out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            int row = y + dy, column = x + dx;
            if (row >= 0 && row < height && column >= 0 && column < width) {
                int tap = (dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS;
                sum += filter[tap] * image[row * width + column];
            }
        }
    }
    out[y * width + x] = sum;
}
