# The mode `bounds` without a GPU: tracing, rewriting, and launches on the stand-in driver.
set(nvcc "${CMAKE_CUDA_COMPILER}" -std=c++20)
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
endif()
set(built "${CMAKE_CURRENT_BINARY_DIR}/built")
file(MAKE_DIRECTORY "${built}")

set(kernels "${PROJECT_SOURCE_DIR}/tests/gpu/bounds/kernels.cu")
add_custom_command(OUTPUT built/lines.ptx built/debug.ptx DEPENDS "${kernels}"
  WORKING_DIRECTORY "${built}" VERBATIM
  COMMAND ${nvcc} -ptx -arch=sm_90 -lineinfo "${kernels}" -o lines.ptx
  COMMAND ${nvcc} -ptx -arch=sm_90 -G "${kernels}" -o debug.ptx)

set(source "${CMAKE_CURRENT_SOURCE_DIR}/inputs/by_architecture.cu")
set(sm_90 -gencode=arch=compute_90,code=sm_90)
set(ptx_80 -gencode=arch=compute_80,code=compute_80)
set(inputs both.fatbin older.fatbin lines.cubin one.o same.o other.o alike.a unlike.a)
list(TRANSFORM inputs PREPEND built/)
add_custom_command(OUTPUT ${inputs} DEPENDS "${source}" WORKING_DIRECTORY "${built}" VERBATIM
  COMMAND ${nvcc} -fatbin ${ptx_80} "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]"
    -gencode=arch=compute_90,code=compute_90 -Xfatbin=-compress-all "${source}" -o both.fatbin
  COMMAND ${nvcc} -fatbin ${ptx_80} ${sm_90} "${source}" -o older.fatbin
  COMMAND ${nvcc} -cubin -arch=sm_90 -lineinfo "${source}" -o lines.cubin
  COMMAND ${nvcc} -c -arch=compute_90 "${source}" -o one.o
  COMMAND ${nvcc} -c -arch=compute_90 -DADDED=1 "${source}" -o other.o
  COMMAND "${CMAKE_COMMAND}" -E copy one.o same.o
  COMMAND "${CMAKE_AR}" rcS alike.a one.o same.o
  COMMAND "${CMAKE_AR}" rcS unlike.a one.o other.o)
add_custom_target(bounds_test_inputs DEPENDS built/lines.ptx ${inputs})

gantry_add_unit_test(bounds)
add_dependencies(unit.bounds bounds_test_inputs)
target_compile_definitions(unit.bounds PRIVATE "BUILT=\"${built}/\""
  "FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/\"" "PTXAS=\"${CUDAToolkit_BIN_DIR}/ptxas\"")
set_target_properties(unit.bounds PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
