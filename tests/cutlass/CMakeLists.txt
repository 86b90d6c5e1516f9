# <gantry/cutlass.hpp>. The kernels are slow to compile, so the tests with and without a GPU share them.
gantry_find_dependency(cutlass)

# A library of one .cu file, for the given architectures or else the project's.
function(add_kernels target source)
  add_library(${target} OBJECT ${source})
  target_link_libraries(${target} PRIVATE gantry::gantry gantry_warnings gantry_deps::cutlass)
  # Each program brings its own build of gantry::compiled, with or without sanitizers.
  target_compile_definitions(${target} PRIVATE GANTRY_COMPILED)
  if(ARGN)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${ARGN}")
  endif()
endfunction()

if(TARGET gantry_deps::cutlass)
  add_kernels(gemms_2x gemms_2x.cu)
  # Only the SM90 tests run this one. It is always built, as its GEMM has the least interface.
  add_kernels(built_for_90 build_target.cu 90-real)
  target_compile_definitions(built_for_90 PRIVATE BUILD_TARGET=built_for_90)
  gantry_add_compile_fail_test(compile_fail.cutlass SOURCE no_operator.cu ONE_ERROR LABELS nvcc
    LIBRARIES gantry::compiled gantry_deps::cutlass)
endif()
gantry_add_unit_test(cutlass NEEDS cutlass SOURCES recorded.cpp devices.cpp LIBRARIES gemms_2x)
gantry_add_gpu_test(cutlass NEEDS cutlass SOURCES results.cpp memory.cpp replayed.cpp
  LIBRARIES gemms_2x CUDA::cublas)
gantry_join_sources(unit.cutlass recorded.cpp devices.cpp)
gantry_join_sources(gpu.cutlass results.cpp memory.cpp replayed.cpp)

if(TARGET gantry_deps::cutlass AND GANTRY_SM90_TESTS)
  add_kernels(gemms_sm90 gemms_sm90.cu 90a-real)
  add_kernels(built_for_75 build_target_75.cu 75-virtual)
  set(builds built_for_75 built_for_90)
  foreach(build 90a 90_90a 90a_90)
    string(REPLACE _ "-real;" architectures "${build}-real")
    add_kernels(built_for_${build} build_target.cu ${architectures})
    target_compile_definitions(built_for_${build} PRIVATE BUILD_TARGET=built_for_${build})
    list(APPEND builds built_for_${build})
  endforeach()
endif()
gantry_add_unit_test(cutlass_sm90 SM90 NEEDS cutlass SOURCES recorded.cpp LIBRARIES gemms_sm90)
gantry_add_gpu_test(cutlass_sm90 SM90 NEEDS cutlass SOURCES results.cpp memory.cpp replayed.cpp
  architecture.cpp LIBRARIES gemms_sm90 ${builds} CUDA::cublas)
gantry_join_sources(gpu.cutlass_sm90 results.cpp memory.cpp replayed.cpp)

add_subdirectory(operators)
