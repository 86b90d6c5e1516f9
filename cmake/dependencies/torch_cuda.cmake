# A PyTorch that was built for CUDA.
gantry_find_dependency(torch)
