# Compiles the snippets of the PAGES under ROOT, after the header CONTEXT. RECORD has the command.
cmake_minimum_required(VERSION 3.25...4.1)
include("${RECORD}")

execute_process(COMMAND "${PYTHON}" "${CMAKE_CURRENT_LIST_DIR}/snippets.py" "${CONTEXT}" ${PAGES}
  WORKING_DIRECTORY "${ROOT}" OUTPUT_FILE "${RECORD}.cpp" COMMAND_ERROR_IS_FATAL ANY)
set(mode -fsyntax-only)
if(CONTEXT MATCHES "\\.cuh$")
  set(mode -c -o "${RECORD}.out")
endif()
execute_process(COMMAND ${command} ${mode} "${RECORD}.cpp" WORKING_DIRECTORY "${directory}"
  COMMAND_ERROR_IS_FATAL ANY)
