# A test that did not run is never reported as passed, and a failure never as skipped.
cmake_minimum_required(VERSION 3.25...4.1)

function(expect wanted require_gpu program case)
  set(ENV{GANTRY_REQUIRE_GPU} ${require_gpu})
  execute_process(COMMAND sh "${LAUNCHER}" "${program}" "--test-case=${case}"
    RESULT_VARIABLE exit OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT exit EQUAL wanted)
    message(SEND_ERROR "${program} '${case}' gave ${exit}, not ${wanted}:\n${output}")
  endif()
endfunction()

set(ENV{CUDA_VISIBLE_DEVICES} -1)
set(ENV{GANTRY_COMPUTE_SANITIZER} 0)

expect(0 1 "${UNIT}" "passes")
expect(1 0 "${UNIT}" "fails")
expect(77 1 "${UNIT}" "skips")
expect(1 0 "${UNIT}" "fails and skips")
expect(1 0 "${UNIT}" "no such case")
expect(77 0 "${GPU}" "passes")
expect(1 1 "${GPU}" "passes")
