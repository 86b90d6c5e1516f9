# pip install . -C cmake.define.gantry_ROOT=PREFIX -C cmake.define.OPERATORS=/path/to/library.so
cmake_minimum_required(VERSION 3.25...4.1)
project(group_norm LANGUAGES CXX)
find_package(gantry REQUIRED)

gantry_add_python_module(ops ops.cpp)

# The wheel carries the prebuilt library, beside the module that looks for it.
if(NOT EXISTS "${OPERATORS}")
  message(FATAL_ERROR "set OPERATORS to the full path of the library that has the group norm")
endif()
set_target_properties(ops PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS ops LIBRARY DESTINATION group_norm)
install(FILES "${OPERATORS}" DESTINATION group_norm RENAME libgroup_norm_operators.so)
