# One source as two libraries in one process: with the headers of release 0.1, and with these.
set(release_0_1 72a9c43a77e0d1b9caf24260c707083605b3d570)
set(old "${CMAKE_CURRENT_BINARY_DIR}/${release_0_1}")
find_package(Git QUIET)
if(GIT_FOUND AND NOT EXISTS "${old}")
  execute_process(COMMAND "${GIT_EXECUTABLE}" archive "--output=${old}.tar" ${release_0_1} include
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    file(ARCHIVE_EXTRACT INPUT "${old}.tar" DESTINATION "${old}.part")
    file(RENAME "${old}.part" "${old}")
  endif()
  file(REMOVE "${old}.tar")
endif()
if(NOT EXISTS "${old}")
  gantry_add_skipped_test(unit.compatibility.two_releases "needs git, and release 0.1 in its history")
  set_tests_properties(unit.compatibility.two_releases PROPERTIES LABELS unit)
  return()
endif()

add_library(built_with_0_1 MODULE library.cpp)
target_include_directories(built_with_0_1 SYSTEM PRIVATE "${old}/include")
target_compile_features(built_with_0_1 PRIVATE cxx_std_20)
target_link_libraries(built_with_0_1 PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS} gantry_warnings)

add_library(built_with_current MODULE library.cpp)
target_link_libraries(built_with_current PRIVATE gantry::compiled gantry_warnings)

gantry_add_unit_test(compatibility.two_releases SOURCES calls.cpp)
add_dependencies(unit.compatibility.two_releases built_with_0_1 built_with_current)
target_compile_definitions(unit.compatibility.two_releases PRIVATE
  "BUILT_WITH_0_1=\"$<TARGET_FILE:built_with_0_1>\""
  "BUILT_WITH_CURRENT=\"$<TARGET_FILE:built_with_current>\"")
