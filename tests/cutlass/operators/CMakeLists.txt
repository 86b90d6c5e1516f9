# launch_operator. Each file of kernels adds its cases to whichever program links it.

if(TARGET gantry_deps::cutlass)
  add_kernels(operators_2x kernels_2x.cu)
  # For an older architecture an SM90 kernel has no body, so only its host code takes time.
  add_kernels(operators_3x_host scaled_sm90.cu 80-virtual)
endif()
gantry_add_unit_test(operators NEEDS cutlass SOURCES recorded.cpp captured.cpp
  LIBRARIES operators_2x operators_3x_host)
gantry_add_gpu_test(operators NEEDS cutlass SOURCES results.cpp LIBRARIES operators_2x)
gantry_join_sources(unit.operators recorded.cpp captured.cpp)

if(TARGET gantry_deps::cutlass AND GANTRY_SM90_TESTS)
  add_kernels(operators_sm90 more_kernels_2x.cu 90a-real)
  target_sources(operators_sm90 PRIVATE
    attention_sm90.cu block_scaled_sm90.cu convolution_sm90.cu grouped_sm90.cu scaled_sm90.cu
    auxiliary_sm90.cu gather_sm90.cu mixed_sm90.cu swapped_sm90.cu)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    add_kernels(operators_sm100 blackwell.cu 100a-virtual)
    add_kernels(operators_sm120 blackwell.cu 120a-virtual)
    target_compile_definitions(operators_sm120 PRIVATE FOR_SM120)
    set(blackwell operators_sm100 operators_sm120)
  endif()
endif()
gantry_add_unit_test(operators_sm90 SM90 NEEDS cutlass SOURCES recorded.cpp
  LIBRARIES operators_sm90 ${blackwell})
gantry_add_gpu_test(operators_sm90 SM90 NEEDS cutlass SOURCES results.cpp LIBRARIES operators_sm90)
