# Finds the dependencies of gantry's own programs, or gets pinned ones into the build folder.
include_guard(GLOBAL)
option(GANTRY_FETCH "Download the dependencies that are not installed" ON)

# gantry_find_dependency(<name>)
#
# Runs cmake/dependencies/<name>.cmake, once. Afterwards the target gantry_deps::<name> exists if
# the dependency could be had.
function(gantry_find_dependency name)
  if(GANTRY_QUICK_TESTS AND NOT name IN_LIST GANTRY_QUICK_DEPENDENCIES)
    return()
  endif()
  get_property(searched GLOBAL PROPERTY gantry_searched_${name})
  if(NOT searched)
    set_property(GLOBAL PROPERTY gantry_searched_${name} TRUE)
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../dependencies/${name}.cmake")
  endif()
endfunction()

# gantry_header_dependency(<name> HEADER <file> [SUFFIXES <folder>...]
#                          {WHEEL <requirement> | FETCH <function>})
#
# Looks for the header under <NAME>_ROOT if that is set, and only there. Otherwise it looks in the
# usual prefixes, and then installs the wheel, or calls <function>(<folder>) to fill a folder.
# Defines gantry_deps::<name> and sets `include_dir`, or sets that to a false value.
function(gantry_header_dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;WHEEL;FETCH" "SUFFIXES")
  string(TOUPPER "${name}_ROOT" root_variable)
  set(root "$ENV{${root_variable}}")
  if(${root_variable})
    set(root "${${root_variable}}")
  endif()
  set(search found "${arg_HEADER}" PATH_SUFFIXES include ${arg_SUFFIXES} NO_CACHE)

  set(found NOTFOUND)
  if(root)
    find_path(${search} PATHS "${root}" NO_DEFAULT_PATH)
    if(NOT found)
      message(FATAL_ERROR "${root_variable} is '${root}', which has no usable ${arg_HEADER}")
    endif()
  else()
    set(folder "${PROJECT_BINARY_DIR}/_deps/${name}")
    find_path(${search} HINTS ENV CONDA_PREFIX PATHS "${folder}")
    # A failed download is not tried again at each configure; the run scripts clear this mark.
    if(NOT found AND GANTRY_FETCH AND NOT GANTRY_UNAVAILABLE_${name})
      message(STATUS "gantry: ${name} is not installed; getting it into ${folder}")
      file(REMOVE_RECURSE "${folder}" "${folder}.part")
      file(MAKE_DIRECTORY "${folder}.part")
      if(arg_WHEEL)
        _gantry_install_wheel("${folder}.part" "${arg_WHEEL}")
      else()
        cmake_language(CALL ${arg_FETCH} "${folder}.part")
      endif()
      file(RENAME "${folder}.part" "${folder}")
      find_path(${search} PATHS "${folder}" NO_DEFAULT_PATH)
      if(NOT found)
        set(GANTRY_UNAVAILABLE_${name} TRUE CACHE INTERNAL "")
      endif()
    endif()
  endif()

  if(found)
    message(STATUS "gantry: using ${name} in ${found}")
    add_library(gantry_deps::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(gantry_deps::${name} SYSTEM INTERFACE "${found}")
  else()
    message(STATUS "gantry: ${name} is not available; set ${root_variable} to use a copy of it")
  endif()
  set(include_dir "${found}" PARENT_SCOPE)
endfunction()

# Runs a package manager, and prints its last words if it fails. Sets `fetched`.
function(_gantry_run_fetcher folder)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" TIMEOUT 300
    RESULT_VARIABLE exit OUTPUT_QUIET ERROR_VARIABLE errors ERROR_STRIP_TRAILING_WHITESPACE)
  set(fetched TRUE)
  if(NOT exit EQUAL 0)
    set(fetched FALSE)
    string(STRIP "exit status ${exit}\n${errors}" reason)
    string(REGEX MATCH "[^\n]+$" reason "${reason}")
    message(STATUS "gantry: ${ARGV1} failed: ${reason}")
  endif()
  return(PROPAGATE fetched)
endfunction()

function(_gantry_install_wheel folder requirement)
  message(STATUS "gantry: pip install ${requirement}")
  # With no network, pip's default retries would stall the configure step for minutes.
  _gantry_run_fetcher("${folder}" python3 -m pip install --quiet --disable-pip-version-check
    --no-deps --no-compile --only-binary=:all: --retries=0 --timeout=15 "--target=${folder}"
    "${requirement}")
endfunction()

# Installs a package of conda-forge under usr/, if there is a client for that. Sets `fetched`.
function(_gantry_fetch_conda folder conda_package)
  set(fetched FALSE)
  find_program(conda NAMES micromamba mamba conda NO_CACHE)
  if(conda)
    message(STATUS "gantry: installing ${conda_package} with ${conda}")
    _gantry_run_fetcher("${folder}" "${conda}" create --yes --quiet --no-deps
      --prefix "${folder}/usr" --override-channels --channel conda-forge ${conda_package})
  endif()
  return(PROPAGATE fetched)
endfunction()

# What has no wheel comes from conda-forge, and otherwise as the release that the distribution pins,
# unpacked without root. Either way it ends up under usr/.
function(_gantry_fetch_package folder conda_package debian_package)
  _gantry_fetch_conda("${folder}" ${conda_package})
  find_program(apt apt-get NO_CACHE)
  if(apt AND NOT fetched)
    message(STATUS "gantry: unpacking the distribution's ${debian_package}")
    file(MAKE_DIRECTORY "${folder}/apt/partial")
    list(APPEND apt -q -o "Dir::State::Lists=${folder}/apt" -o "Dir::Cache=${folder}/apt"
      -o Acquire::Retries=0 -o Acquire::http::Timeout=15)
    _gantry_run_fetcher("${folder}" ${apt} update)
    _gantry_run_fetcher("${folder}" ${apt} download ${debian_package})
    file(REMOVE_RECURSE "${folder}/apt")
    if(fetched)
      file(GLOB package "${folder}/*.deb")
      _gantry_run_fetcher("${folder}" dpkg-deb --extract "${package}" .)
    endif()
  endif()
endfunction()
