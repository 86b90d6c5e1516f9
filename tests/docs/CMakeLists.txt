# Every C++ snippet of README.md and docs/ compiles. The headers here declare what they assume.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/docs/*.md")
list(REMOVE_ITEM pages docs/tutorial.md)
find_program(GANTRY_PYTHON NAMES python3 python NAMES_PER_DIR)
if(NOT GANTRY_PYTHON OR NOT TARGET gantry_tool)
  gantry_add_skipped_test(docs "needs Python and the gantry program")
  set_tests_properties(docs PROPERTIES LABELS docs)
  return()
endif()

add_library(docs.norm OBJECT norm.cu)
set_target_properties(docs.norm PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)
gantry_add_kernels(docs.kernels FILES "$<TARGET_OBJECTS:docs.norm>" HEADER norm.hpp
  DEPENDS docs.norm)
gantry_add_kernels(docs.kernels FILES "${PROJECT_SOURCE_DIR}/tests/fixtures/triton/3.6.0/negate"
  WRITES dst)
target_link_libraries(docs.kernels INTERFACE gantry_deps::nlohmann_json)
# Where CUDA 13 keeps Thrust.
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE thrust)
target_include_directories(docs.kernels SYSTEM INTERFACE ${thrust})

# add_snippets(<name> [CONTEXT <header>] PAGES <page>... [NEEDS <dependency>...])
#
# Compiles the snippets of the pages as one source, with nvcc if the header is a .cuh file, and
# takes the pages out of `pages`.
function(add_snippets name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CONTEXT "PAGES;NEEDS")
  list(REMOVE_ITEM pages ${arg_PAGES})
  set(pages "${pages}" PARENT_SCOPE)
  list(TRANSFORM arg_CONTEXT PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  set(libraries docs.kernels)
  foreach(dependency IN LISTS arg_NEEDS)
    gantry_find_dependency(${dependency})
    if(NOT TARGET gantry_deps::${dependency})
      gantry_add_skipped_test(docs.${name} "needs ${dependency}")
      return()
    endif()
    list(APPEND libraries gantry_deps::${dependency})
  endforeach()

  set(language CXX)
  if(arg_CONTEXT MATCHES "\\.cuh$")
    set(language CUDA)
  endif()
  _gantry_compile_fail_probe(docs.${name}.command ${language})
  target_link_libraries(docs.${name}.command PRIVATE ${libraries})
  add_test(NAME docs.${name} COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
    "-DRECORD=$<TARGET_OBJECTS:docs.${name}.command>" "-DPYTHON=${GANTRY_PYTHON}"
    "-DCONTEXT=${arg_CONTEXT}" "-DPAGES=${arg_PAGES}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/compile.cmake")
endfunction()

add_snippets(nvcc CONTEXT context.cuh NEEDS cutlass
  PAGES README.md docs/guides/wrap-cutlass.md docs/reference/cutlass.md
    docs/reference/cutlass-operands.md)
add_snippets(torch CONTEXT torch.cuh PAGES docs/reference/torch.md NEEDS torch)
add_snippets(python PAGES docs/reference/python.md NEEDS nanobind)
add_snippets(frameworks PAGES docs/reference/frameworks.md NEEDS xla onnxruntime)
add_snippets(others CONTEXT context.hpp PAGES ${pages})

add_test(NAME docs.chart COMMAND "${GANTRY_PYTHON}" "${PROJECT_SOURCE_DIR}/tests/bench/chart.py" --check)
gantry_add_python_test(docs.links links.py "${PROJECT_SOURCE_DIR}")

# The tutorial's programs are built anywhere, and run where there is a GPU.
gantry_add_python_test(docs.tutorial tutorial.py "${PROJECT_SOURCE_DIR}" "${CMAKE_CUDA_COMPILER}")
gantry_add_gpu_run(gpu.tutorial "${GANTRY_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/tutorial.py"
  "${PROJECT_SOURCE_DIR}" "${CMAKE_CUDA_COMPILER}" "${PROJECT_BINARY_DIR}/tests/package")

# A program that runs nvcc is not for compute-sanitizer.
set_tests_properties(gpu.tutorial PROPERTIES ENVIRONMENT GANTRY_COMPUTE_SANITIZER=0)

set_property(DIRECTORY PROPERTY LABELS docs)
