# Registers tests that configure and build a project of their own.

# gantry_add_project_test(<name> <script> [MAKE] [CXX <compiler>] [-D<option>...])
#
# Runs the script, which includes tests/support/project_script.cmake, with cmake -P. The test is
# skipped if the build tool or the compiler is missing.
function(gantry_add_project_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "MAKE" "CXX" "")
  if(NOT DEFINED arg_CXX)
    set(arg_CXX "${CMAKE_CXX_COMPILER}")
  endif()
  if(arg_MAKE)
    set(generator "Unix Makefiles")
    find_program(build_tool NAMES gmake make NO_CACHE)
  else()
    set(generator "${CMAKE_GENERATOR}")
    set(build_tool "${CMAKE_MAKE_PROGRAM}")
  endif()

  if(NOT arg_CXX)
    gantry_add_skipped_test(${name} "needs clang 19 or newer")
  elseif(NOT build_tool)
    gantry_add_skipped_test(${name} "needs make")
  else()
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
      "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name} work" "-DGENERATOR=${generator}"
      "-DBUILD_TOOL=${build_tool}" "-DCXX=${arg_CXX}" "-DNVCC=${CMAKE_CUDA_COMPILER}"
      "-DTOOLKIT=${CUDAToolkit_BIN_DIR}/.." "-DLIBRARY_DIR=${CUDAToolkit_LIBRARY_DIR}"
      ${arg_UNPARSED_ARGUMENTS}
      -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  endif()
  string(REGEX MATCH "^[^.]*" label "${name}")
  set_tests_properties(${name} PROPERTIES LABELS ${label})
endfunction()
