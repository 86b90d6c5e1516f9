# Formulas, demands on a call, no_alias, fields, and parameters that stand for a buffer.
gantry_add_unit_test(descriptors)
# CUDA 13 keeps cuda::std::span in a subfolder, which older releases of CMake do not know.
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl)
target_include_directories(unit.descriptors SYSTEM PRIVATE ${cccl})
