# The program and the library share one CUDA runtime, as an application and its plug-ins would.
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)

add_library(bench_soak_plugin MODULE EXCLUDE_FROM_ALL plugin.cpp count.cu)
target_link_libraries(bench_soak_plugin PRIVATE gantry::gantry gantry_warnings)
add_library(bench_soak_module OBJECT EXCLUDE_FROM_ALL count.cu)
set_target_properties(bench_soak_module PROPERTIES
  CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)

gantry_add_benchmark(soak SOURCES main.cpp count.cu NEEDS nlohmann_json DEFINITIONS
  "SOAK_PLUGIN=\"$<TARGET_FILE:bench_soak_plugin>\""
  "SOAK_MODULE=\"$<TARGET_OBJECTS:bench_soak_module>\""
  "TRITON_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/triton\"")
if(TARGET bench.soak)
  add_dependencies(bench.soak bench_soak_plugin bench_soak_module)
  add_dependencies(bench.soak.compiled bench_soak_plugin bench_soak_module)
endif()
