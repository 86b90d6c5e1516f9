// Sends a library's own `<<<>>>` launches through gantry, with no descriptor. The linker's --wrap
// puts these functions in place of the runtime's.
#include <cstdio>
#include <launch.hpp>

namespace {

cudaError_t submit(const void* kernel, const cudaLaunchConfig_t& given, void** parameters) {
  using namespace gantry::detail;
  const gantry::config config(given.gridDim, given.blockDim, given.dynamicSmemBytes);
  const kernel_call made = {
      {kernel_at(kernel), description_of<void()>, parameters, {}}, data_of(config), parameters};
  const gantry::status outcome =
      submit(made, given.stream != nullptr ? given.stream : cudaStreamLegacy);
  if (outcome.ok()) return cudaSuccess;
  std::fprintf(stderr, "%s\n", outcome.message().c_str());
  std::exit(EXIT_FAILURE);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

cudaError_t __wrap___cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return cudaSuccess;
}

cudaError_t __wrap_cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** parameters,
                                    std::size_t shared_bytes, cudaStream_t stream) {
  return submit(kernel, {grid, block, shared_bytes, stream, nullptr, 0}, parameters);
}

cudaError_t __wrap___cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** parameters,
                                      std::size_t shared_bytes, cudaStream_t stream) {
  return __wrap_cudaLaunchKernel(kernel, grid, block, parameters, shared_bytes, stream);
}

/// It drops the attributes. CUB's only ask for a dependent launch.
cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                       void** parameters) {
  return submit(kernel, *config, parameters);
}
}
// NOLINTEND(bugprone-reserved-identifier)
