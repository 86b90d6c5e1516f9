# The Python package, built in place and not optimised. tests/package.sh tests its installs.
gantry_find_dependency(nanobind)
gantry_find_dependency(libffi)
if(NOT TARGET gantry_deps::nanobind OR NOT TARGET gantry_deps::libffi OR NOT TARGET gantry_tool)
  gantry_add_skipped_test(unit.package "needs nanobind, libffi and the gantry program")
  return()
endif()

add_subdirectory("${PROJECT_SOURCE_DIR}/tools/python" core)
target_sources(_core PRIVATE use_driver.cpp)
set(package "${CMAKE_CURRENT_BINARY_DIR}/gantry_cuda")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tools/python/gantry_cuda/*.py")
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()

# One source file as a shared library and as PTX. The library knows nothing of gantry.
add_library(package_ops MODULE ops.cu)
add_library(package_ptx OBJECT ops.cu)
set_target_properties(package_ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)

if(NOT TARGET gantry_stand_in_operators)
  add_library(gantry_stand_in_operators MODULE
    "${PROJECT_SOURCE_DIR}/examples/aitemplate/stand_in_operators.cu")
endif()

set(tests "${PROJECT_SOURCE_DIR}/tests")
set(environment PYTHONDONTWRITEBYTECODE=1
  "OPS_LIBRARY=$<TARGET_FILE:package_ops>" "OPS_PTX=$<TARGET_OBJECTS:package_ptx>"
  "NORM_LIBRARY=$<TARGET_FILE:gantry_stand_in_operators>"
  "MODEL_LIBRARY=$<TARGET_FILE:gantry_stand_in_model>"
  "FOLDER_LIBRARY=$<TARGET_FILE:gantry_folder_model>"
  "EXPORTS_LIBRARY=$<TARGET_FILE:host_ops_cxx>")
gantry_find_dependency(triton)
set(paths "${CMAKE_CURRENT_BINARY_DIR}" "${tests}/python" "${PROJECT_BINARY_DIR}/tests/python")
list(APPEND paths ${GANTRY_PYTHON_PATH})
list(TRANSFORM paths PREPEND PYTHONPATH=path_list_prepend:)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py gpu_*.py)
foreach(script IN LISTS scripts)
  if(script MATCHES "/test_([a-z_]+)\\.py$")
    set(name unit.package.${CMAKE_MATCH_1})
    add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -m unittest "${script}"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77)
  elseif(script MATCHES "/gpu_([a-z_]+)\\.py$")
    set(name gpu.package.${CMAKE_MATCH_1})
    gantry_add_gpu_run(${name} "${Python_EXECUTABLE}" "${script}")
  endif()
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" ENVIRONMENT_MODIFICATION "${paths}")
endforeach()
# It faults on purpose.
set_property(TEST gpu.package.run APPEND PROPERTY ENVIRONMENT GANTRY_COMPUTE_SANITIZER=0)
