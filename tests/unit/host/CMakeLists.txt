# Tests of host functions, and the libraries that they and tests/gpu/host bind.
add_library(host_ops_cxx MODULE inputs/ops.cpp)
add_library(host_ops_nvcc MODULE inputs/ops.cu)
foreach(library host_ops_cxx host_ops_nvcc)
  target_link_libraries(${library} PRIVATE gantry::gantry gantry_warnings)
  set_target_properties(${library} PROPERTIES CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON CUDA_RUNTIME_LIBRARY Static)
endforeach()
target_link_options(host_ops_nvcc PRIVATE -s)
set(libraries host_ops_cxx host_ops_nvcc)
set(built "\"libhost_ops_cxx.so\",\"libhost_ops_nvcc.so\"")

if(GANTRY_CLANG)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/inputs/ops.cpp")
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit)
  add_custom_command(OUTPUT libhost_ops_clang.so
    COMMAND "${GANTRY_CLANG}" -std=c++20 -O1 -shared -s -fPIC -fvisibility=hidden ${GANTRY_WARNINGS}
      "-I${PROJECT_SOURCE_DIR}/include" ${toolkit} "${source}" "$<TARGET_FILE:CUDA::cudart_static>"
      -MD -MF clang.d -o "${CMAKE_CURRENT_BINARY_DIR}/libhost_ops_clang.so"
    DEPENDS "${source}" DEPFILE clang.d VERBATIM)
  add_custom_target(host_ops_clang DEPENDS libhost_ops_clang.so)
  list(APPEND libraries host_ops_clang)
  string(APPEND built ",\"libhost_ops_clang.so\"")
endif()

foreach(version 1 2 3)
  add_library(host_version_${version} MODULE inputs/versioned.cpp)
  target_compile_definitions(host_version_${version} PRIVATE VERSION=${version})
  list(APPEND libraries host_version_${version})
endforeach()

# The libraries are named without a folder, and found through the program's run path.
add_library(host_test_libraries INTERFACE)
add_dependencies(host_test_libraries ${libraries})
file(CONFIGURE OUTPUT include/host_libraries.hpp @ONLY CONTENT [[
#define HOST_BUILT "@CMAKE_CURRENT_BINARY_DIR@/"
#define OPS_LIBRARIES @built@
]])
target_include_directories(host_test_libraries INTERFACE
  inputs "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_options(host_test_libraries INTERFACE "LINKER:-rpath,${CMAKE_CURRENT_BINARY_DIR}")

gantry_add_unit_test(host LIBRARIES host_test_libraries)
set_target_properties(unit.host PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
gantry_add_thread_test(host loading.cpp binding.cpp)
