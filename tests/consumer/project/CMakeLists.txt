cmake_minimum_required(VERSION 3.25...4.1)
separate_arguments(LANGUAGES)
project(consumer LANGUAGES ${LANGUAGES})
list(GET LANGUAGES -1 language)

if(ROUTE STREQUAL "find_package")
  find_package(gantry 0.1 REQUIRED)
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory("${CHECKOUT}" gantry)
else()
  include(FetchContent)
  FetchContent_Declare(gantry SOURCE_DIR "${CHECKOUT}")
  FetchContent_MakeAvailable(gantry)
endif()

if(TARGET gantry_warnings OR (language STREQUAL "CXX" AND DEFINED CACHE{CMAKE_CUDA_FLAGS}))
  message(FATAL_ERROR "gantry set up its own tests or examples in a consumer's build")
endif()

set_source_files_properties(main.cpp PROPERTIES LANGUAGE ${language})
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE gantry::gantry)
# Keeps libraries that nothing calls in the program's list, where the test can see them.
target_link_options(consumer PRIVATE "LINKER:--no-as-needed")

enable_testing()
add_test(NAME consumer COMMAND consumer)
gantry_add_compile_fail_test(misuse SOURCE misuse.cpp LANGUAGE ${language} LIBRARIES gantry::gantry)
