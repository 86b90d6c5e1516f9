# Other libraries' types as arguments, and tensor maps.

# nvcc finds the toolkit's CCCL itself, but CUDA 13 keeps it where the host compiler does not look.
add_library(toolkit_cccl INTERFACE)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE folders)
target_include_directories(toolkit_cccl SYSTEM INTERFACE ${folders})

gantry_add_unit_test(types SOURCES told.cpp tensor_maps.cpp cccl.cpp without_headers.cpp
  LIBRARIES toolkit_cccl)
gantry_add_gpu_test(types SOURCES on_gpu.cu)
gantry_add_compile_fail_test(compile_fail.tensor_maps.cxx
  SOURCE misuse.cpp LANGUAGE CXX LIBRARIES gantry::gantry ONE_ERROR)

gantry_add_unit_test(torch SOURCES torch.cpp torch_stable.cpp NEEDS torch)
gantry_add_gpu_test(torch SOURCES torch_on_gpu.cu NEEDS torch_cuda)
if(TARGET gpu.torch)
  # As torch.utils.cpp_extension does.
  target_compile_options(gpu.torch PRIVATE --expt-relaxed-constexpr)
endif()
