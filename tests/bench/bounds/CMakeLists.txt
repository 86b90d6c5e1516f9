# The cost of the mode `bounds` on real kernels, and of marks in a graph.
gantry_add_program(bench.bounds NEEDS cutlass nlohmann_json
  DEFINITIONS "TRITON_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/triton\"")
if(TARGET bench.bounds)
  set_target_properties(bench.bounds PROPERTIES EXCLUDE_FROM_ALL ON)
  target_link_options(bench.bounds PRIVATE "LINKER:--wrap=__cudaGetKernel,--wrap=__cudaLaunchKernel"
    "LINKER:--wrap=cudaLaunchKernel,--wrap=cudaLaunchKernelExC")
  gantry_run_benchmark(bounds "${CMAKE_COMMAND}" -E env CUDA_CACHE_DISABLE=1
    $<TARGET_FILE:bench.bounds>)
endif()
