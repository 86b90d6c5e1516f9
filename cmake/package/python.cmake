# gantry_add_python_module(), and the search for what it needs.

# Accepts a folder whose dlpack.h has the C exchange table. Debian's, for one, is too old.
function(_gantry_has_exchange_table result folder)
  file(STRINGS "${folder}/dlpack/dlpack.h" found REGEX "struct DLPackExchangeAPI" LIMIT_COUNT 1)
  if(NOT found)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets `folder` to where Python has a package, or to nothing. Does not import it.
function(_gantry_python_package_folder package)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import importlib.util, sys
print(importlib.util.find_spec(sys.argv[1]).submodule_search_locations[0])" ${package}
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  return(PROPAGATE folder)
endfunction()

# gantry_add_python_module(<name> <source>... [<option of nanobind_add_module>...])
#
# Builds the extension module <name>, linked to gantry, with nanobind and DLPack's header.
# It finds Python as find_package(Python) does, and nanobind in that Python or at nanobind_ROOT.
# The header comes from DLPACK_ROOT, the usual prefixes, or the wheel apache-tvm-ffi.
function(gantry_add_python_module name)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
    OPTIONAL_COMPONENTS Development.SABIModule)
  if(NOT COMMAND nanobind_add_module)
    _gantry_python_package_folder(nanobind)
    find_package(nanobind CONFIG QUIET HINTS "${folder}/cmake")
    if(NOT nanobind_FOUND)
      message(FATAL_ERROR "gantry_add_python_module(${name}) needs nanobind: run "
        "'${Python_EXECUTABLE} -m pip install nanobind', or set nanobind_ROOT")
    endif()
  endif()

  # pip's build environment, which may have held the header, is gone by the next build.
  if(NOT EXISTS "${GANTRY_DLPACK_INCLUDE_DIR}/dlpack/dlpack.h")
    unset(GANTRY_DLPACK_INCLUDE_DIR CACHE)
    set(search GANTRY_DLPACK_INCLUDE_DIR dlpack/dlpack.h PATH_SUFFIXES include
      VALIDATOR _gantry_has_exchange_table DOC "The folder that holds dlpack/dlpack.h")
    if(DLPACK_ROOT OR NOT "$ENV{DLPACK_ROOT}" STREQUAL "")
      find_path(${search} PATHS ${DLPACK_ROOT} ENV DLPACK_ROOT NO_DEFAULT_PATH)
    else()
      _gantry_python_package_folder(tvm_ffi)
      find_path(${search} HINTS ENV CONDA_PREFIX PATHS "${folder}" "${folder}/3rdparty/dlpack")
    endif()
  endif()
  if(NOT GANTRY_DLPACK_INCLUDE_DIR)
    message(FATAL_ERROR "gantry_add_python_module(${name}) needs dlpack/dlpack.h of DLPack 1.2 or "
      "newer: install conda-forge's dlpack or PyPI's apache-tvm-ffi, or set DLPACK_ROOT")
  endif()

  # nanobind's split mode would target the stable ABI of 3.10, which lacks the buffer protocol.
  if(BACKEND_MODULE IN_LIST ARGN AND NOT STABLE_ABI_VERSION IN_LIST ARGN
      AND NOT SKBUILD_SABI_VERSION)
    list(APPEND ARGN STABLE_ABI_VERSION 3.11)
  endif()

  # nanobind would optimise for size, which slows every call.
  nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS ${ARGN})
  target_link_libraries(${name} PRIVATE gantry::gantry)
  target_include_directories(${name} SYSTEM PRIVATE "${GANTRY_DLPACK_INCLUDE_DIR}")
  set_target_properties(${name} PROPERTIES CUDA_VISIBILITY_PRESET hidden)
endfunction()
