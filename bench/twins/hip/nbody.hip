constexpr float SOFTENING = 0.01f;

struct Body {
    float position[3];
    float mass;
};

KERNEL nbody(const Body *__restrict__ bodies, float3 *__restrict__ accelerations, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float x = bodies[i].position[0], y = bodies[i].position[1], z = bodies[i].position[2];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int j = 0; j < n; j++) {
        const Body &other = bodies[j];
        float dx = other.position[0] - x, dy = other.position[1] - y, dz = other.position[2] - z;
        // The builtin is correctly rounded, as Rust's is, whatever the device library's version.
        float inverse = 1.0f / __builtin_sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
        float strength = other.mass * inverse * inverse * inverse;
        ax += dx * strength;
        ay += dy * strength;
        az += dz * strength;
    }
    accelerations[i] = make_float3(ax, ay, az);
}
