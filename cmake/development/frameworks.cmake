# Builds libraries that a Python framework loads, and runs the scripts that load them.
include_guard(GLOBAL)

# gantry_add_framework_library(<target> <source> <dependency>...)
#
# With the dependency triton, the source can include "negate.hpp". There is no target if a
# dependency is missing.
function(gantry_add_framework_library target source)
  set(libraries "")
  foreach(dependency IN LISTS ARGN)
    gantry_find_dependency(${dependency})
    if(NOT TARGET gantry_deps::${dependency})
      return()
    endif()
    list(APPEND libraries gantry_deps::${dependency})
  endforeach()
  if(triton IN_LIST ARGN)
    if(NOT TARGET negate_kernel)
      gantry_add_triton_kernel(negate_kernel
        SOURCE "${PROJECT_SOURCE_DIR}/examples/triton_negate/app/negate.py"
        TYPES src=*fp16:16 dst=*fp16:16 n=i32 CONSTANTS BLOCK=1024 WRITES dst)
    endif()
    list(APPEND libraries negate_kernel)
  endif()
  add_library(${target} MODULE ${source})
  target_link_libraries(${target} PRIVATE gantry::gantry gantry_warnings ${libraries})
endfunction()

# Sets `missing` to those of the given modules that GANTRY_PYTHON does not have.
function(gantry_missing_modules)
  find_program(GANTRY_PYTHON NAMES python3 python NAMES_PER_DIR DOC "The Python that has Triton")
  set(missing python)
  if(GANTRY_PYTHON)
    execute_process(COMMAND "${GANTRY_PYTHON}" -c "import importlib.util, sys
print(*(name for name in sys.argv[1:] if not importlib.util.find_spec(name)), sep=';')" ${ARGN}
      OUTPUT_VARIABLE missing OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  return(PROPAGATE missing)
endfunction()

# gantry_add_framework_run(<name> <script> LIBRARIES <target>... MODULES <module>...)
#
# Adds a GPU test that gives the script the libraries' paths, or a skipped one that says why not.
function(gantry_add_framework_run name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LIBRARIES;MODULES")
  gantry_missing_modules(${arg_MODULES})
  set(paths "")
  foreach(library IN LISTS arg_LIBRARIES)
    if(NOT TARGET ${library})
      list(APPEND missing "the library ${library}")
    endif()
    list(APPEND paths "$<TARGET_FILE:${library}>")
  endforeach()
  if(missing)
    list(JOIN missing ", " missing)
    gantry_add_skipped_test(${name} "needs ${missing}")
    set_tests_properties(${name} PROPERTIES LABELS gpu)
    return()
  endif()
  gantry_add_gpu_run(${name} "${GANTRY_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${paths})
  # JAX would take most of the GPU's memory from the tests that run beside it.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT XLA_PYTHON_CLIENT_PREALLOCATE=false)
endfunction()
