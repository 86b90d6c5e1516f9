gantry_add_example(cutlass_sm90 SM90 NEEDS cutlass)
