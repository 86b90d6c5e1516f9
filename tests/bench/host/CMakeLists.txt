gantry_add_benchmark(host SOURCES main.cpp)

# Each program has a library of its own mode, and finds it by one name through its run path.
function(add_library_for program gantry)
  add_library(${program}.ops SHARED EXCLUDE_FROM_ALL ops.cpp)
  target_link_libraries(${program}.ops PRIVATE ${gantry} gantry_warnings)
  target_compile_options(${program}.ops PRIVATE "$<$<CONFIG:>:-O2>")
  set_target_properties(${program}.ops PROPERTIES
    OUTPUT_NAME bench_host_ops LIBRARY_OUTPUT_DIRECTORY ${program}.library)
  target_link_libraries(${program} PRIVATE ${program}.ops)
endfunction()
add_library_for(bench.host gantry::gantry)
add_library_for(bench.host.compiled gantry::compiled)
