# A user's project. ../check.cmake copies it, and adds quickstart.cu and scale.cu from the examples.
cmake_minimum_required(VERSION 3.25...4.1)
separate_arguments(LANGUAGES)
project(consumer LANGUAGES ${LANGUAGES})
list(GET LANGUAGES -1 language)

if(DEFINED CHECKOUT)
  add_subdirectory("${CHECKOUT}" gantry)
elseif(DEFINED URL)
  include(FetchContent)
  FetchContent_Declare(gantry GIT_REPOSITORY "${URL}" GIT_TAG release)
  FetchContent_MakeAvailable(gantry)
else()
  # Sibling folders find the package before this one does, and this one finds it twice.
  add_subdirectory(library first)
  add_subdirectory(library second)
  find_package(gantry 0.1 REQUIRED)
  find_package(gantry 0.1 REQUIRED)
endif()

if(TARGET gantry_warnings OR EXISTS "${CMAKE_BINARY_DIR}/CPackConfig.cmake" OR
   (LANGUAGES STREQUAL "CXX" AND DEFINED CACHE{CMAKE_CUDA_FLAGS}))
  message(FATAL_ERROR "gantry set up its own tests, examples or packaging in a consumer's build")
endif()

enable_testing()
add_test(NAME consumer COMMAND consumer)
if("CUDA" IN_LIST LANGUAGES)
  add_executable(consumer quickstart.cu)

  add_library(scale OBJECT scale.cu)
  set_target_properties(scale PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)
  add_executable(binding binding.cpp)
  gantry_add_kernels(binding FILES "$<TARGET_OBJECTS:scale>" HEADER scale.hpp DEPENDS scale)
  add_test(NAME binding COMMAND binding)
else()
  add_executable(consumer main.cpp)
endif()
target_link_libraries(consumer PRIVATE gantry::gantry)

# The same program in compiled mode. It is built on request, to show that nothing else builds
# gantry's library. Its runtime is its own choice, whatever the rest of the project has.
get_target_property(source consumer SOURCES)
add_executable(compiled EXCLUDE_FROM_ALL ${source})
target_link_libraries(compiled PRIVATE gantry::compiled)
set_target_properties(compiled PROPERTIES CUDA_RUNTIME_LIBRARY ${COMPILED_RUNTIME})
if(COMPILED_RUNTIME STREQUAL "None")
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(compiled PRIVATE CUDA::cudart)
endif()
add_test(NAME compiled COMMAND compiled)

# Keeps libraries that nothing calls in each program's list, where the test can see them.
target_link_options(consumer PRIVATE "LINKER:--no-as-needed")
target_link_options(compiled PRIVATE "LINKER:--no-as-needed")

# A shared library needs position-independent code.
set_source_files_properties(plugin.cpp PROPERTIES LANGUAGE ${language})
add_library(plugin MODULE EXCLUDE_FROM_ALL plugin.cpp)
target_link_libraries(plugin PRIVATE gantry::compiled)
file(GENERATE OUTPUT plugin.definitions CONTENT "$<TARGET_PROPERTY:plugin,COMPILE_DEFINITIONS>")
target_link_options(plugin PRIVATE "LINKER:--no-undefined")

gantry_add_compile_fail_test(misuse SOURCE misuse.cpp LANGUAGE ${language} LIBRARIES gantry::gantry)
