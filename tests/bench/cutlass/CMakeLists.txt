gantry_add_benchmark(cutlass_2x NEEDS cutlass SOURCES gemm_2x.cu)
gantry_add_benchmark(cutlass_sm90 SM90 NEEDS cutlass SOURCES gemm_sm90.cu)
