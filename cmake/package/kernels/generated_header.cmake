# What the functions that generate a header share.
include_guard(GLOBAL)

function(_gantry_check_arguments caller)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  # A list may be empty, but a single value may not.
  foreach(keyword IN LISTS ARGN)
    if(keyword IN_LIST arg_KEYWORDS_MISSING_VALUES)
      message(FATAL_ERROR "${caller}: ${keyword} needs a value")
    endif()
  endforeach()
endfunction()

# A subproject gets the program, and looks for its dependencies, only once somebody needs it.
function(_gantry_add_tool)
  get_target_property(PROJECT_SOURCE_DIR gantry SOURCE_DIR)
  get_target_property(PROJECT_BINARY_DIR gantry BINARY_DIR)
  set(PROJECT_IS_TOP_LEVEL FALSE)
  add_subdirectory("${PROJECT_SOURCE_DIR}/tools/cli" "${PROJECT_BINARY_DIR}/tools/cli"
    EXCLUDE_FROM_ALL)
endfunction()

# Sets `tool` to the path of the gantry program, and `tool_dependency` to what builds it.
function(_gantry_find_tool caller)
  if(GANTRY_TOOL)
    if(NOT IS_ABSOLUTE "${GANTRY_TOOL}" OR NOT EXISTS "${GANTRY_TOOL}")
      message(FATAL_ERROR "${caller}: GANTRY_TOOL is '${GANTRY_TOOL}', which is no program's full path")
    endif()
    set(tool "${GANTRY_TOOL}")
    set(tool_dependency "${GANTRY_TOOL}")
    return(PROPAGATE tool tool_dependency)
  endif()
  get_target_property(on_demand gantry::gantry GANTRY_TOOL_ON_DEMAND)
  if(on_demand AND NOT TARGET gantry::gantry_tool)
    _gantry_add_tool()
  endif()
  if(NOT TARGET gantry::gantry_tool)
    message(FATAL_ERROR "${caller}: this gantry was built without its program; build it with "
      "GANTRY_BUILD_TOOL=ON and nlohmann-json, or set GANTRY_TOOL to the program's path")
  endif()
  set(tool "$<TARGET_FILE:gantry::gantry_tool>")
  set(tool_dependency gantry::gantry_tool)
  return(PROPAGATE tool tool_dependency)
endfunction()

# _gantry_generate_header(<caller> <target> <header> <comment> COMMAND <word>... DEPENDS <file>...)
#
# Runs the command with --output and --depfile before <target> is compiled, and lets <target>
# include the header. A target that does not exist becomes an interface library.
function(_gantry_generate_header caller target header comment)
  cmake_parse_arguments(PARSE_ARGV 4 rule "" "" "COMMAND;DEPENDS")
  cmake_path(NORMAL_PATH header)
  if(IS_ABSOLUTE "${header}" OR header MATCHES "^\\.\\./|/$|[#<>]")
    message(FATAL_ERROR "${caller}: HEADER must be a name to include, such as kernels/norm.hpp, "
      "but is '${header}'")
  endif()
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE)
  endif()
  get_target_property(headers ${target} GANTRY_HEADERS)
  if(header IN_LIST headers)
    message(FATAL_ERROR "${caller}: it already has a header '${header}'; give another HEADER")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY GANTRY_HEADERS "${header}")

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/gantry_headers/${target}")
  set(output "${folder}/${header}")
  cmake_path(GET output PARENT_PATH parent)
  list(APPEND rule_COMMAND "--output=${output}" "--depfile=${output}.d")
  foreach(keyword IN ITEMS NAME NAMESPACE)
    string(TOLOWER "--${keyword}" option)
    if(DEFINED arg_${keyword})
      list(APPEND rule_COMMAND "${option}=${arg_${keyword}}")
    endif()
  endforeach()
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${parent}"
    COMMAND ${rule_COMMAND}
    DEPENDS ${rule_DEPENDS} ${arg_DEPENDS} DEPFILE "${output}.d" COMMENT "${comment}" VERBATIM)

  # One target owns the command, or parallel Make jobs would each run it.
  string(MAKE_C_IDENTIFIER "${header}" stem)
  string(MD5 hash "${header}")
  string(SUBSTRING ${hash} 0 6 hash)
  add_custom_target(${target}.${stem}.${hash} DEPENDS "${output}")
  add_dependencies(${target} ${target}.${stem}.${hash})

  # Properties suit either form of target_link_libraries(), which CMake does not let a target mix.
  get_target_property(type ${target} TYPE)
  set(scope "")
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE_)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY ${scope}INCLUDE_DIRECTORIES
    "$<BUILD_INTERFACE:${folder}>")
  set_property(TARGET ${target} APPEND PROPERTY ${scope}LINK_LIBRARIES gantry::gantry)
  if(type STREQUAL "STATIC_LIBRARY" OR type STREQUAL "OBJECT_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
      "$<LINK_ONLY:gantry::gantry>")
  endif()
endfunction()
