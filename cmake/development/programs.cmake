# Helpers that build gantry's own programs and register them with CTest.
set(GANTRY_GPU_LAUNCHER "${CMAKE_CURRENT_LIST_DIR}/run_on_gpu.sh")

# Adds a test that CTest reports as Skipped, so that what was not built stays in sight.
function(gantry_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

# gantry_add_program(<target> [SOURCES <file>...] [LIBRARIES <target>...] [NEEDS <dependency>...]
#                    [DEFINITIONS <macro>...] [HEADER_ONLY] [COMPILED <target>] [SM90]
#                    [UNOPTIMIZED])
#
# Builds an executable against gantry, with its warnings, from SOURCES or else from every .cu and
# .cpp file in the current folder. With no build type it is compiled with -O2, unless UNOPTIMIZED.
# Unless HEADER_ONLY, it links gantry::compiled, or the other build of that library in COMPILED.
# If a dependency is missing, or SM90 is given without GANTRY_SM90_TESTS, there is no target and a
# skipped test of that name says why.
function(gantry_add_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "HEADER_ONLY;SM90;UNOPTIMIZED" COMPILED "SOURCES;LIBRARIES;NEEDS;DEFINITIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${target}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(arg_SM90 AND NOT GANTRY_SM90_TESTS)
    gantry_add_skipped_test(${target} "configure with -DGANTRY_SM90_TESTS=ON")
    return()
  endif()
  foreach(dependency IN LISTS arg_NEEDS)
    gantry_find_dependency(${dependency})
    if(NOT TARGET gantry_deps::${dependency})
      gantry_add_skipped_test(${target} "needs ${dependency}")
      return()
    endif()
    list(APPEND arg_LIBRARIES gantry_deps::${dependency})
  endforeach()
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cu *.cpp)
  endif()

  set(gantry gantry::compiled)
  if(arg_HEADER_ONLY)
    set(gantry gantry::gantry)
  elseif(arg_COMPILED)
    set(gantry ${arg_COMPILED})
  endif()

  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${gantry} gantry_warnings ${arg_LIBRARIES})
  target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
  if(NOT arg_UNOPTIMIZED)
    target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O2>")
  endif()
  if(arg_SM90)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES 90a-real)
  endif()
endfunction()

# gantry_join_sources(<target> <source>...)
#
# Compiles those sources as one, and so their headers once. The target may be missing.
function(gantry_join_sources target)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP joined)
  endif()
endfunction()

# gantry_add_gpu_run(<name> <command> [<argument>...])
#
# Adds a test, labelled gpu, of a program that exits with 77 when there is no GPU.
function(gantry_add_gpu_run name)
  add_test(NAME ${name} COMMAND sh "${GANTRY_GPU_LAUNCHER}" ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endfunction()

# gantry_add_python_test(<name> <script> [<argument>...])
#
# Adds a test of a script in the current folder that needs only Python's standard library.
function(gantry_add_python_test name script)
  find_program(GANTRY_PYTHON NAMES python3 python NAMES_PER_DIR DOC "The Python that tests run")
  if(GANTRY_PYTHON)
    add_test(NAME ${name}
      COMMAND "${GANTRY_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  else()
    gantry_add_skipped_test(${name} "needs Python")
  endif()
endfunction()

# gantry_add_example(<name> [<argument of gantry_add_program>...])
#
# Builds bin/<name> header-only, as the target example.<name>, and runs it as the test of that name.
function(gantry_add_example name)
  gantry_add_program(example.${name} ${ARGN} HEADER_ONLY)
  if(TARGET example.${name})
    set_target_properties(example.${name} PROPERTIES
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    gantry_add_gpu_run(example.${name} "$<TARGET_FILE:example.${name}>")
  endif()
  set_property(TEST example.${name} APPEND PROPERTY LABELS example)
endfunction()

# Adds every subfolder that has a CMakeLists.txt, or with GANTRY_QUICK_TESTS those of quick.cmake.
function(gantry_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    if(NOT GANTRY_QUICK_TESTS OR folder IN_LIST GANTRY_QUICK_FOLDERS)
      add_subdirectory("${folder}")
    endif()
  endforeach()
endfunction()
