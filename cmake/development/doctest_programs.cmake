# Builds doctest programs, each case of which is a CTest test with a process of its own.

# gantry_add_unit_test(<name> [<argument of gantry_add_program>...])
function(gantry_add_unit_test name)
  # ASan and the resource counter each replace malloc.
  if(ARGN MATCHES "resource_counter")
    set(sanitizers COMPILED gantry_compiled_ubsan LIBRARIES gantry_ubsan)
  else()
    set(sanitizers COMPILED gantry_compiled_asan_ubsan LIBRARIES gantry_asan gantry_ubsan)
  endif()
  _gantry_add_doctest_program(unit unit.${name} ${ARGN} ${sanitizers})
endfunction()

# gantry_add_thread_test(<name> <source>...)
#
# With GANTRY_SANITIZE, builds those sources of the unit test <name> again, in the same mode,
# for TSan.
function(gantry_add_thread_test name)
  set(target unit.${name}.tsan)
  if(NOT GANTRY_SANITIZE OR NOT TARGET unit.${name})
    return()
  endif()
  get_target_property(libraries unit.${name} LINK_LIBRARIES)
  set(mode HEADER_ONLY)
  if(libraries MATCHES "gantry_compiled_")
    set(mode COMPILED gantry_compiled_tsan)
  endif()
  list(FILTER libraries EXCLUDE REGEX "^gantry_(asan|ubsan|compiled_.*|unit_main)$")
  _gantry_add_doctest_program(unit ${target} ${mode} SOURCES ${ARGN}
    LIBRARIES ${libraries} gantry_tsan)
  foreach(property IN ITEMS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES MANUALLY_ADDED_DEPENDENCIES)
    get_property(values TARGET unit.${name} PROPERTY ${property})
    if(property MATCHES "DEPENDENCIES" AND values)
      add_dependencies(${target} ${values})
    elseif(values)
      set_property(TARGET ${target} PROPERTY ${property} "${values}")
    endif()
  endforeach()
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
