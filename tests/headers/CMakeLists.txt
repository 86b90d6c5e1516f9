# Each header compiles alone and without a warning, and keeps to its layer.

set(include_dir "${PROJECT_SOURCE_DIR}/include")
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit_includes)
set(host_flags -std=c++20 -fsyntax-only "-I${include_dir}" ${toolkit_includes} ${GANTRY_WARNINGS})
set(nvcc_flags -std=c++20 -x cu -ptx "-I${include_dir}" --expt-relaxed-constexpr)
if(GANTRY_WERROR)
  list(APPEND nvcc_flags -Werror=all-warnings)
endif()
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc_flags "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${include_dir}" "${include_dir}/*.hpp")

# check_alone(<dependency> <pattern> <command>...)
#
# Checks the headers that match, which need the dependency, and takes them out of `headers`.
function(check_alone dependency pattern)
  set(name headers.alone.${dependency})
  set(matching ${headers})
  list(FILTER matching INCLUDE REGEX "^gantry/(${pattern})")
  list(REMOVE_ITEM headers ${matching})
  set(headers ${headers} PARENT_SCOPE)
  gantry_find_dependency(${dependency})
  if(NOT TARGET gantry_deps::${dependency})
    gantry_add_skipped_test(${name} "needs ${dependency}")
    return()
  endif()
  get_target_property(folders gantry_deps::${dependency} INTERFACE_INCLUDE_DIRECTORIES)
  # Naming /usr/include would break the standard library's #include_next.
  list(TRANSFORM folders REPLACE "/$" "")
  list(REMOVE_ITEM folders ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  foreach(folder IN LISTS folders)
    list(APPEND ARGN -isystem "${folder}")
  endforeach()
  gantry_add_python_test(${name} alone.py "${include_dir}" ${matching} -- ${ARGN})
  set_property(TEST ${name} APPEND PROPERTY LABELS slow)
endfunction()

set(cxx "${CMAKE_CXX_COMPILER}" ${host_flags})
check_alone(cutlass "cutlass(\\.|/(entry|prepared|read|setup/(captured\\.|gemm)))"
  "${CMAKE_CUDA_COMPILER}" ${nvcc_flags})
check_alone(nlohmann_json "triton(\\.|/(entry|metadata)\\.)" ${cxx})
check_alone(dlpack dlpack ${cxx})
check_alone(torch torch ${cxx})
check_alone(nanobind python ${cxx})
check_alone(onnxruntime onnxruntime ${cxx})
# XLA's own C interface is an error under -Wpedantic, even as a system header.
check_alone(xla xla ${cxx} -Wno-pedantic)
# Where CUDA 13 keeps CCCL.
list(TRANSFORM toolkit_includes APPEND /cccl OUTPUT_VARIABLE cccl)
gantry_add_python_test(headers.alone alone.py "${include_dir}" ${headers} -- ${cxx} ${cccl})
set_property(TEST headers.alone APPEND PROPERTY LABELS slow)
gantry_add_python_test(headers.layering layering.py "${include_dir}")

gantry_add_project_test(headers.toolchains toolchains.cmake)

# A whole program, so that the templates are instantiated.
set(program "${PROJECT_SOURCE_DIR}/tests/consumer/project/main.cpp")
set(bare -fno-exceptions -fno-rtti)
add_test(NAME headers.no_exceptions COMMAND "${CMAKE_CXX_COMPILER}" ${host_flags} ${bare} ${program})
add_test(NAME headers.sanitized COMMAND "${CMAKE_CXX_COMPILER}" ${host_flags} -fsanitize=undefined
  "${CMAKE_CURRENT_SOURCE_DIR}/sanitized.cpp")
if(GANTRY_CLANG)
  # With every body that gantry::compiled has.
  add_test(NAME headers.clang
    COMMAND "${GANTRY_CLANG}" ${host_flags} -include gantry/implementation.hpp ${program})
  add_test(NAME headers.clang.no_exceptions
    COMMAND "${GANTRY_CLANG}" ${host_flags} ${bare} ${program})
else()
  gantry_add_skipped_test(headers.clang "needs clang 19 or newer")
endif()

set_property(DIRECTORY PROPERTY LABELS headers)
