# One table of wrong calls, sent through every kind of launcher.
add_library(route_library SHARED library.cpp)
target_link_libraries(route_library PRIVATE gantry::gantry gantry_warnings)

set(sources mistakes.cpp launchers.cpp)
set(libraries route_library)

# Adds the launchers in <source>, or a skipped test.
macro(add_launchers source dependency)
  gantry_find_dependency(${dependency})
  if(TARGET gantry_deps::${dependency})
    list(APPEND sources ${source})
    list(APPEND libraries gantry_deps::${dependency} ${ARGN})
  else()
    gantry_add_skipped_test(unit.route.${dependency} "needs ${dependency}")
    set_tests_properties(unit.route.${dependency} PROPERTIES LABELS unit)
  endif()
endmacro()
add_launchers(triton.cpp nlohmann_json)
add_launchers(cutlass.cpp cutlass gemms_2x)

gantry_add_unit_test(route SOURCES ${sources} LIBRARIES ${libraries})
gantry_join_sources(unit.route ${sources})
add_dependencies(unit.route gantry_stand_in_model)
target_compile_definitions(unit.route PRIVATE
  "ROUTE_LIBRARY=\"$<TARGET_FILE:route_library>\""
  "STAND_IN_MODEL=\"$<TARGET_FILE:gantry_stand_in_model>\""
  "TRITON_FIXTURES=\"${PROJECT_SOURCE_DIR}/tests/fixtures/triton\"")
