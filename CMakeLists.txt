cmake_minimum_required(VERSION 3.25...4.1)
project(gantry VERSION 0.2.0 DESCRIPTION "Typed CUDA kernel launches" LANGUAGES CXX)

option(GANTRY_BUILD_TESTS "Build gantry's tests" ${PROJECT_IS_TOP_LEVEL})
option(GANTRY_BUILD_EXAMPLES "Build gantry's examples" ${PROJECT_IS_TOP_LEVEL})
option(GANTRY_BUILD_TOOL "Build the gantry program" ${PROJECT_IS_TOP_LEVEL})
option(GANTRY_INSTALL "Install gantry's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})

include(cmake/package/toolchain.cmake)
_gantry_check_compiler()
if(gantry_problem)
  message(FATAL_ERROR "${gantry_problem}")
endif()

if(GANTRY_BUILD_TESTS OR GANTRY_BUILD_EXAMPLES)
  include(cmake/development/setup.cmake)
endif()

find_package(Threads REQUIRED)
find_package(CUDAToolkit REQUIRED)
_gantry_check_toolkit()
if(gantry_problem)
  message(FATAL_ERROR "${gantry_problem}")
endif()

add_library(gantry INTERFACE)
add_library(gantry::gantry ALIAS gantry)
target_include_directories(gantry INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
# CMake refuses a feature of a language that is enabled in other folders than the consumer's only.
target_compile_features(gantry INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>")

# The consumer's CUDA_RUNTIME_LIBRARY picks the runtime, even where CUDA is not an enabled language.
set(runtime "$<UPPER_CASE:$<GENEX_EVAL:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>>")
target_link_libraries(gantry INTERFACE
  "$<$<STREQUAL:${runtime},SHARED>:CUDA::cudart>"
  "$<$<OR:$<STREQUAL:${runtime},STATIC>,$<STREQUAL:${runtime},>>:CUDA::cudart_static>"
  CUDA::toolkit Threads::Threads ${CMAKE_DL_LIBS})

include(cmake/package/functions.cmake)
_gantry_require_cuda20(gantry)
_gantry_add_compiled_target(GLOBAL)

if(GANTRY_BUILD_TOOL)
  add_subdirectory(tools/cli)
else()
  # The functions that run the program add it when they are first called.
  set_target_properties(gantry PROPERTIES GANTRY_TOOL_ON_DEMAND TRUE)
endif()
if(GANTRY_INSTALL)
  include(cmake/install.cmake)
endif()
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tools/python)
endif()
if(GANTRY_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GANTRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
