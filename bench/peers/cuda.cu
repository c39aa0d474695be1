// Times CUB and cuBLAS for `bench time`, which explains the arguments and the output.

#include <cub/cub.cuh>
#include <cublas_v2.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#define CHECK(call)                                                     \
    if (int code = (call)) {                                            \
        std::fprintf(stderr, "%s failed with code %d\n", #call, code);  \
        std::exit(1);                                                   \
    }

static int warm_ups, samples;
static std::set<std::string> wanted;

template <class T> T *allocate(size_t len) {
    T *memory;
    CHECK(cudaMalloc(&memory, len * sizeof(T)));
    return memory;
}

template <class T> T *load(const std::string &path, size_t len) {
    std::vector<char> bytes(len * sizeof(T));
    CHECK(!std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size()));
    T *memory = allocate<T>(len);
    CHECK(cudaMemcpy(memory, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    return memory;
}

template <class Work> void report(const char *peer, const char *operation, Work work) {
    if (!wanted.count(operation)) return;
    std::vector<cudaEvent_t> events(samples + 1);
    for (auto &event : events) CHECK(cudaEventCreate(&event));
    for (int i = 0; i < warm_ups; i++) CHECK(work());
    CHECK(cudaEventRecord(events[0]));
    for (int i = 1; i <= samples; i++) {
        CHECK(work());
        CHECK(cudaEventRecord(events[i]));
    }
    CHECK(cudaDeviceSynchronize());
    std::printf("%s %s", peer, operation);
    for (int i = 1; i <= samples; i++) {
        float milliseconds;
        CHECK(cudaEventElapsedTime(&milliseconds, events[i - 1], events[i]));
        std::printf(" %.6f", milliseconds);
    }
    std::printf("\n");
}

// The scratch is allocated once, outside the timing.
template <class Call> void report_cub(const char *operation, Call call) {
    size_t bytes = 0;
    CHECK(call(nullptr, bytes));
    char *scratch = allocate<char>(bytes);
    report("CUB", operation, [&] { return call(scratch, bytes); });
    CHECK(cudaFree(scratch));
}

struct IsPositive {
    __device__ bool operator()(float x) const { return x > 0; }
};

int main(int argc, char **argv) {
    CHECK(argc < 6);
    std::string folder = argv[1];
    int side = std::atoi(argv[2]), len = side * side, n = std::atoi(argv[3]);
    warm_ups = std::atoi(argv[4]), samples = std::atoi(argv[5]);
    wanted.insert(argv + 6, argv + argc);
    float *x = load<float>(folder + "/x", len), *y = load<float>(folder + "/y", len);
    unsigned *keys = load<unsigned>(folder + "/keys", len);
    float *out = allocate<float>(len);
    unsigned *words = allocate<unsigned>(len);

    report_cub("sum", [&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, x, out, len);
    });
    report_cub("scan", [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, x, out, len);
    });
    report_cub("filter", [&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, x, out, words, len, IsPositive());
    });
    report_cub("histogram", [&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, x, words, 257, -1.f, 1.f, len);
    });
    report_cub("sort", [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, words, len);
    });

    // The default mode of a handle uses no TF32.
    cublasHandle_t blas;
    CHECK(cublasCreate(&blas));
    float one = 1, zero = 0;
    report("cuBLAS", "multiply", [&] {
        return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, y, n, x, n, &zero, out, n);
    });
}
