// A library of host functions. Each compiler builds it with hidden visibility and a static CUDA
// runtime of its own.
#include "ops.hpp"

#include <stdexcept>

#define VISIBLE __attribute__((visibility("default")))

namespace ops {

cudaError_t fill(void* dst, cudaStream_t stream, int n, short value) {
  return cudaMemsetAsync(dst, value, static_cast<std::size_t>(n), stream);
}

std::int64_t affine(int x, options with) { return std::int64_t{x} * with.scale + with.offset; }

cudaError_t misbehave(trouble how, int* calls) {
  ++*calls;
  if (how == trouble::exception) throw std::runtime_error("no such tile");
  if (how == trouble::long_exception) throw std::runtime_error(std::string(5000, 'x'));
  if (how == trouble::other_exception) throw how;
  return how == trouble::error_code ? cudaErrorNotSupported : cudaSuccess;
}

template <class T, int Factor>
void multiply(T& value) {
  if (value < 0) throw std::range_error("negative");
  value *= Factor;
}

VISIBLE float twice(float x) { return 2 * x; }
VISIBLE int twice(int x) { return 2 * x; }
VISIBLE int sum_17(int a, int b) { return a + b; }
VISIBLE int offset_of(options with) { return with.offset; }
VISIBLE int first(const float* values) { return values != nullptr ? 1 : 0; }
VISIBLE void give_up(int) { throw std::runtime_error("gave up"); }
__attribute__((used)) int private_sum(int a, int b) { return a + b; }

__attribute__((used)) static int file_sum(int a, int b) { return a + b; }
/// Named as g++ names a copy of `only_cloned` that it has given other parameters.
__attribute__((used)) int cloned(int a) __asm__("_ZN3ops11only_clonedEii.constprop.0");
int cloned(int a) { return a; }

/// The context that this library's own runtime works in.
VISIBLE cudaError_t allocate(void*& memory, cudaStream_t) { return cudaMalloc(&memory, 256); }
VISIBLE cudaError_t select_device(int device, cudaStream_t) { return cudaSetDevice(device); }

#ifdef __CUDACC__
__global__ void negate_kernel(float* values, int n) {
  if (static_cast<int>(threadIdx.x) < n) values[threadIdx.x] = -values[threadIdx.x];
}

VISIBLE cudaError_t negate(float* values, int n, cudaStream_t stream) {
  negate_kernel<<<1, static_cast<unsigned>(n), 0, stream>>>(values, n);
  return cudaGetLastError();
}

void typed_negate(float* values, int n, gantry::stream stream) {
  gantry::launch<negate_kernel>(stream, {1, n}, values, n);
}
GANTRY_EXPORT(negate_op, decltype(typed_negate), typed_negate);
#endif

}  // namespace ops

GANTRY_EXPORT(fill_op, ops::fill_signature, ops::fill);
GANTRY_EXPORT(affine_op, ops::affine_signature, ops::affine);
GANTRY_EXPORT(misbehave_op, ops::misbehave_signature, ops::misbehave);
GANTRY_EXPORT(triple_op, void(int&), ops::multiply<int, 3>);

static int rows_of(ops::job given) { return given.rows; }
GANTRY_EXPORT(job_op, ops::job_signature, rows_of);

static int successor(int x) noexcept { return x + 1; }
GANTRY_EXPORT(successor_op, int(int) noexcept, successor);

extern "C" VISIBLE int bare_sum(int a, int b) { return a + b; }
