# Assertions for the scripts in this folder.
include("${ROOT}/tests/support/project_script.cmake")

function(expect_text text pattern)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "expected '${pattern}' in:\n${text}")
  endif()
endfunction()

function(expect_no_text text pattern)
  if(text MATCHES "${pattern}")
    message(FATAL_ERROR "did not expect '${pattern}' in:\n${text}")
  endif()
endfunction()

# Runs a command that must fail with words that match, and sets `output`.
function(failing_step pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE exit OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT exit MATCHES "^[12]$")
    message(FATAL_ERROR "expected a failure, but got '${exit}' from ${ARGN}:\n${output}")
  endif()
  expect_text("${output}" "${pattern}")
  return(PROPAGATE output)
endfunction()

# Changes a file late enough for a build tool to see it as newer than the last build's outputs.
function(edit file from to)
  file(READ "${file}" text)
  string(REPLACE "${from}" "${to}" text "${text}")
  step("${CMAKE_COMMAND}" -E sleep 0.05)
  file(WRITE "${file}" "${text}")
endfunction()
