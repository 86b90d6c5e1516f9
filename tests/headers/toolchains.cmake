# A toolchain that gantry does not support gets one sentence, from the headers and from CMake.
# Each is imitated by the macros or the variables that tell it apart.
cmake_minimum_required(VERSION 3.25...4.1)
include("${ROOT}/tests/generate/expect.cmake")

# refused(<header> <pattern> <flag>...)
function(refused header pattern)
  file(WRITE "${WORK}/user.cpp" "#include <${header}>\nint main() { gantry::stream never_reached; }")
  failing_step("" "${CXX}" -std=c++20 -fsyntax-only "-I${ROOT}/include" ${ARGN}
    "-isystem${TOOLKIT}/include" "${WORK}/user.cpp")
  string(REGEX MATCH "error: [^\n]*" first "${output}")
  expect_text("${first}" "${pattern}")
  if(NOT "-D_MSC_VER=1944" IN_LIST ARGN)  # The real one stops at an #error.
    expect_no_text("${output}" "error: .*error: .*error: ")
  endif()
endfunction()

file(WRITE "${WORK}/old/cuda_runtime_api.h" "#define CUDART_VERSION 12020\n")
foreach(header IN ITEMS launch.hpp gantry/aitemplate.hpp gantry/bounds.hpp gantry/dlpack.hpp gantry/replay.hpp
    gantry/tensor_map.hpp gantry/triton.hpp gantry/embedded/kernel.hpp gantry/implementation.hpp)
  refused(${header} "does not support HIP" -D__HIP_PLATFORM_AMD__)
  refused(${header} "needs the CUDA toolkit 12.4 or newer" "-I${WORK}/old")
endforeach()
refused(launch.hpp "does not support MSVC" -D_MSC_VER=1944 -std=c++14)
refused(launch.hpp "needs C\\+\\+20" -std=c++17)
refused(launch.hpp "needs nvcc 12.6 or newer"
  -D__NVCC__ -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=4)

file(WRITE "${WORK}/python/nanobind/nanobind.h" "")
refused(gantry/python.hpp "not free-threaded" "-I${WORK}/python" -DPy_GIL_DISABLED)
refused(gantry/python.hpp "stable ABI of Python 3.11" "-I${WORK}/python" -DPy_LIMITED_API=0x030A0000)

file(WRITE "${WORK}/old/FindCUDAToolkit.cmake"
  "set(CUDAToolkit_FOUND TRUE)\nset(CUDAToolkit_VERSION 12.2.140)\n")
file(WRITE "${WORK}/project/CMakeLists.txt" [[
cmake_minimum_required(VERSION 3.25...4.1)
project(user LANGUAGES CXX)
if(IMITATED STREQUAL "MSVC")
  set(MSVC TRUE)
elseif(IMITATED STREQUAL "HIP")
  set(CMAKE_CXX_COMPILER "${CMAKE_SOURCE_DIR}/hipcc")
endif()
if(ROUTE STREQUAL "find_package")
  find_package(gantry REQUIRED PATHS "${ROOT}/cmake/package" NO_DEFAULT_PATH)
else()
  add_subdirectory("${ROOT}" gantry)
endif()
]])
file(CREATE_LINK "${CXX}" "${WORK}/project/hipcc" SYMBOLIC)
unset(ENV{HIP_PLATFORM})
foreach(route IN ITEMS find_package add_subdirectory)
  set(configure "${CMAKE_COMMAND}" -S "${WORK}/project" -B "${WORK}/build" -G "${GENERATOR}"
    "-DCMAKE_MAKE_PROGRAM=${BUILD_TOOL}" "-DCMAKE_CXX_COMPILER=${CXX}" "-DROOT=${ROOT}"
    "-DCMAKE_MODULE_PATH=${WORK}/old" -DROUTE=${route})
  failing_step("needs the CUDA toolkit 12.4 or newer, but found 12.2.140" ${configure} -DIMITATED=)
  failing_step("does not support MSVC" ${configure} -DIMITATED=MSVC)
  failing_step("does not support HIP" ${configure} -DIMITATED=HIP)
endforeach()
