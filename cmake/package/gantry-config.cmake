# What find_package(gantry) reads: gantry::gantry, gantry::compiled and the gantry_* functions.
if(CMAKE_VERSION VERSION_LESS 3.25)
  set(gantry_NOT_FOUND_MESSAGE "gantry needs CMake 3.25 or newer; this is ${CMAKE_VERSION}")
  set(gantry_FOUND FALSE)
  return()
endif()

# FindThreads and gantry::compiled need C++, even in a project whose only language is CUDA.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(CUDAToolkit)

include("${CMAKE_CURRENT_LIST_DIR}/functions.cmake")
if(NOT TARGET gantry::gantry)
  include("${CMAKE_CURRENT_LIST_DIR}/gantry-targets.cmake")
  _gantry_require_cuda20(gantry::gantry)
  _gantry_add_compiled_target()
endif()
