# Wrong calls that must not compile. Every .cpp file is tried with both compilers: header-only with
# the C++ compiler, and with nvcc in compiled mode, which it reads in half the time.
set(precompiled "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Not CMake's kind of precompiled header, which counts as a system header and so changes what is
  # reported. g++ reads the header itself wherever this one does not fit the flags.
  set(header "${CMAKE_CURRENT_BINARY_DIR}/precompiled.hpp")
  file(CONFIGURE OUTPUT "${header}" CONTENT "#include <launch.hpp>\n")
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit)
  add_custom_command(OUTPUT "${header}.gch" DEPFILE "${header}.d" VERBATIM
    COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 "-I${PROJECT_SOURCE_DIR}/include" ${toolkit}
      -MD -MF "${header}.d" -MQ "${header}.gch" "${header}" -o "${header}.gch")
  add_custom_target(compile_fail.precompiled ALL DEPENDS "${header}.gch")
  set(precompiled OPTIONS "--include=${header}")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(source MATCHES "\\.cpp$")
    # Only a file that reaches gantry through <launch.hpp> gets the same errors either way.
    file(STRINGS "${source}" opening REGEX "^#(define|include <(gantry/|launch))" LIMIT_COUNT 1)
    set(options "")
    if(opening MATCHES "launch\\.hpp")
      set(options ${precompiled})
    endif()
    gantry_add_compile_fail_test(compile_fail.${name}.cxx
      SOURCE "${source}" LANGUAGE CXX LIBRARIES gantry::gantry ${GANTRY_ERROR_LIMITS} ${options})
  endif()
  if(NOT GANTRY_QUICK_TESTS)
    gantry_add_compile_fail_test(compile_fail.${name}.nvcc
      SOURCE "${source}" LANGUAGE CUDA LIBRARIES gantry::compiled TOGETHER LABELS nvcc)
  endif()
endforeach()

gantry_add_subdirectories()
