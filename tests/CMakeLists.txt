gantry_find_dependency(doctest)
if(NOT TARGET gantry_deps::doctest)
  message(FATAL_ERROR
    "The tests need doctest: install it, set DOCTEST_ROOT, or pass -DGANTRY_BUILD_TESTS=OFF")
endif()

# Lets any test write #include "support/<name>.hpp".
include_directories(.)
include(../cmake/development/clang.cmake)
include(../cmake/development/doctest_programs.cmake)
include(../cmake/development/project_tests.cmake)
include(../cmake/development/sanitizers.cmake)

target_link_libraries(gantry_compiled PRIVATE gantry_warnings)

# As Ubuntu's compilers do by default, and so CI sees the warnings that their users would.
if(TARGET gantry_tool)
  target_compile_options(gantry_tool PRIVATE "$<$<CONFIG:>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=3>")
endif()

# The promise of one short error is made for g++. Newer ones echo the source of every
# step, and give a second error for a constant that does not fit.
set(GANTRY_ERROR_LIMITS "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  set(GANTRY_ERROR_LIMITS ONE_ERROR MAX_LINES 15)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(GANTRY_ERROR_LIMITS MAX_LINES 40)
endif()

gantry_add_subdirectories()
