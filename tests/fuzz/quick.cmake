# Runs each reader on fresh seeds and a fixed number of their mutations.
cmake_minimum_required(VERSION 3.25...4.1)

file(REMOVE_RECURSE seeds)
execute_process(COMMAND ./quick --seed=seeds ${SEED_FOLDERS} COMMAND_ERROR_IS_FATAL ANY)
foreach(reader IN LISTS READERS)
  execute_process(COMMAND ./quick --${reader} -seed=1 -runs=300 -max_len=32768 -print_funcs=0
    seeds/${reader} RESULT_VARIABLE exit ERROR_VARIABLE log)
  if(NOT exit EQUAL 0)
    message(FATAL_ERROR "${log}\nfuzzing the ${reader} reader ended with ${exit}")
  endif()
  # A target that refused all its input would reach a few hundred edges.
  string(REGEX MATCH "DONE +cov: ([0-9]+)" summary "${log}")
  message(STATUS "${reader}: ${summary}")
  if(NOT CMAKE_MATCH_1 GREATER 800)
    message(FATAL_ERROR "${log}\nfuzzing the ${reader} reader reached too little code")
  endif()
endforeach()
