# Builds doctest programs, each case of which is a CTest test with a process of its own.

# gantry_add_unit_test(<name> [<argument of gantry_add_program>...])
function(gantry_add_unit_test name)
  _gantry_add_doctest_program(unit unit.${name} ${ARGN})
endfunction()

# gantry_add_gpu_test(<name> [<argument of gantry_add_program>...])
function(gantry_add_gpu_test name)
  _gantry_add_doctest_program(gpu gpu.${name} ${ARGN})
endfunction()

function(_gantry_add_doctest_program kind target)
  gantry_add_program(${target} ${ARGN} UNOPTIMIZED)
  if(NOT TARGET ${target})
    set_tests_properties(${target} PROPERTIES LABELS ${kind})
    return()
  endif()
  target_link_libraries(${target} PRIVATE gantry_${kind}_main)

  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.cases.cmake")
  file(GENERATE OUTPUT "${script}" CONTENT "
include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/discover_cases.cmake]==])
gantry_discover_cases(${target} ${kind} [==[$<TARGET_FILE:${target}>]==])
")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
endfunction()
