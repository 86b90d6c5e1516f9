# Tests of the readers. Their inputs are compiled here, from inputs/, into the folder `built`.
set(sources "${CMAKE_CURRENT_SOURCE_DIR}/inputs")
set(built "${CMAKE_CURRENT_BINARY_DIR}/built")
file(MAKE_DIRECTORY "${built}")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS inputs/*.hpp "${PROJECT_SOURCE_DIR}/include/gantry/core/*"
  "${PROJECT_SOURCE_DIR}/include/gantry/signature/*" "${PROJECT_SOURCE_DIR}/include/gantry/impl/binary/*")

set(nvcc "${CMAKE_CUDA_COMPILER}")
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
endif()

# add_input(<output> <source> <command>...)
function(add_input output source)
  add_custom_command(OUTPUT "${built}/${output}" COMMAND ${ARGN} "${source}" -o "${built}/${output}"
    DEPENDS "${source}" ${depends} COMMENT "Building the test input ${output}" VERBATIM)
  set(inputs ${inputs} "${built}/${output}" PARENT_SCOPE)
endfunction()

set(depends "${sources}/types.hpp")
set(compile ${nvcc} -std=c++20 -DNEWER_RELEASE)
add_input(kernels.ptx "${sources}/kernels.cu" ${compile} -ptx -arch=sm_90)
add_input(debug.ptx "${sources}/kernels.cu" ${compile} -ptx -arch=sm_90 -G -rdc=true)

# The rest start from PTX, which takes a fraction of the time.
set(depends "")
set(ptx "${built}/kernels.ptx")
set(both -gencode=arch=compute_90,code=[sm_90,compute_90])
add_input(kernels.cubin "${ptx}" ${nvcc} -cubin -arch=sm_90)
add_input(debug.cubin "${built}/debug.ptx" ${nvcc} -cubin -arch=sm_90 -G -rdc=true)
add_input(kernels.fatbin "${ptx}" ${nvcc} -fatbin ${both} -no-compress)
add_input(default.fatbin "${ptx}" ${nvcc} -fatbin ${both})
add_input(compressed.fatbin "${ptx}" ${nvcc} -fatbin ${both} -Xfatbin=-compress-all)
set(compressed default.fatbin compressed.fatbin)
# Newer toolkits use zstd, and LZ4 only when asked for speed.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
  add_input(lz4.fatbin "${ptx}" ${nvcc} -fatbin ${both} -Xfatbin=-compress-all --compress-mode=speed)
  list(APPEND compressed lz4.fatbin)
endif()

execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE listed COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "sm_(7[5-9]|[89][0-9]|[1-9][0-9][0-9])" architectures "${listed}")
list(GET architectures -1 newest)
list(APPEND architectures sm_90a)
if(sm_103 IN_LIST architectures)
  list(APPEND architectures sm_100a sm_100f)
  add_input(newest.cubin "${ptx}" ${nvcc} -cubin -arch=${newest})
else()
  add_input(newest.cubin "${ptx}" ${nvcc} -cubin -arch=sm_90a)
endif()
foreach(architecture IN LISTS architectures)
  add_input(${architecture}.cubin "${sources}/block.ptx" ${nvcc} -cubin -arch=${architecture})
endforeach()
add_input(two.fatbin "${sources}/block.ptx" ${nvcc} -fatbin
  -gencode=arch=compute_75,code=[sm_75,sm_80,sm_86])

# Host code with kernels in it. One object's name is long enough for an archive's table of names.
set(depends "${sources}/source_file.cu")
set(object ${nvcc} -c -arch=sm_75 -Xcompiler=-fPIC -Xfatbin=-compress-all)
add_input(first.o "${depends}" ${object} -DOWN=first)
add_input(second_source_file.o "${depends}" ${object} -DOWN=second)
add_input(relocatable.o "${depends}" ${object} -DOWN=unlinked -rdc=true)
set(depends "${built}/first.o")
add_input(two_sources.so "${built}/second_source_file.o" ${nvcc} -shared -cudart=none ${depends})
add_input(two_sources.a "${built}/second_source_file.o" ${nvcc} -lib ${depends})

set(depends ${headers})
set(library -std=c++20 -shared -DNEWER_RELEASE "-I${PROJECT_SOURCE_DIR}/include")
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit)
set(host_library ${library} ${toolkit} -fPIC -fvisibility=hidden -fno-exceptions -fno-rtti)
add_input(host.so "${sources}/library.cpp" "${CMAKE_CXX_COMPILER}" ${host_library})
add_input(nvcc.so "${sources}/library.cpp" ${nvcc} ${library} -x cu -arch=sm_90 -cudart=none
  -Werror=all-warnings -Xcompiler=-fPIC,-fvisibility=hidden)
set(libraries host.so nvcc.so)
if(GANTRY_CLANG)
  add_input(clang.so "${sources}/library.cpp" "${GANTRY_CLANG}" ${host_library})
  list(APPEND libraries clang.so)
endif()
add_custom_target(binary_test_inputs DEPENDS ${inputs})

gantry_add_unit_test(binary)
add_dependencies(unit.binary binary_test_inputs)
list(JOIN architectures " " architectures)
list(JOIN libraries " " libraries)
list(JOIN compressed " " compressed)
file(CONFIGURE OUTPUT include/built_inputs.hpp @ONLY CONTENT [[
#define BUILT "@built@/"
#define FIXTURES "@PROJECT_SOURCE_DIR@/tests/fixtures/"
#define ARCHITECTURES "@architectures@"
#define COMPRESSED "@compressed@"
#define LIBRARIES "@libraries@"
]])
target_include_directories(unit.binary PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
# One translation unit compiles the readers once instead of once for each file.
set_target_properties(unit.binary PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(TARGET gantry_tool)
  add_test(NAME unit.binary.inspect COMMAND "${CMAKE_COMMAND}" "-DTOOL=$<TARGET_FILE:gantry_tool>"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/inspect.cmake" WORKING_DIRECTORY "${built}")
else()
  gantry_add_skipped_test(unit.binary.inspect "needs the gantry program")
endif()
set_tests_properties(unit.binary.inspect PROPERTIES LABELS unit)
