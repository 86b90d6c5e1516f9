gantry_add_example(cutlass_gemm NEEDS cutlass)
