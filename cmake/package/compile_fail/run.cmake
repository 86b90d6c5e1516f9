# One compile-fail test. Takes RECORD, SOURCE, CASE (or "twin"), COMPILER, ONE_ERROR and MAX_LINES.
cmake_minimum_required(VERSION 3.25...4.1)
include("${CMAKE_CURRENT_LIST_DIR}/cases.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/verdict.cmake")

# FATAL_ERROR rewraps its text, so the reason is printed apart from it.
function(fail reason)
  message(NOTICE "${reason}")
  message(FATAL_ERROR "compile-fail test failed")
endfunction()

# Runs the recorded command on SOURCE with more flags; sets `exit` and `output`.
function(compile)
  set(ENV{LC_ALL} C)
  execute_process(COMMAND ${command} ${ARGN} "${SOURCE}" WORKING_DIRECTORY "${directory}"
    RESULT_VARIABLE exit OUTPUT_VARIABLE output ERROR_VARIABLE output)
  file(REMOVE "${scratch}")
  string(ASCII 27 escape)
  string(REGEX REPLACE "${escape}\\[[0-9;]*[mK]" "" output "${output}")
  return(PROPAGATE exit output)
endfunction()

if(NOT EXISTS "${RECORD}")
  fail("the compile command is not recorded yet: build the project before running its tests")
endif()
include("${RECORD}")
_gantry_read_cases("${SOURCE}")

set(scratch "${RECORD}.${CASE}.out")
set(whole_compile -fsyntax-only)
if(COMPILER STREQUAL "nvcc")
  set(whole_compile -c -o "${scratch}")
endif()

if(CASE STREQUAL "twin")
  if(NOT problems STREQUAL "")
    fail("${problems}")
  endif()
  compile(${whole_compile})
  if(NOT exit EQUAL 0)
    fail("${output}\n${SOURCE}: the legal twins do not compile")
  endif()
  return()
endif()

if(DEFINED case.${CASE}.skip-${COMPILER})
  set(reason "${case.${CASE}.skip-${COMPILER}}")
  _gantry_restore_text(reason)
  message(STATUS "skipped: ${reason}")
  return()
elseif(DEFINED case.${CASE}.expect-${COMPILER})
  set(patterns "${case.${CASE}.expect-${COMPILER}}")
elseif(DEFINED case.${CASE}.expect)
  set(patterns "${case.${CASE}.expect}")
else()
  fail("FAIL_${CASE} has no pattern for ${COMPILER}: add '// expect: <pattern>'")
endif()

# nvcc's device pass alone sees nearly every error, in a third of the time. Its word is taken only
# when it gives the expected refusal.
if(COMPILER STREQUAL "nvcc")
  compile(-DFAIL_${CASE} -ptx -o "${scratch}")
  _gantry_judge("${exit}" "${output}" "${patterns}")
endif()
if(NOT DEFINED complaint OR NOT complaint STREQUAL "")
  compile(-DFAIL_${CASE} ${whole_compile})
  _gantry_judge("${exit}" "${output}" "${patterns}")
endif()

message(NOTICE "${output}")
if(NOT complaint STREQUAL "")
  fail("FAIL_${CASE} ${complaint}")
endif()
