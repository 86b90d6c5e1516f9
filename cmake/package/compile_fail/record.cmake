# A compiler launcher that runs nothing: cmake -P record.cmake -- <compiler> <argument>...
# In place of the object file it writes a script that sets `command`, less its input and outputs,
# and `directory`, where that command must run.
cmake_minimum_required(VERSION 3.25...4.1)

set(command "")
set(previous "")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE 4 ${last})
  set(argument "${CMAKE_ARGV${index}}")
  if(previous STREQUAL "-o")
    set(record "${argument}")
  elseif(previous STREQUAL "-MF")
    set(dependency_file "${argument}")
  elseif(NOT previous STREQUAL "-MT" AND NOT argument MATCHES "^-(c|o|MD|MT|MF)$"
         AND NOT argument MATCHES "gantry_placeholder\\.(cpp|cu)$")
    string(REPLACE ";" "\\;" argument "${argument}")
    string(APPEND command ";${argument}")
  endif()
  set(previous "${argument}")
endforeach()
string(SUBSTRING "${command}" 1 -1 command)

file(WRITE "${record}"
  "set(command [====[${command}]====])\nset(directory [====[${CMAKE_CURRENT_BINARY_DIR}]====])\n")
if(DEFINED dependency_file)
  file(WRITE "${dependency_file}" "")
endif()
