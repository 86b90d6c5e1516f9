# One program, built in each of the ways that change what the headers mean or how they link.
add_library(flags.kernel OBJECT ../../examples/module/scale.cu)
set_target_properties(flags.kernel PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)

# add_variant(<name> <macros> <nvcc option>...)
function(add_variant name macros)
  gantry_add_program(flags.${name} SOURCES launches.cu DEFINITIONS ${macros}
    HEADER_ONLY UNOPTIMIZED)
  target_compile_options(flags.${name} PRIVATE ${ARGN})
  add_dependencies(flags.${name} flags.kernel)
  gantry_add_gpu_run(flags.${name} "$<TARGET_FILE:flags.${name}>" "$<TARGET_OBJECTS:flags.kernel>")
  set_property(TEST flags.${name} APPEND PROPERTY LABELS flags)
endfunction()

add_variant(no_exceptions NO_EXCEPTIONS -Xcompiler=-fno-exceptions,-fno-rtti)
add_variant(per_thread PER_THREAD --default-stream=per-thread)

# gantry::compiled is built with neither of those flags, and must serve a program that has both.
add_variant(compiled "NO_EXCEPTIONS;PER_THREAD"
  -Xcompiler=-fno-exceptions,-fno-rtti --default-stream=per-thread)
target_link_libraries(flags.compiled PRIVATE gantry::compiled)

add_variant(rdc RELOCATABLE)
target_sources(flags.rdc PRIVATE elsewhere.cu)
set_target_properties(flags.rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_variant(shared_runtime SHARED_RUNTIME)
set_target_properties(flags.shared_runtime PROPERTIES
  CUDA_RUNTIME_LIBRARY Shared BUILD_RPATH "${CUDAToolkit_LIBRARY_DIR}")

# From CUDA 13, nvcc would make the instance private to its file.
gantry_add_program(flags.template_stub SOURCES template_caller.cpp template_kernel.cu UNOPTIMIZED)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  set_source_files_properties(template_kernel.cu PROPERTIES
    COMPILE_OPTIONS -static-global-template-stub=false)
endif()
gantry_add_gpu_run(flags.template_stub "$<TARGET_FILE:flags.template_stub>")
set_property(TEST flags.template_stub APPEND PROPERTY LABELS flags)
