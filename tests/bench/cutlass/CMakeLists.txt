gantry_add_benchmark(cutlass_2x NEEDS cutlass SOURCES gemm_2x.cu)
gantry_add_benchmark(cutlass_sm90 SM90 NEEDS cutlass SOURCES gemm_sm90.cu)

# The tests' operators, optimised. They take long to compile, so there is only the compiled mode.
set(kernels kernels_2x attention_sm90 block_scaled_sm90 convolution_sm90 grouped_sm90 scaled_sm90)
list(TRANSFORM kernels REPLACE ".+" "../../cutlass/operators/\\0.cu")
gantry_add_program(bench.cutlass_operators SM90 NEEDS cutlass SOURCES operators.cpp ${kernels})
if(TARGET bench.cutlass_operators)
  set_target_properties(bench.cutlass_operators PROPERTIES EXCLUDE_FROM_ALL ON)
  gantry_run_benchmark(cutlass_operators bench.cutlass_operators)
endif()
