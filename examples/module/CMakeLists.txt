# nvcc turns the kernel into PTX, and the C++ compiler builds the program.
add_library(example.module.kernel OBJECT scale.cu)
set_target_properties(example.module.kernel PROPERTIES
  CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)

gantry_add_example(module SOURCES main.cpp)
add_dependencies(example.module example.module.kernel)
target_compile_definitions(example.module PRIVATE
  "SCALE_PTX=\"$<TARGET_OBJECTS:example.module.kernel>\"")
