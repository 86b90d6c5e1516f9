# pip builds package/ against an installed gantry, and the two scripts then run on that.
gantry_find_dependency(nanobind)
if(NOT TARGET gantry_deps::nanobind)
  gantry_add_skipped_test(example.python.install "needs nanobind")
  return()
endif()
if(NOT TARGET gantry_stand_in_operators)
  add_library(gantry_stand_in_operators MODULE ../aitemplate/stand_in_operators.cu)
endif()

gantry_python_has(has_builder pip scikit_build_core nanobind)
gantry_python_has(has_torch torch)
set(options "")
if(has_builder)
  list(APPEND options --no-build-isolation)
endif()
if(NOT has_torch)
  # Then the module is only imported, and optimising it would double the time.
  list(APPEND options --config-settings=cmake.build-type=None)
endif()
set(work "${CMAKE_CURRENT_BINARY_DIR}/work")
if(has_builder OR GANTRY_FETCH)
  add_test(NAME example.python.install COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
    "-DWORK=${work}" "-DPYTHON=${Python_EXECUTABLE}"
    "-DOPERATORS=$<TARGET_FILE:gantry_stand_in_operators>"
    "-DOPTIONS=${options}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/install.cmake")
  set_property(TEST example.python.install PROPERTY ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}"
    "CUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/.." "DLPACK_ROOT=${GANTRY_DLPACK_INCLUDE_DIR}")
  set_tests_properties(example.python.install PROPERTIES FIXTURES_SETUP python_group_norm
    SKIP_REGULAR_EXPRESSION "No matching distribution found|No module named pip")
else()
  gantry_add_skipped_test(example.python.install "needs scikit-build-core")
endif()
set_property(TEST example.python.install APPEND PROPERTY LABELS example)

foreach(framework IN ITEMS torch cupy)
  set(name example.python.${framework})
  gantry_python_has(has_framework ${framework})
  if(has_framework AND (has_builder OR GANTRY_FETCH))
    gantry_add_gpu_run(${name} "${Python_EXECUTABLE}"
      "${CMAKE_CURRENT_SOURCE_DIR}/with_${framework}.py")
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED python_group_norm
      ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${work}/site")
  else()
    gantry_add_skipped_test(${name} "needs ${framework} and scikit-build-core")
  endif()
  set_property(TEST ${name} APPEND PROPERTY LABELS example)
endforeach()
