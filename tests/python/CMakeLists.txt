# DLPack from C++, and real extension modules: one on the stand-in driver and one for a GPU.
gantry_add_unit_test(dlpack SOURCES dlpack.cpp NEEDS dlpack)

gantry_find_dependency(nanobind)
if(NOT TARGET gantry_deps::nanobind OR NOT TARGET gantry_tool)
  gantry_add_skipped_test(unit.python "needs nanobind and the gantry program")
  return()
endif()

function(find_modules test)
  set_tests_properties(${test} PROPERTIES ENVIRONMENT PYTHONDONTWRITEBYTECODE=1
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}")
  set_property(TEST ${test} APPEND PROPERTY
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_append:${nanobind_ROOT}/..")
endfunction()

set(entries "${PROJECT_SOURCE_DIR}/tests/fixtures/triton")
gantry_add_kernels(python_kernels FILES untyped.ptx)
gantry_add_kernels(python_kernels SPECIALISATIONS "${entries}/3.6.0/negate"
  "${entries}/3.9.0/negate_any" NAME negate WRITES dst)

gantry_add_python_module(stand_in stand_in.cpp)
target_link_libraries(stand_in PRIVATE gantry::compiled python_kernels gantry_warnings)
add_dependencies(stand_in gantry_stand_in_model)
target_compile_definitions(stand_in PRIVATE STAND_IN_MODEL="$<TARGET_FILE:gantry_stand_in_model>")

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "unit.python.\\1" name "${script}")
  add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -m unittest "${script}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77
    FAIL_REGULAR_EXPRESSION "nanobind: leaked")
  find_modules(${name})
endforeach()

# nanobind 3's split mode, which has a narrower ABI. It is only built, and never imported.
find_package(Python QUIET COMPONENTS Interpreter Development.Module)
if(COMMAND nanobind_add_backend AND Python_VERSION VERSION_GREATER_EQUAL 3.11)
  gantry_add_python_module(split_mode split_mode.cpp BACKEND_MODULE absent_backend)
  target_link_libraries(split_mode PRIVATE gantry::compiled gantry_warnings)
endif()

gantry_add_compile_fail_test(compile_fail.python.cxx
  SOURCE misuse.cpp LANGUAGE CXX LIBRARIES gantry::gantry gantry_deps::nanobind ONE_ERROR)

gantry_python_has(has_frameworks torch cupy)
if(NOT has_frameworks)
  gantry_add_skipped_test(gpu.python "needs torch and CuPy")
  return()
endif()
gantry_add_python_module(on_gpu on_gpu.cu)
target_link_libraries(on_gpu PRIVATE python_kernels gantry_warnings)
add_library(python_scale OBJECT "${PROJECT_SOURCE_DIR}/examples/module/scale.cu")
set_target_properties(python_scale PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)
add_dependencies(on_gpu python_scale gantry_stand_in_model)
file(GLOB scripts CONFIGURE_DEPENDS gpu_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/gpu_(.*)\\.py$" "gpu.python.\\1" name "${script}")
  gantry_add_gpu_run(${name} "${Python_EXECUTABLE}" "${script}")
  find_modules(${name})
endforeach()
set_property(TEST gpu.python.loaded APPEND PROPERTY ENVIRONMENT
  "SCALE_PTX=$<TARGET_OBJECTS:python_scale>" "STAND_IN_MODEL=$<TARGET_FILE:gantry_stand_in_model>")
# These fault on purpose.
set_property(TEST gpu.python.debugging APPEND PROPERTY ENVIRONMENT GANTRY_COMPUTE_SANITIZER=0)
