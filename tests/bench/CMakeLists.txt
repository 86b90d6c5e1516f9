# Benchmarks print ratios and judge nothing, so they are not tests. The target `bench` builds and
# runs them all.
add_custom_target(bench)

# gantry_add_benchmark(<name> [<argument of gantry_add_program>...])
#
# Adds bench.<name>, which is header-only, and bench.<name>.compiled.
function(gantry_add_benchmark name)
  gantry_add_program(bench.${name} ${ARGN} HEADER_ONLY)
  if(NOT TARGET bench.${name})
    return()
  endif()
  gantry_add_program(bench.${name}.compiled ${ARGN})
  foreach(twin IN ITEMS ${name} ${name}.compiled)
    set_target_properties(bench.${twin} PROPERTIES EXCLUDE_FROM_ALL ON)
    gantry_run_benchmark(${twin} bench.${twin})
  endforeach()
endfunction()

# One at a time, and none before all are built: a benchmark needs the machine to itself.
add_custom_target(bench.programs)
function(gantry_run_benchmark name)
  if(TARGET bench.${name})
    add_dependencies(bench.programs bench.${name})
  endif()
  add_custom_target(run.bench.${name} COMMAND ${ARGN} COMMENT "Benchmark ${name}"
    USES_TERMINAL VERBATIM)
  add_dependencies(run.bench.${name} bench.programs)
  add_dependencies(bench run.bench.${name})
endfunction()

gantry_add_benchmark(launch SOURCES launch.cu)
gantry_add_benchmark(resources SOURCES resources.cu ../support/resource_counter.cpp)

gantry_find_dependency(cccl)
if(TARGET gantry_deps::cccl)
  foreach(target bench.launch bench.launch.compiled)
    target_link_libraries(${target} PRIVATE gantry_deps::cccl)
    target_compile_definitions(${target} PRIVATE GANTRY_BENCH_CCCL)
  endforeach()
  gantry_run_benchmark(compile_time python3 "${CMAKE_CURRENT_SOURCE_DIR}/compile_time.py"
    --nvcc "${CMAKE_CUDA_COMPILER}"
    --cccl "$<TARGET_PROPERTY:gantry_deps::cccl,INTERFACE_INCLUDE_DIRECTORIES>")
endif()

gantry_add_subdirectories()
