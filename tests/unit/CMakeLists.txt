# Tests that need no GPU, built by the plain C++ compiler.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
  gantry_add_unit_test(core SOURCES ${sources})
  # Other people's headers only, so that an edit to the library does not start with a serial step.
  target_precompile_headers(unit.core PRIVATE <doctest/doctest.h> <cuda.h> <cuda_fp16.h>
    <cuda_runtime.h> <algorithm> <atomic> <memory> <mutex> <random> <string> <thread> <vector>)
  target_compile_options(unit.core PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>"
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

gantry_add_subdirectories()
