# The start of every script that gantry_add_project_test() runs. ROOT is the checkout, and WORK an
# empty folder with a space in its path.
file(REMOVE_RECURSE "${WORK}")
file(MAKE_DIRECTORY "${WORK}")

# Runs a command that must succeed, and sets `output`.
function(step)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE exit OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT exit EQUAL 0)
    message(NOTICE "${output}")
    list(JOIN ARGN " " command)
    message(FATAL_ERROR "failed (${exit}): ${command}")
  endif()
  return(PROPAGATE output)
endfunction()

# Configures `source` in `binary` with the toolchain under test; further arguments go to CMake.
function(configure source binary)
  step("${CMAKE_COMMAND}" -S "${source}" -B "${binary}" -G "${GENERATOR}" --no-warn-unused-cli
    -Werror=dev "-DCMAKE_MAKE_PROGRAM=${BUILD_TOOL}" "-DCMAKE_CXX_COMPILER=${CXX}"
    "-DCMAKE_CUDA_COMPILER=${NVCC}" "-DCUDAToolkit_ROOT=${TOOLKIT}" -DCMAKE_CUDA_ARCHITECTURES=90
    ${ARGN})
endfunction()
