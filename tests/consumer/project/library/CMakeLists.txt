# A folder that finds gantry for itself, and exports a library that depends on gantry::compiled.
find_package(gantry 0.1 REQUIRED)

cmake_path(GET CMAKE_CURRENT_BINARY_DIR FILENAME name)
add_library(${name} INTERFACE)
target_link_libraries(${name} INTERFACE gantry::compiled)
export(TARGETS ${name} FILE ${name}-targets.cmake)
