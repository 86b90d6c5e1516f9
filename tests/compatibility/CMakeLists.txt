# What later releases must keep: the public names, and files that release 0.1 wrote in format_1/.
# The programs here are those of release 0.1. Each later release has a subfolder.
add_library(compatibility_library MODULE format_1/library.cpp)
gantry_add_unit_test(compatibility SOURCES features.cpp NEEDS nlohmann_json HEADER_ONLY)
if(TARGET unit.compatibility)
  add_dependencies(unit.compatibility compatibility_library gantry_stand_in_model)
  target_compile_definitions(unit.compatibility PRIVATE
    "OLD_LIBRARY=\"$<TARGET_FILE:compatibility_library>\""
    "MODEL=\"$<TARGET_FILE:gantry_stand_in_model>\""
    "TRITON_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/triton\"")
endif()

# Compiles the source wherever the dependency can be had.
function(add_frozen_source source dependency)
  gantry_find_dependency(${dependency})
  if(NOT TARGET gantry_deps::${dependency})
    gantry_add_skipped_test(compatibility.${dependency} "needs ${dependency}")
    return()
  endif()
  add_library(compatibility.${dependency} OBJECT ${source})
  target_link_libraries(compatibility.${dependency} PRIVATE
    gantry::gantry gantry_warnings gantry_deps::${dependency})
endfunction()
add_frozen_source(operators.cpp onnxruntime)

gantry_add_subdirectories()

find_package(Python3 3.9 QUIET)
if(Python3_FOUND)
  add_test(NAME headers.public_names
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/public_names.py")
else()
  gantry_add_skipped_test(headers.public_names "needs Python")
endif()
set_tests_properties(headers.public_names PROPERTIES LABELS headers)
