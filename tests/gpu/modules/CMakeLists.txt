# Kernels in files, on a GPU. nvcc builds the fatbins; NVRTC builds the rest when the tests run.
if(NOT TARGET CUDA::nvrtc)
  gantry_add_skipped_test(gpu.modules "needs NVRTC")
  set_tests_properties(gpu.modules PROPERTIES LABELS gpu)
  return()
endif()

set(source "${CMAKE_CURRENT_SOURCE_DIR}/inputs/kernels.cu")
set(nvcc "${CMAKE_CUDA_COMPILER}" -fatbin "${source}")
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
endif()
add_custom_command(OUTPUT compressed.fatbin older.fatbin DEPENDS "${source}" VERBATIM
  COMMAND ${nvcc} -o compressed.fatbin -Xfatbin=-compress-all
    -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_90,code=sm_90
  COMMAND ${nvcc} -o older.fatbin -arch=sm_75)
add_custom_target(module_test_inputs DEPENDS compressed.fatbin older.fatbin)

gantry_add_gpu_test(modules LIBRARIES CUDA::nvrtc)
add_dependencies(gpu.modules module_test_inputs binary_test_inputs)
file(CONFIGURE OUTPUT include/module_inputs.hpp @ONLY CONTENT [[
#define KERNEL_SOURCE "@source@"
#define FIXTURES "@PROJECT_SOURCE_DIR@/tests/fixtures/"
#define HOST_CODE "@PROJECT_BINARY_DIR@/tests/unit/binary/built/"
#define BUILT "@CMAKE_CURRENT_BINARY_DIR@/"
]])
target_include_directories(gpu.modules PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
set_target_properties(gpu.modules PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
