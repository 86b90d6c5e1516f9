# All that gantry_add_python_module() needs: Python with its headers, nanobind and DLPack.
# NANOBIND_ROOT names a folder that holds the nanobind package.
gantry_find_dependency(dlpack)
find_program(GANTRY_PYTHON NAMES python3 python NAMES_PER_DIR DOC "The Python that has Triton")
if(NOT GANTRY_PYTHON OR NOT TARGET gantry_deps::dlpack)
  return()
endif()
set(Python_EXECUTABLE "${GANTRY_PYTHON}" CACHE FILEPATH "The Python to build extensions for")
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(STATUS "gantry: ${Python_EXECUTABLE} is older than 3.10, or lacks its headers")
  return()
endif()

_gantry_python_package_folder(nanobind)
list(APPEND CMAKE_INCLUDE_PATH "${folder}/include")
gantry_header_dependency(nanobind
  HEADER nanobind/nanobind.h SUFFIXES nanobind/include WHEEL nanobind==3.1.0)
if(include_dir)
  target_include_directories(gantry_deps::nanobind SYSTEM INTERFACE
    ${Python_INCLUDE_DIRS} "${GANTRY_DLPACK_INCLUDE_DIR}")
  file(REAL_PATH "${include_dir}/.." package)
  set(nanobind_ROOT "${package}" CACHE INTERNAL "")
endif()

# gantry_python_has(<variable> <package>...)
#
# Whether Python has all these packages. The frameworks are too large to get for a test.
function(gantry_python_has variable)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))" ${ARGN} RESULT_VARIABLE missing)
  string(COMPARE EQUAL "${missing}" 0 ${variable})
  return(PROPAGATE ${variable})
endfunction()
