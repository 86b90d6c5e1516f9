# Wrong calls that must not compile. Every .cpp file is tried with both compilers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(source MATCHES "\\.cpp$")
    # The promise of one short error is made for g++.
    set(limits "")
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      set(limits ONE_ERROR MAX_LINES 15)
    endif()
    gantry_add_compile_fail_test(compile_fail.${name}.cxx
      SOURCE "${source}" LANGUAGE CXX LIBRARIES gantry::gantry ${limits})
  endif()
  gantry_add_compile_fail_test(compile_fail.${name}.nvcc
    SOURCE "${source}" LANGUAGE CUDA LIBRARIES gantry::gantry LABELS nvcc)
endforeach()

gantry_add_subdirectories()
