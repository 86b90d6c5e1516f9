# gantry_add_compile_fail_test(): CTest tests that wrong code is refused, for the stated reason.
include("${CMAKE_CURRENT_LIST_DIR}/cases.cmake")

# gantry_add_compile_fail_test(<name> SOURCE <file> [LANGUAGE CXX|CUDA] [LIBRARIES <target>...]
#                              [OPTIONS <flag>...] [ONE_ERROR] [MAX_LINES <n>] [TOGETHER]
#                              [LABELS <label>...])
#
# Adds <name>.twin, which compiles the file as it stands, and a test <name>.<case> for each block
#
#   #if defined(FAIL_<case>)  // expect: <regular expression>
#   ...wrong code...
#   #else
#   ...its legal twin...
#   #endif
function(gantry_add_compile_fail_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "ONE_ERROR;TOGETHER" "SOURCE;LANGUAGE;MAX_LINES" "LIBRARIES;OPTIONS;LABELS")
  set(caller "gantry_add_compile_fail_test(${name})")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE OUTPUT_VARIABLE source)
  if(NOT EXISTS "${source}" OR IS_DIRECTORY "${source}")
    message(FATAL_ERROR "${caller}: SOURCE must name a file, but is '${arg_SOURCE}'")
  endif()
  if("MAX_LINES" IN_LIST arg_KEYWORDS_MISSING_VALUES OR NOT "${arg_MAX_LINES}" MATCHES "^[0-9]*$")
    message(FATAL_ERROR "${caller}: MAX_LINES must be a number, but is '${arg_MAX_LINES}'")
  elseif(arg_TOGETHER AND (arg_ONE_ERROR OR DEFINED arg_MAX_LINES))
    message(FATAL_ERROR "${caller}: ONE_ERROR and MAX_LINES need each case alone, not TOGETHER")
  endif()

  set(language CXX)
  if(DEFINED arg_LANGUAGE)
    set(language "${arg_LANGUAGE}")
  elseif(source MATCHES "\\.cu$")
    set(language CUDA)
  endif()
  _gantry_compile_fail_compiler(compiler "${caller}" "${language}")

  _gantry_compile_fail_probe(${name}.command ${language})
  target_link_libraries(${name}.command PRIVATE ${arg_LIBRARIES})
  target_compile_options(${name}.command PRIVATE ${arg_OPTIONS})

  # A malformed file fails the twin's test, and leaves the rest of the project buildable.
  _gantry_read_cases("${source}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  foreach(case IN ITEMS twin ${cases})
    add_test(NAME ${name}.${case} COMMAND "${CMAKE_COMMAND}"
      "-DRECORD=$<TARGET_OBJECTS:${name}.command>" "-DSOURCE=${source}" "-DCASE=${case}"
      "-DCOMPILER=${compiler}" "-DONE_ERROR=${arg_ONE_ERROR}" "-DMAX_LINES=${arg_MAX_LINES}"
      "-DTOGETHER=${arg_TOGETHER}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run.cmake")
    set_tests_properties(${name}.${case} PROPERTIES LABELS "compile_fail;${arg_LABELS}")
    if(case STREQUAL "twin")
      set_tests_properties(${name}.twin PROPERTIES FIXTURES_SETUP ${name}.twin)
    else()
      set_tests_properties(${name}.${case} PROPERTIES FIXTURES_REQUIRED ${name}.twin)
    endif()
    if(DEFINED case.${case}.skip-${compiler})
      set_tests_properties(${name}.${case} PROPERTIES SKIP_REGULAR_EXPRESSION "-- skipped: ")
    endif()
  endforeach()
endfunction()

# Sets `result` to the name that `expect-<compiler>:` uses for the compiler of `language`.
function(_gantry_compile_fail_compiler result caller language)
  set(name_of_GNU gcc)
  set(name_of_Clang clang)
  set(name_of_NVIDIA nvcc)
  set(id "${CMAKE_${language}_COMPILER_ID}")
  if(NOT language MATCHES "^(CXX|CUDA)$" OR NOT CMAKE_${language}_COMPILER_LOADED)
    message(FATAL_ERROR "${caller}: LANGUAGE must be CXX or CUDA, and enabled, but is ${language}")
  elseif(NOT DEFINED name_of_${id})
    message(FATAL_ERROR "${caller}: the compiler must be gcc, clang or nvcc, but is ${id}")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "${caller}: the generator must be Ninja or Make, but is ${CMAKE_GENERATOR}")
  endif()
  set(${result} ${name_of_${id}} PARENT_SCOPE)
endfunction()

# Adds a target whose build compiles nothing, but writes down the command that would have run.
# The tests thus get exactly the flags of a real target, and never run the build tool, which
# cannot be run twice at once.
function(_gantry_compile_fail_probe target language)
  set(placeholder "${CMAKE_CURRENT_BINARY_DIR}/gantry_placeholder.cpp")
  if(language STREQUAL "CUDA")
    cmake_path(REPLACE_EXTENSION placeholder .cu)
  endif()
  if(NOT EXISTS "${placeholder}")
    file(TOUCH "${placeholder}")
  endif()
  set(recorder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/record.cmake")
  set_source_files_properties("${placeholder}" PROPERTIES OBJECT_DEPENDS "${recorder}")
  add_library(${target} OBJECT "${placeholder}")
  set_target_properties(${target} PROPERTIES
    ${language}_COMPILER_LAUNCHER "${CMAKE_COMMAND};-P;${recorder};--"
    CXX_CLANG_TIDY "" CXX_CPPCHECK "" CXX_CPPLINT "" CXX_INCLUDE_WHAT_YOU_USE ""
    CXX_SCAN_FOR_MODULES OFF DISABLE_PRECOMPILE_HEADERS ON EXPORT_COMPILE_COMMANDS OFF
    UNITY_BUILD OFF)
endfunction()
