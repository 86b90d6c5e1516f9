gantry_add_benchmark(torch NEEDS torch_cuda)
