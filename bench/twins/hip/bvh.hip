constexpr unsigned LEAF = 0xffffffff;

struct Node {
    float min[3], max[3];
    unsigned left, right;
};

struct Ray {
    float origin[3], inverse[3];
};

__device__ bool enters(const Ray &ray, const Node &node, float &near) {
    float far = INFINITY;
    near = 0.0f;
    for (int axis = 0; axis < 3; axis++) {
        float a = (node.min[axis] - ray.origin[axis]) * ray.inverse[axis];
        float b = (node.max[axis] - ray.origin[axis]) * ray.inverse[axis];
        near = fmaxf(near, fminf(a, b));
        far = fminf(far, fmaxf(a, b));
    }
    return near <= far;
}

KERNEL bvh(const Node *__restrict__ nodes, const Ray *__restrict__ rays,
           float *__restrict__ distances, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Ray ray = rays[i];
    float nearest = INFINITY;
    unsigned stack[64];
    stack[0] = 0;
    int depth = 1;
    while (depth > 0) {
        depth -= 1;
        const Node &node = nodes[stack[depth]];
        float near;
        if (enters(ray, node, near) && near < nearest) {
            if (node.right == LEAF) {
                nearest = near;
            } else {
                stack[depth] = node.left;
                stack[depth + 1] = node.right;
                depth += 2;
            }
        }
    }
    distances[i] = nearest;
}
