# gantry_add_kernels(): headers with launchers for kernels that are already compiled.
include("${CMAKE_CURRENT_LIST_DIR}/generated_header.cmake")

# gantry_add_kernels(<target> {FILES <file>... | SPECIALISATIONS <Triton entry>...}
#                    [HEADER <name>] [NAMESPACE <name>] [NAME <name>] [KERNELS <name>...]
#                    [PARAMETERS <name>...] [UNSIGNED <name>...] [WRITES <name>...]
#                    [DEPENDS <file or target>...])
#
# Runs `gantry bind` for each of FILES, or once for all SPECIALISATIONS. <target> can then include
# <stem of the file>.hpp. A target that does not exist becomes a library for others to link.
function(gantry_add_kernels target)
  set(values HEADER NAMESPACE NAME)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "${values}"
    "FILES;SPECIALISATIONS;KERNELS;PARAMETERS;UNSIGNED;WRITES;DEPENDS")
  set(caller "gantry_add_kernels(${target})")
  _gantry_check_arguments("${caller}" ${values})
  list(LENGTH arg_FILES count)
  if((count EQUAL 0 AND NOT DEFINED arg_SPECIALISATIONS) OR
     (count GREATER 0 AND DEFINED arg_SPECIALISATIONS))
    message(FATAL_ERROR "${caller}: give either FILES or SPECIALISATIONS")
  elseif(count GREATER 1 AND (DEFINED arg_HEADER OR DEFINED arg_NAME))
    message(FATAL_ERROR "${caller}: each of FILES gets a header, so HEADER and NAME need just one")
  endif()

  _gantry_find_tool("${caller}")
  list(TRANSFORM arg_KERNELS PREPEND --kernel= OUTPUT_VARIABLE options)
  foreach(keyword IN ITEMS PARAMETERS UNSIGNED WRITES)
    string(TOLOWER "--${keyword}=" option)
    list(TRANSFORM arg_${keyword} PREPEND ${option})
    list(APPEND options ${arg_${keyword}})
  endforeach()

  foreach(file IN LISTS arg_FILES)
    _gantry_bind("${file}")
  endforeach()
  if(DEFINED arg_SPECIALISATIONS)
    _gantry_bind(${arg_SPECIALISATIONS})
  endif()
endfunction()

# Adds the one header of the files that it is given.
function(_gantry_bind first)
  set(inputs "")
  set(files "")
  foreach(input IN ITEMS "${first}" ${ARGN})
    if(NOT input MATCHES "^\\$<" AND NOT IS_ABSOLUTE "${input}")
      # As with add_executable(), a file that is not among the sources is one that the build makes.
      set(base "${CMAKE_CURRENT_BINARY_DIR}")
      get_source_file_property(is_made "${base}/${input}" GENERATED)
      if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${input}" OR NOT (is_made OR EXISTS "${base}/${input}"))
        set(base "${CMAKE_CURRENT_SOURCE_DIR}")
      endif()
      set(input "${base}/${input}")
    endif()
    list(APPEND inputs "${input}")
    # The depfile lists what is read of a folder.
    if(NOT IS_DIRECTORY "${input}")
      list(APPEND files "${input}")
    endif()
  endforeach()

  if(DEFINED arg_HEADER)
    set(header "${arg_HEADER}")
  elseif(DEFINED arg_NAME)
    set(header "${arg_NAME}.hpp")
  elseif(first MATCHES "\\$<")
    message(FATAL_ERROR "${caller}: a generator expression has no name yet; give HEADER")
  else()
    string(REGEX REPLACE "/+$" "" first "${first}")
    cmake_path(GET first STEM LAST_ONLY stem)
    set(header "${stem}.hpp")
  endif()
  _gantry_generate_header("${caller}" ${target} "${header}" "Binding the kernels of ${header}"
    COMMAND "${tool}" bind ${inputs} ${options} DEPENDS "${tool_dependency}" ${files})
endfunction()
