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

gantry_add_subdirectories()
