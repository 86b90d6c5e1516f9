// Launches a linked kernel, a kernel from a file and a host function, under the flags that
// CMakeLists.txt gives. It does without doctest, to be quick to compile and to need no exceptions.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <launch.hpp>

#if defined(NO_EXCEPTIONS) && !defined(__CUDA_ARCH__) && \
    (defined(__cpp_exceptions) || defined(__cpp_rtti))
#error "exceptions and RTTI must be off"
#endif

#if defined(RELOCATABLE)
__device__ float twice(float value);
__global__ void negate(float* y);
#else
__device__ float twice(float value) { return 2 * value; }
__global__ void negate(float* y) { *y = -*y; }
#endif

#if defined(PER_THREAD)
constexpr bool per_thread = true;
#else
constexpr bool per_thread = false;
#endif

#if defined(SHARED_RUNTIME)
constexpr bool shared_runtime = true;
#else
constexpr bool shared_runtime = false;
#endif

__global__ void store_twice(float* y, float value) { *y = twice(value); }

static cudaError_t clear(float* y, cudaStream_t stream) {
  return cudaMemsetAsync(y, 0, sizeof(float), stream);
}

static void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::printf("failed: %s:%u\n", where.file_name(), where.line());
  std::exit(1);
}

static float value_of(const gantry::device_buffer<float>& y) {
  float value = -1;
  expect(cudaMemcpy(&value, y.data(), sizeof value, cudaMemcpyDefault) == cudaSuccess);
  return value;
}

int main(int argc, char** argv) {
  expect(argc == 2);
  expect((dlsym(RTLD_DEFAULT, "cudaGetKernel") != nullptr) == shared_runtime);
  const auto module = gantry::kernel_module::load(argv[1]);
  const auto scale = gantry::bind<void(float*, float, int)>(module, "scale");
  expect(!gantry::try_bind<void(float*, double, int)>(module, "scale").ok());

  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return 77;

  cudaStream_t null = nullptr;
  gantry::device_buffer<float> y(1);
  gantry::launch<store_twice>(null, {1, 1}, y, 3);
  gantry::launch<negate>(null, {1, 1}, y);
  scale(null, {1, 32}, y, 1.5f, 1);
  expect(value_of(y) == -9);
  expect(gantry::launch<negate>.try_call(null, {1, 2048}, y).code() == gantry::errc::invalid_block);
  gantry::host_function<clear>(null, y);
  expect(value_of(y) == 0);

  // Only a per-thread default stream can be captured, and the launch must land in the capture.
  if (per_thread) {
    cudaGraph_t graph = nullptr;
    std::size_t nodes = 0;
    expect(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal) == cudaSuccess);
    gantry::launch<negate>(null, {1, 1}, y);
    expect(cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaSuccess);
    expect(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess && nodes == 1);
  }
  expect(cudaGetLastError() == cudaSuccess);
}
