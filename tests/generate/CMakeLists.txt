# `gantry bind`, the headers that it writes, and the CMake functions that run it.
if(NOT TARGET gantry_tool)
  gantry_add_skipped_test(unit.generate "needs the gantry program")
  return()
endif()

set(nvcc "${CMAKE_CUDA_COMPILER}")
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
endif()
list(GET CMAKE_CUDA_ARCHITECTURES 0 first)
string(REGEX MATCH "^[0-9]+" architecture "${first}")
if(NOT architecture)
  set(architecture 90)
endif()
set(source "${CMAKE_CURRENT_SOURCE_DIR}/inputs/kernels.cu")
add_custom_command(OUTPUT kernels.ptx kernels.cubin kernels.fatbin compressed.fatbin
  COMMAND ${nvcc} -ptx -arch=sm_${architecture} "${source}" -o kernels.ptx
  COMMAND ${nvcc} -cubin -arch=sm_${architecture} kernels.ptx -o kernels.cubin
  COMMAND ${nvcc} -fatbin -arch=sm_${architecture} -no-compress kernels.ptx -o kernels.fatbin
  COMMAND ${nvcc} -fatbin -arch=sm_${architecture} -Xfatbin=-compress-all kernels.ptx
    -o compressed.fatbin
  DEPENDS "${source}" inputs/affine.hpp VERBATIM)
add_custom_target(generate_test_inputs DEPENDS kernels.ptx)

foreach(kind IN ITEMS ptx cubin fatbin)
  gantry_add_kernels(generated FILES kernels.${kind} HEADER from_${kind}.hpp NAMESPACE from_${kind}
    DEPENDS generate_test_inputs)
endforeach()
set(host_code "${PROJECT_BINARY_DIR}/tests/unit/binary/built")
gantry_add_kernels(generated FILES "${host_code}/two_sources.so" NAMESPACE from_library
  KERNELS first second DEPENDS binary_test_inputs)
gantry_add_kernels(generated FILES inputs/names.ptx NAMESPACE odd::names)
set(entries "${PROJECT_SOURCE_DIR}/tests/fixtures/triton")
gantry_add_kernels(generated SPECIALISATIONS "${entries}/3.6.0/negate" "${entries}/3.9.0/negate_any"
  NAME negate WRITES dst)
gantry_add_kernels(generated FILES "${entries}/3.6.0/host_desc" "${entries}/3.6.0/device_desc")
gantry_add_kernels(generated FILES "${entries}/3.3.1/scalars/scalars.json"
  PARAMETERS ints reals flag wide count single half double UNSIGNED count)

add_library(generate_copy MODULE copy.cu)
target_link_libraries(generate_copy PRIVATE generated gantry_warnings)
gantry_add_unit_test(generate SOURCES headers.cpp LIBRARIES generated)
add_dependencies(unit.generate generate_copy)
target_compile_definitions(unit.generate PRIVATE COPY="$<TARGET_FILE:generate_copy>")
gantry_add_gpu_test(generate SOURCES launches.cpp LIBRARIES generated)

gantry_add_compile_fail_test(compile_fail.generated SOURCE misuse.cpp LIBRARIES generated
  ${GANTRY_ERROR_LIMITS})

if(GANTRY_CLANG)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit)
  add_test(NAME headers.generated.clang COMMAND "${GANTRY_CLANG}" -std=c++20 -fsyntax-only
    -fno-exceptions -fno-rtti ${GANTRY_WARNINGS} ${toolkit} "-I${PROJECT_SOURCE_DIR}/include"
    -Igantry_headers/generated -include names.hpp "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp")
else()
  gantry_add_skipped_test(headers.generated.clang "needs clang 19 or newer")
endif()
set_tests_properties(headers.generated.clang PROPERTIES LABELS headers)

add_test(NAME unit.generate.command COMMAND "${CMAKE_COMMAND}" "-DTOOL=$<TARGET_FILE:gantry_tool>"
  "-DROOT=${PROJECT_SOURCE_DIR}" "-DBUILT=${CMAKE_CURRENT_BINARY_DIR}" "-DHOST_CODE=${host_code}"
  "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/command work" -P "${CMAKE_CURRENT_SOURCE_DIR}/command.cmake")
set_tests_properties(unit.generate.command PROPERTIES LABELS unit)

# These take this build's program. consumer.fetch_content compiles its own.
gantry_add_project_test(consumer.kernels.fetch_content rebuilds.cmake -DROUTE=FetchContent
  "-DTOOL=$<TARGET_FILE:gantry_tool>")
gantry_add_project_test(consumer.kernels.add_subdirectory rebuilds.cmake -DROUTE=add_subdirectory
  "-DTOOL=$<TARGET_FILE:gantry_tool>" MAKE)
gantry_find_dependency(triton)
if(TARGET gantry_deps::triton AND GANTRY_INSTALL)
  gantry_add_project_test(consumer.triton triton.cmake "-DBUILD=${PROJECT_BINARY_DIR}"
    "-DPYTHON=${GANTRY_PYTHON}" "-DPYTHON_PATH=${GANTRY_PYTHON_PATH}")
else()
  gantry_add_skipped_test(consumer.triton "needs triton and GANTRY_INSTALL")
  set_tests_properties(consumer.triton PROPERTIES LABELS consumer)
endif()
if(TARGET gantry_deps::triton)
  add_test(NAME unit.generate.autotuned
    COMMAND "${GANTRY_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/autotuned.py" "${GANTRY_PYTHON_PATH}")
else()
  gantry_add_skipped_test(unit.generate.autotuned "needs triton")
endif()
set_tests_properties(unit.generate.autotuned PROPERTIES LABELS unit)
