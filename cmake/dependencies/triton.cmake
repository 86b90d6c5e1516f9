# Triton, for the tests and examples that compile a kernel from Python. TRITON_ROOT names a folder
# that holds the package. Without the gantry program nothing can use it.
find_program(GANTRY_PYTHON NAMES python3 python NAMES_PER_DIR DOC "The Python that has Triton")
if(NOT GANTRY_PYTHON OR NOT TARGET gantry_tool)
  return()
endif()

set(is_recent "from importlib.metadata import version
exit([int(part) for part in version('triton').split('.')[:2]] < [3, 3])")
execute_process(COMMAND "${GANTRY_PYTHON}" -c "${is_recent}" RESULT_VARIABLE missing ERROR_QUIET)
set(include_dir "")
if(missing OR TRITON_ROOT OR DEFINED ENV{TRITON_ROOT})
  gantry_header_dependency(triton HEADER triton/language/core.py WHEEL triton==3.6.0)
  if(NOT include_dir)
    return()
  endif()
  set_property(TARGET gantry_deps::triton PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
else()
  message(STATUS "gantry: using the Triton of ${GANTRY_PYTHON}")
  add_library(gantry_deps::triton INTERFACE IMPORTED GLOBAL)
endif()
set(GANTRY_PYTHON_PATH "${include_dir}" CACHE INTERNAL "")
