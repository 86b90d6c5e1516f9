# Each header compiles alone and without a warning, and keeps to its layer.

# The opt-in headers that need a dependency, and those that only nvcc compiles.
set(needs.gantry/cutlass.hpp cutlass)
foreach(header IN ITEMS triton triton/entry triton/metadata)
  set(needs.gantry/${header}.hpp nlohmann_json)
endforeach()
foreach(header IN ITEMS dlpack dlpack/dtype dlpack/tensor)
  set(needs.gantry/${header}.hpp dlpack)
endforeach()
set(needs.gantry/python.hpp nanobind)
set(cuda_headers gantry/cutlass.hpp)
# These parts of it take seconds each, so they are compiled only through it.
set(covered_headers "^gantry/cutlass/(entry|interface|kernels|prepared)|^gantry/python/")
# This one only declares, and kernel_module.hpp adds the definitions.
string(APPEND covered_headers "|^gantry/loader/module_code")
# The examples that use these include them first.
string(APPEND covered_headers "|^gantry/(xla|onnxruntime)")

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

function(add_header_test header)
  string(REGEX REPLACE "^gantry/|\\.hpp$" "" name "${header}")
  string(REPLACE / . name "headers.${name}")
  set(includes "")
  foreach(dependency IN LISTS needs.${header})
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
      list(APPEND includes -isystem "${folder}")
    endforeach()
  endforeach()

  # Twice, to try the include guard.
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n#include <${header}>\n")
  if(header IN_LIST cuda_headers)
    add_test(NAME ${name} COMMAND "${CMAKE_CUDA_COMPILER}" ${nvcc_flags} ${includes} ${name}.cpp)
  else()
    add_test(NAME ${name} COMMAND "${CMAKE_CXX_COMPILER}" ${host_flags} ${includes} ${name}.cpp)
  endif()
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${include_dir}" "${include_dir}/*.hpp")
list(FILTER headers EXCLUDE REGEX "${covered_headers}")
set(plain_headers "")
foreach(header IN LISTS headers)
  if(DEFINED needs.${header} OR header IN_LIST cuda_headers)
    add_header_test(${header})
  else()
    list(APPEND plain_headers ${header})
  endif()
endforeach()
gantry_add_python_test(headers.alone alone.py "${include_dir}" ${plain_headers}
  -- "${CMAKE_CXX_COMPILER}" ${host_flags})
gantry_add_python_test(headers.layering layering.py "${include_dir}")
set_tests_properties(headers.alone PROPERTIES COST 30)

# A whole program, so that the templates are instantiated.
set(program "${PROJECT_SOURCE_DIR}/tests/consumer/project/main.cpp")
set(bare -fno-exceptions -fno-rtti)
add_test(NAME headers.no_exceptions COMMAND "${CMAKE_CXX_COMPILER}" ${host_flags} ${bare} ${program})
if(GANTRY_CLANG)
  add_test(NAME headers.clang COMMAND "${GANTRY_CLANG}" ${host_flags} ${program})
  add_test(NAME headers.clang.no_exceptions
    COMMAND "${GANTRY_CLANG}" ${host_flags} ${bare} ${program})
else()
  gantry_add_skipped_test(headers.clang "needs clang 19 or newer")
endif()

set_property(DIRECTORY PROPERTY LABELS headers)
