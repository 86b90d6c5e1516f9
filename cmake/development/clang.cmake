# Sets GANTRY_CLANG to a clang++ of version 19 or newer, the second compiler that tests use.
function(_gantry_is_recent_clang result candidate)
  execute_process(COMMAND "${candidate}" -dumpversion OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version VERSION_GREATER_EQUAL 19)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(names clang++)
foreach(version RANGE 19 30)
  list(APPEND names clang++-${version})
endforeach()
find_program(GANTRY_CLANG NAMES ${names} VALIDATOR _gantry_is_recent_clang
  DOC "clang++ 19 or newer")
