# Read by CTest: asks a doctest program for its cases and adds a test for each.
cmake_policy(VERSION 3.25...4.1)

# The tests are named "<prefix>.<file>: <case>". Each picks its case by position, which needs no
# escaping and works for two cases of one name.
function(gantry_discover_cases prefix kind program)
  execute_process(COMMAND "${program}" --list-test-cases OUTPUT_VARIABLE listing)
  string(REGEX REPLACE "[][;\\]" "_" listing "${listing}")
  string(REGEX MATCHALL "\ncase\t[^\n]*" cases "\n${listing}")
  if(NOT cases)
    # Not built, unable to start, or empty: running it shows which, and fails.
    add_test("${prefix}" "${program}")
    set_tests_properties("${prefix}" PROPERTIES LABELS ${kind} FAIL_REGULAR_EXPRESSION ".*")
  endif()

  set(launcher "")
  set(skipped 78)
  if(kind STREQUAL "gpu")
    set(launcher sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_on_gpu.sh")
    set(skipped 77)
  endif()

  set(position 0)
  foreach(case IN LISTS cases)
    math(EXPR position "${position} + 1")
    string(REGEX MATCH "case\t([^\t]*)\t([^\t]*)\t(.*)" case "${case}")
    set(suite "${CMAKE_MATCH_2}")
    get_filename_component(file "${CMAKE_MATCH_1}" NAME_WE)
    set(name "${prefix}.${file}: ${CMAKE_MATCH_3}")
    add_test("${name}" ${launcher} "${program}" --first=${position} --last=${position})
    set_tests_properties("${name}" PROPERTIES LABELS ${kind} SKIP_RETURN_CODE ${skipped})
    # The sanitizer would report the very fault that such a case provokes.
    if(suite STREQUAL "faulting")
      set_tests_properties("${name}" PROPERTIES ENVIRONMENT GANTRY_COMPUTE_SANITIZER=0)
    elseif(suite STREQUAL "leaking")
      set_tests_properties("${name}" PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
    endif()
  endforeach()
endfunction()
