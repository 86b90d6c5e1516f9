# gantry_add_triton_kernel(): from a Python file to a header with a launcher, with no GPU.
include("${CMAKE_CURRENT_LIST_DIR}/generated_header.cmake")

# gantry_add_triton_kernel(<target> SOURCE <file.py> [KERNEL <function>]
#                          [TYPES <argument>=<type>[:<divisor>]...] [CONSTANTS <argument>=<value>...]
#                          [WARPS <n>] [STAGES <n>] [OPTIONS <option>=<value>...] [LINE_INFO]
#                          [ARCHITECTURES <number>...] [WRITES <argument>...]
#                          [HEADER <name>] [NAMESPACE <name>] [NAME <name>]
#                          [PYTHON <program>] [PYTHON_PATH <folder>...] [DEPENDS <file or target>...])
#
# <target> can then include <kernel>.hpp. A target that does not exist becomes a library for others
# to link.
function(gantry_add_triton_kernel target)
  set(values SOURCE KERNEL WARPS STAGES HEADER NAMESPACE NAME PYTHON)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LINE_INFO" "${values}"
    "TYPES;CONSTANTS;OPTIONS;ARCHITECTURES;WRITES;PYTHON_PATH;DEPENDS")
  set(caller "gantry_add_triton_kernel(${target})")
  _gantry_check_arguments("${caller}" ${values})
  if(NOT DEFINED arg_SOURCE)
    message(FATAL_ERROR "${caller}: SOURCE must name a Python file")
  endif()
  cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE OUTPUT_VARIABLE source)
  if(NOT DEFINED arg_KERNEL)
    cmake_path(GET source STEM LAST_ONLY arg_KERNEL)
  endif()
  if(DEFINED arg_HEADER)
    set(header "${arg_HEADER}")
  elseif(DEFINED arg_NAME)
    set(header "${arg_NAME}.hpp")
  else()
    set(header "${arg_KERNEL}.hpp")
  endif()
  if(DEFINED arg_WARPS)
    list(APPEND arg_OPTIONS "num_warps=${arg_WARPS}")
  endif()
  if(DEFINED arg_STAGES)
    list(APPEND arg_OPTIONS "num_stages=${arg_STAGES}")
  endif()

  _gantry_triton_architectures("${caller}" ${arg_ARCHITECTURES})
  _gantry_find_python("${caller}" "${arg_PYTHON}")
  _gantry_find_tool("${caller}")
  list(TRANSFORM architectures PREPEND --architecture=)
  list(TRANSFORM arg_TYPES PREPEND --type=)
  list(TRANSFORM arg_CONSTANTS PREPEND --constant=)
  list(TRANSFORM arg_OPTIONS PREPEND --option=)
  list(TRANSFORM arg_WRITES PREPEND --writes=)
  set(words ${architectures} ${arg_TYPES} ${arg_CONSTANTS} ${arg_OPTIONS} ${arg_WRITES})
  foreach(folder IN LISTS arg_PYTHON_PATH GANTRY_PYTHON_PATH)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND words "--path=${folder}")
  endforeach()
  if(arg_LINE_INFO)
    list(APPEND words --line-info)
  endif()

  set(scripts "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  _gantry_generate_header("${caller}" ${target} "${header}" "Compiling the Triton kernel ${arg_KERNEL}"
    COMMAND "${python}" "${scripts}/build_triton.py" "--tool=${tool}" "--source=${source}"
      "--kernel=${arg_KERNEL}" ${words}
    DEPENDS "${tool_dependency}" "${source}" "${scripts}/build_triton.py"
      "${scripts}/compile_triton.py")
endfunction()

# Sets `architectures` to numbers, each with its "f" if it is a family: those given, or the
# target's, or the project's.
function(_gantry_triton_architectures caller)
  set(architectures ${ARGN})
  if(NOT architectures AND TARGET ${target})
    get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  endif()
  if(NOT architectures)
    set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  endif()
  if(NOT architectures)
    set(architectures $ENV{CUDAARCHS})
  endif()
  if(architectures STREQUAL "native" AND CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
    set(architectures ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
  endif()
  list(TRANSFORM architectures REPLACE "^(sm_)?([0-9]+f?)a?(-real|-virtual)?$" "\\2")
  if(NOT "${architectures}" MATCHES "^[0-9]+f?(;[0-9]+f?)*$")
    message(FATAL_ERROR "${caller}: give ARCHITECTURES, or set CMAKE_CUDA_ARCHITECTURES, as "
      "numbers such as 80 and 90; got '${architectures}'")
  endif()
  list(REMOVE_DUPLICATES architectures)
  return(PROPAGATE architectures)
endfunction()

# Sets `python` to the one that is given, or the project's, or the first on the PATH.
function(_gantry_find_python caller given)
  foreach(python IN ITEMS "${given}" "${GANTRY_PYTHON}" "${Python3_EXECUTABLE}" "${Python_EXECUTABLE}")
    if(python)
      set(python "${python}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  find_program(GANTRY_PYTHON NAMES python3 python NAMES_PER_DIR DOC "The Python that has Triton")
  if(NOT GANTRY_PYTHON)
    message(FATAL_ERROR "${caller}: found no Python; set GANTRY_PYTHON to one that has Triton")
  endif()
  set(python "${GANTRY_PYTHON}" PARENT_SCOPE)
endfunction()
