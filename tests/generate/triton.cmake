# gantry_add_triton_kernel() from an installed package: rebuilds, and a compiler that crashes.
cmake_minimum_required(VERSION 3.25...4.1)
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")
set(source "${WORK}/source")
set(build "${CMAKE_COMMAND}" --build "${WORK}/build")
set(header "${WORK}/build/gantry_headers/user/first.hpp")

# Triton must use neither the cache nor the interpreter that the environment asks for.
set(ENV{TRITON_CACHE_DIR} "${WORK}/leftovers/shared cache")
set(ENV{TRITON_INTERPRET} 1)
set(ENV{TMPDIR} "${WORK}/leftovers")
file(MAKE_DIRECTORY "${WORK}/leftovers")

step("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${WORK}/installed")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/project/" DESTINATION "${source}" NO_SOURCE_PERMISSIONS)
configure("${source}" "${WORK}/build" -DROUTE=find_package "-DCMAKE_PREFIX_PATH=${WORK}/installed"
  "-DGANTRY_PYTHON=${PYTHON}" "-DGANTRY_PYTHON_PATH=${PYTHON_PATH}" -DBLOCK=64)
step(${build})
file(READ "${header}" first)
expect_text("${first}" "sm_80: 2 warps.*sm_90a: 2 warps")
expect_text("${first}" "\"data\", std::uint8_t, gantry::aligned<16>")
expect_text("${first}" "\"arg2\", std::uint32_t")
step(${build})
expect_no_text("${output}" "Compiling|user.cpp")

edit("${source}/amount.py" "(1)" "(2)")
step(${build})
expect_text("${output}" "Compiling the Triton kernel shift.*user.cpp")
file(READ "${header}" second)
if(first STREQUAL second)
  message(FATAL_ERROR "a change to an imported file did not reach the code")
endif()

# A family is each of its GPUs, once.
configure("${source}" "${WORK}/build" "-DFAMILIES=100f-real 103 120f")
step(${build})
expect_text("${output}" "of the family 100f, this Triton compiles for 100, 103")
file(STRINGS "${header}" targets REGEX "^///   sm_(80|90a|100a|103a|120a|121a):")
list(LENGTH targets count)
expect_text("${count}" "^6$")

configure("${source}" "${WORK}/build" -DFAMILIES= -DBLOCK=48)
failing_step("power of 2.*kernel 'shift'.*BLOCK=48" ${build})

# The crash comes in the last stage, with the IR and the PTX already in the cache.
file(APPEND "${source}/amount.py" "
import os, signal
from triton.backends.nvidia.compiler import CUDABackend
CUDABackend.make_cubin = lambda *arguments: os.kill(os.getpid(), signal.SIGKILL)
")
configure("${source}" "${WORK}/build" -DBLOCK=128)
failing_step("kernel 'shift': the compiler was killed by signal 9" ${build})
expect_text("${output}" "architecture: sm_80\n.*constants: BLOCK=128\n  options: num_warps=2")
file(GLOB left "${header}" "${WORK}/leftovers/*" "${source}/__pycache__")
if(left)
  message(FATAL_ERROR "the failed build left ${left}")
endif()
