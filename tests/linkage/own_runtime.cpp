// Linked twice, as a program and as the library that it loads. The linker's --wrap gives each a
// cudaMalloc and a cudaFree of its own, as a static CUDA runtime does.
#include <dlfcn.h>

#include "expect.hpp"

namespace {

int allocated = 0;
int freed = 0;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" [[gnu::visibility("hidden")]] cudaError_t __wrap_cudaMalloc(void** out, std::size_t) {
  *out = &allocated;
  ++allocated;
  return cudaSuccess;
}

extern "C" [[gnu::visibility("hidden")]] cudaError_t __wrap_cudaFree(void*) {
  ++freed;
  return cudaSuccess;
}
// NOLINTEND(bugprone-reserved-identifier)

/// Frees by destruction, by assignment and from inside a result.
extern "C" bool uses_own_runtime() {
  {
    gantry::device_buffer<float> buffer(1);
    buffer = gantry::device_buffer<float>(1);
    const auto tried = gantry::device_buffer<float>::try_allocate(1);
  }
  std::printf("%d allocated, %d freed\n", allocated, freed);
  return allocated == 3 && freed == 3;
}

int main(int, char** argv) {
  expect(uses_own_runtime(), "the program uses its own runtime");
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == nullptr) return std::puts(dlerror()), 1;
  const auto in_library = reinterpret_cast<bool (*)()>(dlsym(library, "uses_own_runtime"));
  expect(in_library(), "the library uses its own runtime");
  expect(allocated == 3 && freed == 3, "the library leaves the program's runtime alone");
  return exit_status;
}
