# How reading scales from 1,000 kernels to 10,000.
gantry_add_program(bench.read HEADER_ONLY)
set_target_properties(bench.read PROPERTIES EXCLUDE_FROM_ALL ON)

foreach(count 1000 10000)
  add_custom_command(OUTPUT ${count}.ptx DEPENDS generate.cmake VERBATIM
    COMMAND "${CMAKE_COMMAND}" -DCOUNT=${count} -P "${CMAKE_CURRENT_SOURCE_DIR}/generate.cmake")
  add_custom_command(OUTPUT ${count}.cubin DEPENDS ${count}.ptx VERBATIM
    COMMAND "${CMAKE_CUDA_COMPILER}" -cubin -arch=sm_90 ${count}.ptx -o ${count}.cubin)
  add_custom_command(OUTPUT ${count}.fatbin DEPENDS ${count}.ptx VERBATIM
    COMMAND "${CMAKE_CUDA_COMPILER}" -fatbin -arch=compute_90 ${count}.ptx -o ${count}.fatbin)
endforeach()
add_custom_target(bench.read.inputs DEPENDS 1000.cubin 10000.cubin 1000.fatbin 10000.fatbin)
add_dependencies(bench.read bench.read.inputs)
gantry_run_benchmark(read bench.read 1000.cubin 10000.cubin 1000.ptx 10000.ptx
  1000.fatbin 10000.fatbin)
