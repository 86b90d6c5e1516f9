# Prepares the toolchain for gantry's own tests and examples. Consumers never read this folder.
option(GANTRY_SM90_TESTS "Build the slow tests and examples that need sm_90a" OFF)
option(GANTRY_WERROR "Treat warnings in gantry's own programs as errors" ON)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# One architecture keeps builds short: that of this machine's GPUs, or else Hopper.
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
else()
  set(CMAKE_CUDA_ARCHITECTURES 90)
  enable_language(CUDA)
  if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
    string(REPLACE "-real" "" CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
  endif()
endif()
message(STATUS "gantry: building for CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")

find_program(GANTRY_CCACHE ccache DOC "The compiler cache; OFF for none")
foreach(language CXX CUDA)
  if(GANTRY_CCACHE AND NOT CMAKE_${language}_COMPILER_LAUNCHER)
    # Without these two settings ccache passes over every file that uses a precompiled header.
    set(CMAKE_${language}_COMPILER_LAUNCHER
      env CCACHE_SLOPPINESS=pch_defines,time_macros "${GANTRY_CCACHE}")
  endif()
endforeach()

enable_testing()
include("${CMAKE_CURRENT_LIST_DIR}/quick.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/warnings.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/dependency.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/programs.cmake")
