# Tests of the test machinery: it must fail, and skip, when it should.
gantry_add_project_test(harness.compile_fail.cxx compile_fail.cmake -DLANGUAGE=CXX)
gantry_add_project_test(harness.compile_fail.clang compile_fail.cmake -DLANGUAGE=CXX
  CXX "${GANTRY_CLANG}" MAKE)
gantry_add_project_test(harness.compile_fail.nvcc compile_fail.cmake -DLANGUAGE=CUDA MAKE)

foreach(kind unit gpu)
  gantry_add_program(harness.${kind}_outcomes
    SOURCES outcomes.cpp LIBRARIES gantry_${kind}_main UNOPTIMIZED)
endforeach()
add_test(NAME harness.exit_codes COMMAND "${CMAKE_COMMAND}" "-DLAUNCHER=${GANTRY_GPU_LAUNCHER}"
  "-DUNIT=$<TARGET_FILE:harness.unit_outcomes>" "-DGPU=$<TARGET_FILE:harness.gpu_outcomes>"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/exit_codes.cmake")
set_tests_properties(harness.exit_codes PROPERTIES LABELS harness)
