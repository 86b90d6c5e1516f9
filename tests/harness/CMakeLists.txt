# Tests of the test machinery: it must fail, and skip, when it should.
gantry_add_project_test(harness.compile_fail.cxx compile_fail.cmake -DLANGUAGE=CXX)
gantry_add_project_test(harness.compile_fail.clang compile_fail.cmake -DLANGUAGE=CXX
  CXX "${GANTRY_CLANG}" MAKE)
gantry_add_project_test(harness.compile_fail.nvcc compile_fail.cmake -DLANGUAGE=CUDA MAKE)
get_target_property(doctest_folder gantry_deps::doctest INTERFACE_INCLUDE_DIRECTORIES)
gantry_add_project_test(harness.quick_run quick_run.cmake "-DDOCTEST=${doctest_folder}")

foreach(kind unit gpu)
  gantry_add_program(harness.${kind}_outcomes
    SOURCES outcomes.cpp LIBRARIES gantry_${kind}_main HEADER_ONLY UNOPTIMIZED)
endforeach()
add_test(NAME harness.exit_codes COMMAND "${CMAKE_COMMAND}" "-DLAUNCHER=${GANTRY_GPU_LAUNCHER}"
  "-DUNIT=$<TARGET_FILE:harness.unit_outcomes>" "-DGPU=$<TARGET_FILE:harness.gpu_outcomes>"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/exit_codes.cmake")
set_tests_properties(harness.exit_codes PROPERTIES LABELS harness)

gantry_add_python_test(harness.checks checks.py)
set_tests_properties(harness.checks PROPERTIES LABELS harness
  ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")

set(asan heap-buffer-overflow)
set(ubsan "signed integer overflow")
set(tsan "data race")
foreach(sanitizer asan ubsan tsan)
  set(name harness.${sanitizer})
  if(GANTRY_SANITIZE)
    gantry_add_program(${name}
      SOURCES faults.cpp LIBRARIES gantry_${sanitizer} HEADER_ONLY UNOPTIMIZED)
    # The finding must fail the program too.
    add_test(NAME ${name} COMMAND sh -c [[report=$("$0" "$1" 2>&1) || echo "$report"]]
      "$<TARGET_FILE:${name}>" ${sanitizer})
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${${sanitizer}}")
  else()
    gantry_add_skipped_test(${name} "configure with -DGANTRY_SANITIZE=ON")
  endif()
  set_tests_properties(${name} PROPERTIES LABELS harness)
endforeach()
