# Compile-fail tests, most of them wrong on purpose. ../compile_fail.cmake has the outcomes.
cmake_minimum_required(VERSION 3.25...4.1)
project(harness LANGUAGES ${LANGUAGE})
include("${ROOT}/cmake/package/functions.cmake")
enable_testing()

# sound.cpp compiles only with each of these, which reach it through a second target.
add_library(inner INTERFACE)
target_include_directories(inner INTERFACE include)
target_compile_definitions(inner INTERFACE [[GREETING="a b"]])
target_compile_options(inner INTERFACE "SHELL:-D FROM_OPTIONS=1")
add_library(outer INTERFACE)
target_link_libraries(outer INTERFACE inner)

foreach(name sound windows unsound broken_twin no_case malformed)
  gantry_add_compile_fail_test(${name} SOURCE ${name}.cpp LANGUAGE ${LANGUAGE}
    LIBRARIES outer OPTIONS -DFROM_CALL=1 ONE_ERROR MAX_LINES 12)
endforeach()
gantry_add_compile_fail_test(together SOURCE together.cpp LANGUAGE ${LANGUAGE}
  LIBRARIES outer TOGETHER)
