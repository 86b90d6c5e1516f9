# A CCCL that has cuda::launch (3.2 or newer), for the benchmarks to compare against.
# CCCL_ROOT names an install prefix or an unpacked wheel.
list(APPEND CMAKE_INCLUDE_PATH ${CUDAToolkit_INCLUDE_DIRS})
gantry_header_dependency(cccl
  HEADER cuda/launch SUFFIXES cccl include/cccl nvidia/cu13/include/cccl
  WHEEL nvidia-cuda-cccl==13.2.86)

if(include_dir)
  # Only -I is sure to be searched before the toolkit's own, older CCCL.
  set_target_properties(gantry_deps::cccl PROPERTIES
    SYSTEM OFF INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "")
endif()
