# Programs that use what release 0.2 added, and in written/ the files that it wrote.
add_library(compatibility_library_0_2 MODULE written/library.cpp)

# tests/aitemplate/ builds the stand-in folder's library only if there is a gantry program.
set(sources descriptors.cpp generated.cpp headers.cpp hidden.cpp occupancy.cpp overlap.cpp
  records.cpp)
if(NOT TARGET gantry_folder_model)
  list(REMOVE_ITEM sources generated.cpp)
  gantry_add_skipped_test(unit.compatibility.0_2.generated "needs the gantry program")
endif()
gantry_add_unit_test(compatibility.0_2 SOURCES ${sources})
gantry_join_sources(unit.compatibility.0_2 ${sources})
add_dependencies(unit.compatibility.0_2 compatibility_library compatibility_library_0_2)
target_compile_definitions(unit.compatibility.0_2 PRIVATE
  "OLD_LIBRARY=\"$<TARGET_FILE:compatibility_library>\""
  "LIBRARY_0_2=\"$<TARGET_FILE:compatibility_library_0_2>\"")
if(TARGET gantry_folder_model)
  add_dependencies(unit.compatibility.0_2 gantry_folder_model)
  target_compile_definitions(unit.compatibility.0_2 PRIVATE
    "FOLDER_MODEL=\"$<TARGET_FILE:gantry_folder_model>\"")
endif()

add_library(compatibility.tensor_maps OBJECT tensor_maps.cpp)
target_link_libraries(compatibility.tensor_maps PRIVATE gantry::compiled gantry_warnings)

# Each of these includes its counterpart for release 0.1.
add_frozen_source(cutlass.cu cutlass)
add_frozen_source(extension.cpp nanobind)

# The package that tests/package/ builds in place, on the stand-in driver.
set(name unit.compatibility.0_2.package)
gantry_find_dependency(libffi)
if(TARGET gantry_deps::nanobind AND TARGET gantry_deps::libffi AND TARGET gantry_tool)
  add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/package.py")
  set(environment PYTHONDONTWRITEBYTECODE=1 "LIBRARY_0_2=$<TARGET_FILE:compatibility_library_0_2>"
    "OPS_LIBRARY=$<TARGET_FILE:package_ops>" "OPS_PTX=$<TARGET_OBJECTS:package_ptx>"
    "EXPORTS_LIBRARY=$<TARGET_FILE:host_ops_cxx>")
  gantry_find_dependency(triton)
  set(paths ${GANTRY_PYTHON_PATH})
  foreach(folder IN ITEMS package python)
    list(APPEND paths "${PROJECT_SOURCE_DIR}/tests/${folder}" "${PROJECT_BINARY_DIR}/tests/${folder}")
  endforeach()
  list(TRANSFORM paths PREPEND PYTHONPATH=path_list_prepend:)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" ENVIRONMENT_MODIFICATION "${paths}")
else()
  gantry_add_skipped_test(${name} "needs nanobind, libffi and the gantry program")
endif()
set_tests_properties(${name} PROPERTIES LABELS unit)
